"""Downloads from ambientCG and Poly Haven."""
