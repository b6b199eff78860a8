"""DINOv2, cut in two where the paper stops freezing it."""

from copy import deepcopy
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from transformers import AutoModel, Dinov2Model

from matseek.encoder.trunk_spec import PIXEL_MEAN, PIXEL_STD
from matseek.errors import MatseekError
from matseek.published import loading
from matseek.research.networks.pictures import normalised
from matseek.research.paper.settings import Recipe

# Widening a whole batch of tokens at once spends more time on fresh memory than on arithmetic.
_CHUNK = 32


class Front(nn.Module):
    """From pictures: the class token, then every token as the last block normalises it, less its gain."""

    def __init__(self, model: Dinov2Model, side: int) -> None:
        super().__init__()
        self.embeddings, self.blocks = model.embeddings, model.encoder.layer[:-1]
        self.epsilon = model.config.layer_norm_eps
        patch_side: Any = self.embeddings.patch_size
        tokens = torch.empty(1, (side // patch_side) ** 2 + 1, model.config.hidden_size)
        table = self.embeddings.interpolate_pos_encoding(tokens, side, side)
        self.embeddings.position_embeddings = nn.Parameter(table.detach())

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        tokens = self.embeddings(normalised(pictures, PIXEL_MEAN, PIXEL_STD))
        for block in self.blocks:
            tokens = block(tokens)
        return torch.cat(
            [tokens[:, :1], functional.layer_norm(tokens, tokens.shape[2:], eps=self.epsilon)], 1
        )


class LastBlock(nn.Module):
    """The last block's class token, exactly, at a hundredth of the block's cost.

    Only that token asks a query, so the key and value projections can be applied to the query and to the
    attention's result, and not to every token.
    """

    def __init__(self, model: Dinov2Model) -> None:
        super().__init__()
        self.block: Any = model.encoder.layer[-1]
        self.final_norm = model.layernorm

    def forward(self, front: torch.Tensor) -> torch.Tensor:
        block, attention, norm = self.block, self.block.attention, self.block.norm1
        heads = (attention.num_attention_heads, attention.head_dim)
        token = front[:, 0].float()
        query = attention.q_proj(norm(token)).unflatten(1, heads) * attention.scaling
        # Biases add the same to every token's logit, which softmax ignores.
        probes = (
            torch.einsum("bhd,hdw->bhw", query, attention.k_proj.weight.unflatten(0, heads)) * norm.weight
        )
        mixed = torch.cat([*map(_attend, probes.split(_CHUNK), front[:, 1:].split(_CHUNK))])
        values = torch.einsum(
            "bhw,hdw->bhd", mixed * norm.weight + norm.bias, attention.v_proj.weight.unflatten(0, heads)
        )
        token = token + block.layer_scale1(attention.o_proj(values.flatten(1) + attention.v_proj.bias))
        token = token + block.layer_scale2(block.mlp(block.norm2(token)))
        return functional.normalize(self.final_norm(token), dim=1)


def _attend(probes: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
    tokens = tokens.float()
    return (probes @ tokens.mT).softmax(dim=2) @ tokens


class Towers(nn.Module):
    """The parts that train. They take the front's output, or pictures when all parameters train."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        model = load_backbone(recipe)
        self.region: nn.Module = LastBlock(model)
        if recipe.tuned == "all":
            self.region = nn.Sequential(Front(model, recipe.side), self.region)
        else:
            model.layernorm.requires_grad_(False)
        self.material = deepcopy(self.region) if recipe.encoders == 2 else self.region


def load_backbone(recipe: Recipe) -> Dinov2Model:
    with loading(recipe.backbone):
        model = AutoModel.from_pretrained(recipe.backbone, dtype=torch.float32)
    if not isinstance(model, Dinov2Model):
        raise MatseekError(
            f"The backbone must be a DINOv2, and {recipe.backbone} is a {type(model).__name__}."
        )
    return model.eval()
