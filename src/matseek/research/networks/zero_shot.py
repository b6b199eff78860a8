"""SigLIP or CLIP: pictures and words as comparable vectors."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer, ImageProcessingMixin

from matseek.errors import MatseekError
from matseek.published import loading
from matseek.research.networks.pictures import normalised


class PictureReader(torch.nn.Module):
    """A published model that takes 8-bit squares of `side` pixels, normalised as it was in training."""

    def __init__(self, name: str) -> None:
        super().__init__()
        with loading(name):
            self.model = AutoModel.from_pretrained(name, dtype=torch.float32).eval()
            preparation, _ = ImageProcessingMixin.get_image_processor_dict(name)
        self._scale = [255 * np.array(preparation[key]) for key in ("image_mean", "image_std")]
        self.side: int = getattr(self.model.config, "vision_config", self.model.config).image_size

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return functional.normalize(self._features(normalised(pictures, *self._scale)), dim=1)

    def _features(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model(pixels).last_hidden_state[:, 0]


class ZeroShot(PictureReader):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        if not hasattr(self.model, "get_text_features"):
            raise MatseekError(f"{name} is neither a CLIP nor a SigLIP: it reads no text.")
        with loading(name):
            self._tokenizer = AutoTokenizer.from_pretrained(name)

    @torch.inference_mode()
    def describe(self, subjects: Sequence[str]) -> torch.Tensor:
        """A vector for a photo of each subject."""
        sentences = [f"a photo of {subject}." for subject in subjects]
        # SigLIP was trained on sentences padded to the full length, and reads its last position.
        length = self.model.config.text_config.max_position_embeddings
        ids = self._tokenizer(sentences, padding="max_length", max_length=length, truncation=True).input_ids
        features = self.model.get_text_features(torch.tensor(ids, device=self.model.device))
        return functional.normalize(features.pooler_output, dim=1).cpu()

    @torch.inference_mode()
    def probabilities(self, pictures: np.ndarray, descriptions: torch.Tensor) -> torch.Tensor:
        vectors = self(torch.from_numpy(pictures).to(self.model.device))
        return (vectors @ descriptions.to(vectors.device).T * self.model.logit_scale.exp()).softmax(1).cpu()

    def _features(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model.get_image_features(pixels).pooler_output


def surface_of(material: str) -> str:
    return f"a surface made of {material}"
