"""Everything that decides a training run's result, besides its data."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from matseek.encoder.trained import SHIPPED_MODEL
from matseek.research.outputs import read_record
from matseek.research.settings import Checked

Half = Annotated[float, Field(ge=0, le=0.5)]


class Settings(Checked):
    seed: NonNegativeInt = 0

    # How often each source becomes a subject, and how many made-up photos each subject gets.
    material_passes: PositiveInt = 2
    careless_passes: NonNegativeInt = 1
    variant_passes: NonNegativeInt = 1
    invented_passes: NonNegativeInt = 1
    photo_passes: PositiveInt = 1
    material_queries: PositiveInt = 8
    other_queries: PositiveInt = 4

    teacher: str = "google/siglip-base-patch16-224"  # a SigLIP or a CLIP, on the hub or in a folder

    validation_share: Annotated[float, Field(gt=0, lt=1)] = 0.08
    # A photo's source is its file name up to the first underscore.
    validation_sources: tuple[str, ...] = ("minc", "constr")

    steps: PositiveInt = 1200
    batch: Annotated[int, Field(ge=2)] = 512
    learning_rate: PositiveFloat = 2e-3
    weight_decay: NonNegativeFloat = 1.0
    hidden: PositiveInt = 512
    input_dropout: Half = 0.3
    dropout: Half = 0.1
    temperature: PositiveFloat = 0.07
    classifier_steps: PositiveInt = 1500
    # Each holds a closed-form fit back from what its examples say only faintly.
    look_shrinkage: PositiveFloat = 2.0
    discriminant_shrinkage: PositiveFloat = 0.6
    teacher_shrinkage: PositiveFloat = 2000.0

    # The parts of a surface; likeness has the rest.
    discriminant_weight: Half = 0.3
    look_weight: Half = 0.15
    # The two rows of a query. See Head.
    label_weight: NonNegativeFloat = 0.2
    exact_class_weight: NonNegativeFloat = 0.025
    kind_class_weight: NonNegativeFloat = 0.3
    kind_color_weight: NonNegativeFloat = 0.3
    render_bar: float = 0.3
    photo_bar: float = 0.6
    rival_weight: NonNegativeFloat = 0.8


class Tuning(Checked):
    """What tuning the shipped model may change of its settings. Faster learning forgets real photos."""

    seed: NonNegativeInt = 0
    material_passes: PositiveInt = 2
    careless_passes: NonNegativeInt = 1
    validation_share: Annotated[float, Field(gt=0, lt=1)] = 0.15
    steps: PositiveInt = 200
    batch: Annotated[int, Field(ge=2)] = 128
    learning_rate: PositiveFloat = 4e-4

    def in_full(self) -> Settings:
        return shipped_settings().but(
            **self.model_dump(), variant_passes=0, invented_passes=0, weight_decay=0
        )


def shipped_settings() -> Settings:
    return Settings(**read_record(SHIPPED_MODEL)["settings"])
