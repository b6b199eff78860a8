"""The MaRI paper's training pairs: a masked picture and its material's sphere."""
