"""The selectors that a user can choose from."""

from collections.abc import Callable
from functools import cache, partial

from matseek.errors import MatseekError
from matseek.extras import needs_extra
from matseek.selection.canvas import Canvas
from matseek.selection.selector import Selector


@cache
def load_method(method: str) -> Callable[[Canvas], Selector]:
    """Loaded once in a process: neither depends on the trained model or on a library."""
    if method == "material":
        from matseek.selection.by_material import MaterialSelector
        from matseek.selection.cells import CellEncoder

        return partial(MaterialSelector, encode=CellEncoder())
    if method == "sam":
        with needs_extra("sam"):
            from matseek.selection.sam import load_sam

            return load_sam()
    raise MatseekError(f'The selector must be "material" or "sam", not "{method}".')
