"""ambientCG, through version 2 of its API."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qs

from matseek.materials.description import size_in_metres
from matseek.vendors.vendor import IDENTIFIER, Asset, Vendor, byte_count, items, map_name, within
from matseek.vendors.web import RemoteFile, UnavailableError, Web

_PAGE = 100
_INCLUDE = "statisticsData,labelData,previewData,technicalData"
_ATTRIBUTE = re.compile(r"(\d+)K-(JPG|PNG)")
_SAMPLED = ("color", "normal", "roughness", "metalness", "opacity")


class AmbientCG(Vendor):
    key, title, site = "ambientcg", "ambientCG", "https://ambientcg.com"
    usual_api = "https://ambientcg.com/api/v2"

    def assets(self, web: Web) -> Iterator[Asset]:
        seen: set[str] = set()
        offset = 0
        while True:
            page = self._page(web, sort="Alphabet", limit=_PAGE, offset=offset, include=_INCLUDE)
            new = [asset for asset in _assets(page) if asset.id not in seen]
            yield from new
            if not new or not page.get("nextPageHttp"):
                return
            seen.update(asset.id for asset in new)
            offset += len(page["foundAssets"])

    def asset(self, web: Web, name: str) -> Asset | None:
        page = self._page(web, id=name, include=f"{_INCLUDE},downloadData")
        return next((asset for asset in _assets(page) if asset.id.lower() == name.lower()), None)

    def files(self, web: Web, asset: Asset, resolution: int) -> list[RemoteFile]:
        archives = within(asset.record, "downloadFolders", "default", "downloadFiletypeCategories", "zip")
        offers: dict[int, RemoteFile] = {}
        for entry in items(archives.get("downloads"), dict):
            attribute = _ATTRIBUTE.fullmatch(str(entry.get("attribute")))
            link = entry.get("downloadLink") or entry.get("fullDownloadPath")
            # The PNG archive is several times larger, so it only stands in for a missing one.
            if attribute and link and (attribute[2] == "JPG" or int(attribute[1]) not in offers):
                offers[int(attribute[1])] = RemoteFile(
                    str(link), f"{asset.id}.zip", byte_count(entry.get("size"))
                )
        return [self._offered(offers, asset, resolution)]

    def samples(self, web: Web, asset: Asset) -> list[RemoteFile]:
        """The maps of the site's 3D preview, whose link names them."""
        for link in items(asset.record.get("previewLinks"), dict):
            fields = parse_qs(str(link.get("url")).partition("#")[2])
            if "color_url" in fields:
                normal = "normal_dx" if fields.get("normal_type") == ["directx"] else "normal"
                return [
                    RemoteFile(url[0], map_name(asset.id, normal if role == "normal" else role, 1, "jpg"))
                    for role in _SAMPLED
                    if (url := fields.get(f"{role}_url"))
                ]
        return self.files(web, self.asset(web, asset.id) or asset, 1)

    def _page(self, web: Web, **query: str | int) -> Mapping[str, Any]:
        page = within(web.json(f"{self.api}/full_json", {"type": "Material", **query}))
        if "foundAssets" not in page:
            raise UnavailableError(f"The reply of {self.title} has no list of materials.")
        return page


def _assets(page: Mapping[str, Any]) -> Iterator[Asset]:
    for record in items(page["foundAssets"], dict):
        if IDENTIFIER.fullmatch(name := str(record.get("assetId") or "")):
            size = size_in_metres(record.get("dimensionX"), record.get("dimensionY"), "cm")
            tags = tuple(items(record.get("tags"), str))
            yield Asset(name, str(record.get("displayName") or name), tags, size, record=record)
