"""SAM 2.1 as the selector: it takes the object under a click. Needs the `torch` extra."""

from collections.abc import Callable

import numpy as np
import torch
from PIL import Image
from transformers import Sam2Model

from matseek.encoder.trunk_spec import PIXEL_MEAN, PIXEL_STD
from matseek.errors import MatseekError
from matseek.published import loading
from matseek.selection.canvas import Canvas
from matseek.selection.selector import Selector

REPOSITORY = "facebook/sam2.1-hiera-tiny"
_SIDE = 1024


def load_sam() -> Callable[[Canvas], Selector]:
    with loading(REPOSITORY):
        model = Sam2Model.from_pretrained(REPOSITORY).eval()
    return lambda canvas: SamSelector(canvas, model)


class SamSelector(Selector):
    def __init__(self, canvas: Canvas, model: torch.nn.Module) -> None:
        super().__init__(canvas)
        self._model = model
        square = np.asarray(canvas.picture.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))
        pixels = torch.from_numpy((square - PIXEL_MEAN) / PIXEL_STD).permute(2, 0, 1)
        with torch.inference_mode():
            self._embeddings = model.get_image_embeddings(pixels[None])  # type: ignore[operator]

    def parts(self) -> list[np.ndarray]:
        raise MatseekError("SAM selects objects, and cannot split a photo into its materials.")

    def _scores(self, added: np.ndarray, excluded: np.ndarray) -> np.ndarray:
        points = (np.concatenate([added, excluded]) + 0.5) * _SIDE / self._canvas.mask_size
        with torch.inference_mode():
            output = self._model(
                image_embeddings=self._embeddings,
                input_points=torch.tensor(points, dtype=torch.float32)[None, None],
                input_labels=torch.tensor([[[1] * len(added) + [0] * len(excluded)]]),
                multimask_output=len(points) == 1,
            )
        logits = output.pred_masks[0, 0, output.iou_scores.argmax()].numpy()
        return np.asarray(Image.fromarray(logits).resize(self._canvas.mask_size, Image.Resampling.BILINEAR))
