"""The built-in catalogue: an index of free materials, with thumbnails and links in place of files."""

from pathlib import Path

CATALOGUE_FILE = Path(__file__).with_name("catalogue.sqlite")
