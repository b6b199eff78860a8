"""Make the built-in catalogue."""
