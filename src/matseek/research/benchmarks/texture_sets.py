"""Made-up texture sets whose files are as large as a vendor's, since decoding time goes by the byte."""

import shutil
from pathlib import Path

import numpy as np
import OpenImageIO
from PIL import Image

from matseek.research.scenes.noise import smooth_noise

# Each map's mean, and the strength of its grain. Poly Haven's 2K JPEGs have 2 to 3.3 MB.
_MAPS = {
    "Color": ((150, 110, 80), 8),
    "NormalGL": ((128, 128, 220), 10),
    "Roughness": ((150,), 7),
    "Metalness": ((60,), 7),
}
_UNREAD_MAPS = ("Displacement", "AmbientOcclusion")
# A band of rows is repeated down each map. No format's compression reaches that far back.
_BAND = 256


def write_set(folder: Path, side: int, suffix: str) -> Path:
    """Four new maps in a new folder, as "jpg", "png" or "exr"."""
    folder.mkdir(parents=True)
    random, shape = np.random.default_rng(), (min(side, _BAND), side)
    for word, (mean, grain) in _MAPS.items():
        shades = 15 * smooth_noise(random, shape, 40) + grain * random.standard_normal(shape, np.float32)
        tints = [level + grain / 3 * random.standard_normal(shape, np.float32) for level in mean]
        band = (np.dstack(tints) + shades[..., None]).clip(0, 255)
        _save(folder / f"{word}.{suffix}", band, side // len(band))
    return folder


def write_copies(original: Path, root: Path, count: int) -> None:
    """Sets of six maps, which differ by some bytes after the colour map's end so that none is reused."""
    for number in range(count):
        folder = root / f"Sample{number:06}"
        folder.mkdir(parents=True)
        for file in original.iterdir():
            if file.stem == "Color":
                with Path(shutil.copy(file, folder)).open("ab") as copy:
                    copy.write(str(number).encode())
            else:
                (folder / file.name).hardlink_to(file)
        for word in _UNREAD_MAPS:
            (folder / word).with_suffix(file.suffix).hardlink_to(original / f"Roughness{file.suffix}")


def _save(path: Path, band: np.ndarray, repeats: int) -> None:
    if path.suffix == ".exr":
        image = OpenImageIO.ImageBuf(np.tile((band / 255).astype(np.float16), (repeats, 1, 1)))
        image.specmod().attribute("compression", "dwaa")
        image.write(str(path))
    else:
        picture = Image.fromarray(np.tile(band.astype(np.uint8), (repeats, 1, 1)).squeeze())
        picture.save(path, quality=95, subsampling=0, compress_level=1)
