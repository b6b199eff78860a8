"""Poly Haven, through its public API."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from matseek.materials.description import size_in_metres
from matseek.vendors.vendor import IDENTIFIER, Asset, Vendor, byte_count, items, map_name, within
from matseek.vendors.web import NotFoundError, RemoteFile, UnavailableError, Web

_TEXTURE = 1
# Our word for each map, and the service's keys for it in lower case. Of several, the first by name is used.
_KEYS = {
    "normal_gl": "nor_gl",
    "roughness": "rough",
    "metalness": "metal",
    "opacity": "alpha|opacity",
    "ao": "ao",
    "height": "displacement",
}
_COLOR_KEYS = ("diffuse", r"(diff|albedo|coll?|color)[_\d]*(png)?")
_UNSAMPLED = ("ao", "height")


class PolyHaven(Vendor):
    key, title, site = "polyhaven", "Poly Haven", "https://polyhaven.com"
    usual_api = "https://api.polyhaven.com"

    def assets(self, web: Web) -> Iterator[Asset]:
        records = within(web.json(f"{self.api}/assets", {"type": "textures"}))
        assets = [asset for name in records if (asset := _asset(name, within(records, name)))]
        if not assets:
            raise UnavailableError(f"The reply of {self.title} has no list of materials.")
        return iter(assets)

    def asset(self, web: Web, name: str) -> Asset | None:
        for spelling in dict.fromkeys([name, name.lower()]):
            try:
                return _asset(spelling, within(web.json(f"{self.api}/info/{spelling}")))
            except NotFoundError:
                continue
        return None

    def files(self, web: Web, asset: Asset, resolution: int) -> list[RemoteFile]:
        return list(self._maps(web, asset, resolution).values())

    def samples(self, web: Web, asset: Asset) -> list[RemoteFile]:
        return [file for word, file in self._maps(web, asset, 1).items() if word not in _UNSAMPLED]

    def _maps(self, web: Web, asset: Asset, resolution: int) -> dict[str, RemoteFile]:
        listing = within(web.json(f"{self.api}/files/{asset.id}"))
        colors = next(filter(None, (_offers(listing, pattern) for pattern in _COLOR_KEYS)), {})
        self._offered(colors, asset, resolution)
        files = {}
        for word, offers in (
            {"color": colors} | {word: _offers(listing, _KEYS[word]) for word in _KEYS}
        ).items():
            # Eight bits make terraces of a height map.
            for suffix in ("png", "jpg", "exr") if word == "height" else ("jpg", "png", "exr"):
                if (entry := within(offers.get(resolution), suffix)).get("url"):
                    name, md5 = map_name(asset.id, word, resolution, suffix), entry.get("md5")
                    files[word] = RemoteFile(
                        str(entry["url"]), name, byte_count(entry.get("size")), md5 and str(md5)
                    )
                    break
        return files


def _offers(listing: Mapping[str, Any], pattern: str) -> dict[int, Any]:
    """The formats of one map, by resolution."""
    key = min((key for key in listing if re.fullmatch(pattern, key, re.I)), default="")
    return {
        int(size[:-1]): formats
        for size, formats in within(listing, key).items()
        if re.fullmatch(r"\d+k", size)
    }


def _asset(name: str, record: Mapping[str, Any]) -> Asset | None:
    if not IDENTIFIER.fullmatch(name) or record.get("type") != _TEXTURE:
        return None
    width, height, *_ = [*items(record.get("dimensions"), object), None, None]
    tags = dict.fromkeys(items(record.get("tags"), str) + items(record.get("categories"), str))
    title, authors = str(record.get("name") or name), ", ".join(within(record, "authors"))
    return Asset(name, title, tuple(tags), size_in_metres(width, height, "mm"), authors)
