"""Find the PBR materials closest to a surface in a photo."""
