"""Which words mean much the same, according to a small sentence model."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"


def embed_vocabulary(extra: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The model's whole words and some more, sorted, with a unit vector each."""
    tokenizer, model = AutoTokenizer.from_pretrained(REPOSITORY), AutoModel.from_pretrained(REPOSITORY).eval()
    words = sorted({word for word in [*tokenizer.get_vocab(), *extra] if is_plain(word)})
    vectors = np.empty((len(words), model.config.hidden_size), np.float32)
    pieces = tokenizer(words)["input_ids"]
    lengths = np.array([len(each) for each in pieces])
    with torch.inference_mode():
        for length in np.unique(lengths):  # so that nothing is padded
            for rows in torch.tensor(np.flatnonzero(lengths == length)).split(512):
                states = model(torch.tensor([pieces[row] for row in rows])).last_hidden_state
                vectors[rows.numpy()] = torch.nn.functional.normalize(states.mean(dim=1)).numpy()
    return words, vectors


def is_plain(word: str) -> bool:
    return word.isascii() and word.isalpha() and 2 < len(word) <= 16
