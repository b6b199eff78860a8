"""Give the parts of a glTF model materials from a library."""

from matseek.applying.applying import Applied, Assignment, apply_materials

__all__ = ["Applied", "Assignment", "apply_materials"]
