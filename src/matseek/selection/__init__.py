"""From clicks on a photo to the material under them, and from a photo to all of its materials."""
