"""The selectors that a user can choose from."""

from collections.abc import Callable
from functools import partial

from matseek.encoder import Encoder
from matseek.errors import MatseekError
from matseek.extras import needs_extra
from matseek.selection.canvas import Canvas
from matseek.selection.selector import Selector


def load_method(encoder: Encoder, method: str) -> Callable[[Canvas], Selector]:
    """Neither depends on the encoder's trained part. The usual one shares its trunk."""
    if method == "material":
        from matseek.selection.by_material import MaterialSelector
        from matseek.selection.cells import CellEncoder

        return partial(MaterialSelector, encode=CellEncoder(encoder.int8_trunk()))
    if method == "sam":
        with needs_extra("torch"):
            from matseek.selection.sam import load_sam

            return load_sam()
    raise MatseekError(f'The selector must be "material" or "sam", not "{method}".')
