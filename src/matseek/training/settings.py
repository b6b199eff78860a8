"""Everything that decides a training run's result, besides its data."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from matseek.errors import MatseekError

_MAY_BE_ZERO = (
    *("seed", "variant_passes", "weight_decay", "input_dropout", "dropout", "classifier_decay"),
    *("look_weight", "render_class_weight", "photo_class_weight"),
)


@dataclass(frozen=True)
class Settings:
    seed: int = 0

    # How often each source becomes a subject, and how many made-up photos each subject gets.
    material_passes: int = 2
    variant_passes: int = 1
    photo_passes: int = 1
    material_queries: int = 8
    other_queries: int = 4

    validation_share: float = 0.08
    # A photo's source is its file name up to the first underscore.
    validation_sources: tuple[str, ...] = ("minc", "constr")

    steps: int = 1200
    batch: int = 512
    learning_rate: float = 2e-3
    weight_decay: float = 1.0
    hidden: int = 512
    input_dropout: float = 0.3
    dropout: float = 0.1
    temperature: float = 0.07
    look_shrinkage: float = 2.0
    classifier_steps: int = 1500
    classifier_decay: float = 5.0

    # The parts of a score; likeness has the rest. See Head.
    look_weight: float = 0.22
    render_class_weight: float = 0.03
    photo_class_weight: float = 0.3


def read_settings(path: Path) -> Settings:
    """The defaults, with the keys of a TOML file in their place."""
    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise MatseekError(f"Cannot read the settings in {path}: {error}") from error
    defaults = vars(Settings())
    for key, value in given.items():
        if key not in defaults:
            raise MatseekError(f"{path}: there is no setting {key}. There are: {', '.join(defaults)}.")
        kind = type(defaults[key])
        if type(value) not in {int: (int,), float: (int, float), tuple: (list,)}[kind]:
            raise MatseekError(f"{path}: {key} must be a value like {defaults[key]}, not {value!r}.")
        if kind is not tuple and (value < 0 or (value == 0 and key not in _MAY_BE_ZERO)):
            raise MatseekError(f"{path}: {key} is too small at {value}.")
        given[key] = kind(value)
    return Settings(**given)
