"""Recognise a texture set by what is in its files, whatever their names and dates."""

import hashlib
from dataclasses import astuple, replace
from pathlib import Path

from matseek.encoder import MATERIAL_ROLES
from matseek.materials.texture_set import TextureSet


class Digester:
    """Lasts one index run, in which an archive of many sets is read through only once."""

    def __init__(self) -> None:
        self._archives: dict[Path, str] = {}

    def digest(self, root: Path, texture_set: TextureSet) -> str:
        """Equal for two sets that give the encoder the same material. Raises OSError."""
        files: dict[Path, str] = {}
        recipe: list[object] = [texture_set.usual_convention, texture_set.specular_workflow]
        for role, source in sorted(texture_set.maps.items()):
            if role in MATERIAL_ROLES or role == "specular":
                path, hashes = root / source.path, self._archives if source.member else files
                if path not in hashes:
                    with path.open("rb") as file:
                        hashes[path] = hashlib.file_digest(file, "sha256").hexdigest()
                recipe.append((role, astuple(replace(source, path=hashes[path]))))
        return hashlib.sha256(ascii(recipe).encode()).hexdigest()[:32]
