"""Score materials against the words that a user typed."""

import numpy as np

from matseek.errors import MatseekError
from matseek.index.names import words_in
from matseek.index.ranking import Candidates
from matseek.words.looks import Looks

MAX_WORDS = 32
MAX_LETTERS = 1000
STOP_WORDS = frozenset(
    {"a", "an", "and", "for", "from", "in", "like", "of", "on", "or", "some", "the", "to", "with"}
    | {"material", "materials", "pbr", "seamless", "texture", "textures"}
)
# How sure each kind of evidence can make it that a word fits.
_IN_NAME, _IN_TAGS, _BEGINS_NAME, _BY_LOOK = 0.95, 0.9, 0.7, 0.9
# What a word that does not fit leaves of a score: a material that the other words describe still ranks.
_UNFIT = 1e-4


class TextQuery:
    """A score is the geometric mean, over the words, of how likely each is to describe the material."""

    def __init__(self, text: str, looks: Looks | None) -> None:
        if not isinstance(text, str):
            raise MatseekError(f'Give the words as one string, such as "worn red brick", not {text!r}.')
        if len(text) > MAX_LETTERS or len(words := list(dict.fromkeys(words_in(text)))) > MAX_WORDS:
            raise MatseekError(f"A search takes at most {MAX_WORDS} words and {MAX_LETTERS} letters.")
        if not words:
            raise MatseekError('There is no word to search for. Try some such as "worn red brick".')
        self._words = [word for word in words if word not in STOP_WORDS] or words
        self._looks = looks

    def __call__(self, candidates: Candidates) -> np.ndarray:
        chances = np.stack([self._chances(word, candidates) for word in self._words])
        scores = np.exp(np.log(chances + _UNFIT * (1 - chances)).mean(axis=0))
        return np.where(chances.any(axis=0), scores, -np.inf)

    def _chances(self, word: str, candidates: Candidates) -> np.ndarray:
        written = np.maximum(
            _IN_NAME * candidates.mentioning(word, "name"), _IN_TAGS * candidates.mentioning(word, "tags")
        )
        seen = self._looks.chances(word, candidates.vectors) if self._looks else None
        if seen is not None:
            return 1 - (1 - written) * (1 - _BY_LOOK * np.maximum(seen, 1e-9))
        if word == self._words[-1]:  # it may be half typed
            return np.maximum(written, _BEGINS_NAME * candidates.mentioning(word, "name", prefix=True))
        return written
