"""The paper's recipe and the scale of a study. The defaults are the paper's, but for the size of DINOv2."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from matseek.research.datasets.settings import RealSettings, SyntheticSettings
from matseek.research.settings import Checked


class Recipe(Checked):
    seed: NonNegativeInt = 0
    backbone: str = "facebook/dinov2-small"  # a DINOv2 of any size, on the hub or in a folder
    side: Annotated[int, Field(ge=28, le=1036, multiple_of=14)] = 224
    int8: bool = False  # run the frozen blocks in int8 while training, on the CPU

    encoders: Literal[1, 2] = 2
    tuned: Literal["last_block", "all"] = "last_block"
    loss: Literal["infonce", "triplet"] = "infonce"
    temperature: PositiveFloat = 0.07
    margin: PositiveFloat = 0.2

    data_share: Annotated[float, Field(gt=0, le=1)] = 1.0
    batch: Annotated[int, Field(ge=2)] = 256
    learning_rate: PositiveFloat = 1e-4  # a tenth of it on real pairs
    synthetic_steps: NonNegativeInt = 1400
    real_steps: NonNegativeInt = 100
    validation_share: Annotated[float, Field(ge=0, le=0.4)] = 0.05  # with none, the last step is kept
    checks: PositiveInt = 10  # validations and checkpoints in each stage


class SmallRecipe(Checked):
    """What the comparison with all parameters changes, for each of its runs alike."""

    side: Annotated[int, Field(ge=28, le=1036, multiple_of=14)]
    data_share: Annotated[float, Field(gt=0, le=1)]
    batch: Annotated[int, Field(ge=2)]
    synthetic_steps: PositiveInt


class StudySettings(Checked):
    learning_rates: tuple[PositiveFloat, ...] = (3e-4, 1e-3)  # tried on validation beside the recipe's
    all_parameters_rate: PositiveFloat = 1e-4
    unseen_gallery: PositiveInt = 200
    # If given, the costly methods are scored only on galleries of this size.
    small_gallery: PositiveInt | None = None
    small_recipe: SmallRecipe | None = None
    vit: str = "google/vit-base-patch16-224"
    clip: str = "google/siglip-base-patch16-224"  # a CLIP or a SigLIP


class Settings(Checked):
    synthetic: SyntheticSettings = SyntheticSettings()
    real: RealSettings = RealSettings()
    recipe: Recipe = Recipe()
    study: StudySettings = StudySettings()
