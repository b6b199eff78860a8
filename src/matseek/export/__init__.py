"""Library materials as files that other programs open."""

from matseek.export.exporting import FORMATS, Export, export_material, parse_order

__all__ = ["FORMATS", "Export", "export_material", "parse_order"]
