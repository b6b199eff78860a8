"""Everything that decides a data set's content, besides its sources."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from matseek.research.settings import Checked

Share = Annotated[float, Field(ge=0, le=1)]
PAPER_PROMPTS = ("wood", "metal", "plastic", "leather", "fabric", "stone", "ceramic", "rubber")


class SyntheticSettings(Checked):
    seed: NonNegativeInt = 0
    backend: Literal["fast", "cycles"] = "fast"
    views: Annotated[int, Field(ge=1, le=64)] = 8  # of each material in a pass, and of each shape
    passes: PositiveInt = 1
    side: Annotated[int, Field(ge=32, le=1024)] = 256
    samples: PositiveInt = 128  # of Cycles
    plain_share: Share = 0.5  # walls, floors, boxes, cylinders and cloth, in place of meshes


class RealSettings(Checked):
    seed: NonNegativeInt = 0
    photos: PositiveInt | None = None  # a random few, in place of all
    prompts: Annotated[tuple[Annotated[str, Field(min_length=1)], ...], Field(min_length=1)] = PAPER_PROMPTS
    masks: Literal["proposals", "grounded"] = "proposals"
    spheres: Literal["swatch", "zest"] = "swatch"
    proposals: PositiveInt = 4  # the most regions of a photo that SigLIP looks at
    sam_side: Annotated[int, Field(ge=128, le=1024, multiple_of=32)] = 512
    diffusion_steps: Annotated[int, Field(ge=2)] = 30

    # Names on the Hugging Face hub, or folders.
    sam: str = "facebook/sam2.1-hiera-tiny"
    siglip: str = "google/siglip-base-patch16-224"
    detector: str = "IDEA-Research/grounding-dino-tiny"
    diffusion: str = "stabilityai/stable-diffusion-xl-base-1.0"
    controlnet: str = "diffusers/controlnet-depth-sdxl-1.0"
    adapter: str = "h94/IP-Adapter"
