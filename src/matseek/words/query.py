"""Score materials against the words that a user typed."""

import numpy as np

from matseek.errors import MatseekError
from matseek.index.names import words_in
from matseek.index.ranking import Candidates

MAX_WORDS = 32
_STOP_WORDS = frozenset(
    [
        "a",
        "an",
        "and",
        "for",
        "from",
        "in",
        "like",
        "material",
        "materials",
        "of",
        "on",
        "or",
        "pbr",
        "some",
        "texture",
        "textures",
        "the",
        "with",
    ]
)
_IN_NAME, _IN_TAGS = 0.9, 0.8
# What a word that a material lacks leaves of its score: those that have the other words still rank.
_ABSENT = 0.01


class TextQuery:
    """A score is the geometric mean, over the words, of how likely each is to describe the material."""

    def __init__(self, text: str) -> None:
        words = list(dict.fromkeys(words_in(text[: 64 * MAX_WORDS])))
        if not words:
            raise MatseekError('There is no word to search for. Try some such as "worn red brick".')
        if len(words) > MAX_WORDS or len(text) > 64 * MAX_WORDS:
            raise MatseekError(f"A search takes at most {MAX_WORDS} words.")
        self._words = [word for word in words if word not in _STOP_WORDS] or words

    def __call__(self, candidates: Candidates) -> np.ndarray:
        chances = np.stack([self._chances(word, candidates) for word in self._words])
        return np.where(
            chances.any(axis=0), np.exp(np.log(np.maximum(chances, _ABSENT)).mean(axis=0)), -np.inf
        )

    def _chances(self, word: str, candidates: Candidates) -> np.ndarray:
        prefix = word == self._words[-1]
        named, tagged = (candidates.mentioning(word, column, prefix=prefix) for column in ("name", "tags"))
        return np.maximum(named * _IN_NAME, tagged * _IN_TAGS)
