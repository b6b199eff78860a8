"""Photos and masks in, upright sRGB regions out."""
