"""Settings that check themselves, and the digest that names what was made with them."""

import hashlib
import json
import tomllib
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from matseek.errors import MatseekError


class Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def read(cls, path: Path | None) -> Self:
        """The defaults, with the keys of a TOML file in their place."""
        try:
            given = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
        except (OSError, ValueError) as error:
            raise MatseekError(f"Cannot read the settings in {path}: {error}") from error
        return cls._of(given)

    def but(self, **changes: object) -> Self:
        """A copy with the changes that are not None."""
        return self._of(
            self.model_dump() | {name: value for name, value in changes.items() if value is not None}
        )

    @classmethod
    def _of(cls, values: dict[str, object]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            name = ".".join(map(str, first["loc"]))
            if first["type"] == "extra_forbidden":
                raise MatseekError(f"There is no setting {name}.") from error
            raise MatseekError(f"The setting {name} cannot be {first['input']!r}. {first['msg']}.") from error


def digest(value: object) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
