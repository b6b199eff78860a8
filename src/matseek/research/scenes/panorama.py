"""Read an HDR panorama."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import OpenImageIO

from matseek.errors import MatseekError
from matseek.rendering.light import COLUMNS, ROWS
from matseek.rendering.texture import resize_map


@lru_cache(maxsize=1024)
def read_panorama(path: Path) -> np.ndarray:
    """An equirectangular .hdr or .exr file as linear radiance, at the size that `prefilter` takes."""
    image = OpenImageIO.ImageBuf(str(path))
    if not image.read() or image.nchannels < 3:
        raise MatseekError(f"Cannot read the light {path}: {image.geterror() or 'it has no colour'}")
    radiance = np.nan_to_num(np.asarray(image.get_pixels(OpenImageIO.FLOAT))[..., :3], posinf=0)
    return resize_map(np.maximum(radiance, 0), ROWS, COLUMNS)
