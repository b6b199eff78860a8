"""Texture folders in, canonical materials out."""
