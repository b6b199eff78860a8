"""The trunk in PyTorch fp32: what runs on a GPU, and the reference that the int8 graph is held to."""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from transformers import Dinov2Config, Dinov2Model
from transformers.utils import logging

from matseek.encoder.patches import POSITION_GRID, Patches
from matseek.encoder.pretrained import pretrained_weights
from matseek.encoder.trunk_spec import HEADS, PIXEL_MEAN, PIXEL_STD, POOLED_BLOCKS, WIDTH

_PRETRAINED_SIDE = 518


class TorchTrunk:
    def __init__(self, device: str, local_weights: Path | None = None) -> None:
        self._device = device
        logging.disable_progress_bar()
        # Stated here, so that the one file which the int8 graph is made from is enough.
        config = Dinov2Config(hidden_size=WIDTH, num_attention_heads=HEADS, image_size=_PRETRAINED_SIDE)
        folder = pretrained_weights(local_weights).parent
        self._model = Dinov2Model.from_pretrained(folder, config=config).eval().requires_grad_(False)
        torch.nn.Module.to(self._model, device)
        table = self._model.embeddings.position_embeddings[0]
        side = round((len(table) - 1) ** 0.5)
        planes = table[1:].T.reshape(1, WIDTH, side, side)
        self._positions = functional.interpolate(planes, POSITION_GRID, mode="bicubic").reshape(WIDTH, -1).T
        self._class_token = self._model.embeddings.cls_token[0] + table[:1]

    @torch.inference_mode()
    def __call__(self, patches: Patches) -> np.ndarray:
        pixels = torch.tensor((patches.pixels - PIXEL_MEAN) / PIXEL_STD, device=self._device)
        weights = torch.tensor(patches.weights, device=self._device)
        projected = self._model.embeddings.patch_embeddings.projection(pixels.permute(0, 3, 1, 2)).flatten(1)
        tokens = torch.cat([self._class_token, projected + self._positions[patches.positions.tolist()]])[None]
        pooled = []
        for number, block in enumerate(self._model.encoder.layer, 1):
            tokens = block(tokens)
            if number in POOLED_BLOCKS:
                normed = functional.layer_norm(tokens[0, 1:], [WIDTH], eps=1e-6)
                mean = weights @ normed
                pooled += [mean, (weights @ (normed - mean) ** 2).sqrt()]
        return torch.cat([self._model.layernorm(tokens[0, 0]), *pooled]).cpu().numpy()
