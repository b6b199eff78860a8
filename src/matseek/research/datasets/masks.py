"""Text-prompted segmentation: where in a photo is one of the named materials?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.nn import functional
from transformers import AutoModelForZeroShotObjectDetection, AutoProcessor, Sam2Config, Sam2Model

from matseek.encoder.towers import square_picture
from matseek.encoder.trunk_spec import PIXEL_MEAN, PIXEL_STD
from matseek.photos.region import crop_to_mask
from matseek.published import loading
from matseek.research.datasets.quality import PoorPair, flaw, is_close_up, sample_square
from matseek.research.datasets.settings import RealSettings
from matseek.research.networks.pictures import normalised
from matseek.research.networks.zero_shot import ZeroShot, surface_of

_POINTS = ((0.5, 0.5), (0.3, 0.3), (0.7, 0.3), (0.3, 0.7), (0.7, 0.7))
_MIN_QUALITY, _SAME_REGION = 0.7, 0.7
# Without rivals, some prompt would win on any region.
_RIVALS = (
    "a blank background",
    "a person",
    "food",
    "a plant",
    "an animal",
    "a room",
    "the sky",
    "water",
    "paper",
)
_MIN_PROBABILITY = 0.4
_BOX_THRESHOLD = 0.3  # the paper's code's


@dataclass(frozen=True, eq=False)
class Found:
    mask: np.ndarray
    prompt: str
    score: float


class Sam:
    """SAM 2.1. It was trained at 1,024 pixels; half that takes a quarter of the time."""

    def __init__(self, settings: RealSettings, device: str) -> None:
        self._side, self._device = settings.sam_side, device
        with loading(settings.sam):
            config: Any = Sam2Config.from_pretrained(settings.sam)
            config.prompt_encoder_config.image_size = self._side
            config.vision_config.backbone_feature_sizes = [[self._side // step] * 2 for step in (4, 8, 16)]
            self._model = Sam2Model.from_pretrained(settings.sam, config=config).eval()
        torch.nn.Module.to(self._model, device)

    @torch.inference_mode()
    def __call__(self, photo: np.ndarray, **prompts: torch.Tensor) -> list[np.ndarray]:
        """The masks that SAM trusts, or else its best; best first. Coordinates run from 0 to 1."""
        square = np.array(Image.fromarray(photo).resize((self._side,) * 2, Image.Resampling.BILINEAR))
        pixels = normalised(torch.from_numpy(square)[None].to(self._device), PIXEL_MEAN, PIXEL_STD)
        output = self._model(
            pixels, **{name: (at * self._side).to(self._device) for name, at in prompts.items()}
        )
        quality, order = output.iou_scores.flatten().sort(descending=True)
        logits = output.pred_masks.flatten(0, 2)[order[: max(1, int((quality >= _MIN_QUALITY).sum()))]]
        return list(
            (functional.interpolate(logits[None], photo.shape[:2], mode="bilinear")[0] > 0).cpu().numpy()
        )


class ChosenProposals:
    """SAM proposes regions around a few points, and SigLIP says which is of a prompt's material."""

    def __init__(self, settings: RealSettings, device: str) -> None:
        self._settings, self._sam = settings, Sam(settings, device)
        self._reader = ZeroShot(settings.siglip).to(device)
        rivals = [rival for rival in _RIVALS if rival.removeprefix("a ") not in settings.prompts]
        self._descriptions = self._reader.describe([*map(surface_of, settings.prompts), *rivals])

    def __call__(self, photo: np.ndarray) -> Found:
        proposals = self._proposals(photo)
        pictures = np.stack(
            [square_picture(crop_to_mask(photo, mask), self._reader.side) for mask in proposals]
        )
        chances = self._reader.probabilities(pictures, self._descriptions)[:, : len(self._settings.prompts)]
        proposal, prompt = divmod(int(chances.argmax()), chances.shape[1])
        if chances.max() < _MIN_PROBABILITY:
            raise PoorPair("No region is clearly of a prompt's material.")
        return Found(proposals[proposal], self._settings.prompts[prompt], float(chances.max()))

    def _proposals(self, photo: np.ndarray) -> list[np.ndarray]:
        # A close-up of one surface has no object for SAM to find.
        if is_close_up(photo):
            return [np.ones(photo.shape[:2], bool)]
        kept: list[np.ndarray] = []
        for mask in self._sam(photo, input_points=torch.tensor(_POINTS)[None, :, None]):
            is_new = all((mask & other).sum() < _SAME_REGION * (mask | other).sum() for other in kept)
            if is_new and len(kept) < self._settings.proposals and not flaw(sample_square(photo, mask)):
                kept.append(mask)
        if not kept:
            raise PoorPair("No region has an even, well-exposed patch.")
        return kept


class GroundedSam:
    """The paper's route: Grounding DINO puts a box around a prompt, and SAM cuts out what it holds."""

    def __init__(self, settings: RealSettings, device: str) -> None:
        self._prompts, self._device, self._sam = settings.prompts, device, Sam(settings, device)
        with loading(settings.detector):
            self._processor = AutoProcessor.from_pretrained(settings.detector)
            self._detector = AutoModelForZeroShotObjectDetection.from_pretrained(settings.detector)
        self._detector.eval().to(device)

    @torch.inference_mode()
    def __call__(self, photo: np.ndarray) -> Found:
        text = " ".join(f"{prompt.lower().replace('.', ' ')}." for prompt in self._prompts)
        inputs = self._processor(Image.fromarray(photo), text=text, return_tensors="pt").to(self._device)
        output = self._detector(**inputs)
        tokenizer, ids = self._processor.tokenizer, inputs.input_ids[0]
        is_stop = ids == tokenizer.convert_tokens_to_ids(".")
        is_word = ~is_stop & (ids != tokenizer.cls_token_id) & (ids != tokenizer.sep_token_id)
        scores = output.logits[0, :, : len(ids)].sigmoid() * is_word
        box, token = divmod(int(scores.argmax()), len(ids))
        if scores.max() < _BOX_THRESHOLD:
            raise PoorPair("No region is clearly of a prompt's material.")
        centre, size = output.pred_boxes[0, box].split(2)
        corners = torch.cat([centre - size / 2, centre + size / 2]).clamp(0, 1)
        mask = self._sam(photo, input_boxes=corners[None, None])[0]
        return Found(mask, self._prompts[int(is_stop[:token].sum())], float(scores.max()))
