"""What the services have in common."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from matseek.errors import MatseekError
from matseek.vendors.web import RemoteFile, Web

Offer = TypeVar("Offer")

# Ids become the names of files and folders, so nothing else is taken for one.
IDENTIFIER = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,79}")


@dataclass(frozen=True)
class Asset:
    id: str
    title: str
    tags: tuple[str, ...]
    size: tuple[float, float] | None  # metres
    authors: str = ""
    record: Mapping[str, Any] = field(default_factory=dict)  # as the service gave it


class Vendor(ABC):
    key: str  # as typed in commands
    title: str
    site: str
    usual_api: str

    def __init__(self) -> None:
        self.api = (os.environ.get(f"MATSEEK_{self.key.upper()}_API") or self.usual_api).rstrip("/")

    def link(self, asset: str) -> str:
        return f"{self.site}/a/{asset}"

    @abstractmethod
    def assets(self, web: Web) -> Iterator[Asset]:
        """Every material that it offers."""

    @abstractmethod
    def asset(self, web: Web, name: str) -> Asset | None:
        """The material with that id, in any case."""

    @abstractmethod
    def files(self, web: Web, asset: Asset, resolution: int) -> list[RemoteFile]:
        """The maps in use, or one archive that holds them. `resolution` is in K."""

    def samples(self, web: Web, asset: Asset) -> list[RemoteFile]:
        """The least that shows how a material looks."""
        return self.files(web, asset, 1)

    def _offered(self, offers: Mapping[int, Offer], asset: Asset, resolution: int) -> Offer:
        if not offers:
            raise MatseekError(f"{self.title} offers no maps of {asset.id}.")
        if resolution not in offers:
            listed = ", ".join(f"{size}k" for size in sorted(offers))
            raise MatseekError(f"{self.title} has {asset.id} at {listed}, but not at {resolution}k.")
        return offers[resolution]


def map_name(asset: str, word: str, resolution: int, suffix: str) -> str:
    return f"{asset}_{word}_{resolution}k.{suffix}"


def within(value: Any, *keys: str) -> Mapping[str, Any]:
    """The object under some keys. Services write null, [] or nothing for an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: Any, kind: type[Offer]) -> list[Offer]:
    """Those entries of a list that are of a kind."""
    return [item for item in value if isinstance(item, kind)] if isinstance(value, list) else []


def byte_count(value: Any) -> int | None:
    return int(value) or None if str(value).isdecimal() else None
