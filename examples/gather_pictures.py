"""Collect the pictures of everyday things that trained the shipped model. Run it on Debian 12.

python examples/gather_pictures.py pictures
"""

import io
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

# For each package, the paths to take, with archives read as folders.
PACKAGES = {
    "tuxpaint-stamps-default": r"stamps/(?!.*(cartoon|mirror|flags|roadsigns|alphabets|math|shapes)).*\.png$",
    "gcompris-qt-data": r"/(categorization|erase|explore_\w+|clickgame)\.rcc/",
    "scratch": r"Backgrounds/.*\.jpg$",
    "lomiri-wallpapers-16.04": r"\.jpg$",
    "gnome-control-center-data": r"faces/[^/]*\.jpg$",
    "xteddy": r"share/xteddy/.*\.png$",
    "sweethome3d-furniture": r"\.sh3f/[^/]*/[^/]*\.png$",
    "ufoai-textures": r"tex_(material|furniture|shop|nature|vehicles|doors)/(?!.*_[ngsr]m\.).*\.(jpg|png)$",
}
SMALLEST, LARGEST = 90, 1024


def contents(path: Path, wanted: str) -> Iterator[bytes]:
    if path.suffix in (".sh3f", ".pk3"):
        with zipfile.ZipFile(path) as archive:
            names = sorted(name for name in archive.namelist() if re.search(wanted, f"{path}/{name}"))
            yield from map(archive.read, names)
    elif path.suffix == ".rcc" and re.search(wanted, f"{path}/"):
        # Qt's resource files hold their pictures as they are.
        packed = path.read_bytes()
        for found in re.finditer(rb"RIFF(....)WEBP", packed, re.DOTALL):
            yield packed[found.start() : found.start() + 8 + int.from_bytes(found[1], "little")]
    elif re.search(wanted, str(path)):
        yield path.read_bytes()


def gather(package: str, unpacked: Path, out: Path) -> None:
    files = sorted(path for path in unpacked.rglob("*") if path.is_file())
    for number, content in enumerate(each for path in files for each in contents(path, PACKAGES[package])):
        picture = Image.open(io.BytesIO(content)).convert("RGBA")
        if min(picture.size) >= SMALLEST and picture.getextrema()[3][1] > 128:
            picture.thumbnail((LARGEST, LARGEST))
            picture.save(out / f"{package.partition('-')[0]}_{number:04d}.png", compress_level=1)


if __name__ == "__main__":
    out = Path(sys.argv[1])
    out.mkdir(parents=True)
    for package in PACKAGES:
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["apt-get", "download", package], cwd=scratch, check=True)
            subprocess.run(["dpkg-deb", "-x", next(Path(scratch).glob("*.deb")), scratch], check=True)
            gather(package, Path(scratch), out)
