"""Give the parts of a glTF model materials from a library."""

from matseek.applying.applying import Applied, apply_materials
from matseek.applying.assigning import Assignment

__all__ = ["Applied", "Assignment", "apply_materials"]
