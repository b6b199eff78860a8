"""Downloads from ambientCG and Poly Haven."""

from matseek.vendors.getting import Download, get_material, parse_resolution, with_files
from matseek.vendors.syncing import Sync, sync_catalogue

__all__ = ["Download", "Sync", "get_material", "parse_resolution", "sync_catalogue", "with_files"]
