"""`Library`, in three layers: browsing, searching, and changing what it holds."""

from matseek.library.library import Library

__all__ = ["Library"]
