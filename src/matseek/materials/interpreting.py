"""Settle what each image in one place is, by the names of those around it."""

from collections import defaultdict
from dataclasses import dataclass

from matseek.materials import rules
from matseek.materials.file_names import FileName, Parse, fold
from matseek.materials.files import File
from matseek.materials.rules import Kind


@dataclass(slots=True, eq=False)
class Image:
    file: File
    name: FileName
    stem: str
    kind: Kind | None = None  # None when the name has no map word
    word: str = ""
    tail: str = ""
    workflow: str | None = None

    @property
    def is_color(self) -> bool:
        return self.kind is not None and "color" in self.kind.roles


def interpret(names: list[tuple[File, FileName]]) -> list[Image]:
    neighbours = _Neighbours([name for _, name in names])
    images = []
    for file, name in names:
        if parse := neighbours.choose(name):
            kind = neighbours.kind(parse)
            images.append(Image(file, name, parse.stem, kind, parse.word, parse.tail, parse.workflow))
        else:
            images.append(Image(file, name, name.whole))
    return images


def _is_color(parse: Parse) -> bool:
    return "color" in rules.WORDS[parse.word].roles


class _Neighbours:
    """What the names in one place offer, by folded stem."""

    def __init__(self, names: list[FileName]) -> None:
        self.colors: defaultdict[str, set[str]] = defaultdict(set)  # tails of possible colour maps
        self.others: defaultdict[str, set[str]] = defaultdict(set)  # tails of other possible maps
        self.likely: defaultdict[str, set[Kind]] = defaultdict(set)  # kinds by each file's first parse
        self.sure: set[str] = set()  # stems with an unmistakable map other than colour
        self.letters: defaultdict[str, set[str]] = defaultdict(set)
        self.wholes: set[str] = set()  # names that may have no map word
        for name in names:
            if not any(parse.sure and not parse.tail for parse in name.parses):
                self.wholes.add(fold(name.whole))
            for parse in name.parses:
                self._add(parse, first=parse is name.parses[0])

    def _add(self, parse: Parse, *, first: bool) -> None:
        stem = fold(parse.stem)
        if len(parse.word) == 1:
            self.letters[stem].add(parse.word)
            return
        kind = rules.WORDS[parse.word]
        if first and kind is not rules.PREVIEW and not parse.tail:
            self.likely[stem].add(kind)
        if "color" in kind.roles:
            self.colors[stem].add(fold(parse.tail))
        elif kind.roles:
            self.others[stem].add(fold(parse.tail))
            if parse.sure and first and not parse.tail:
                self.sure.add(stem)

    def choose(self, name: FileName) -> Parse | None:
        # `rusty_metal_rough` is no packed metal-rough map when `rusty_metal_diff` is beside it.
        for parse in reversed(name.parses[1:]):
            shorter_word = len(parse.stem) > len(name.parses[0].stem) and len(parse.word) > 1
            if shorter_word and self.likely[fold(parse.stem)] - {rules.WORDS[parse.word]}:
                return parse
        return next((parse for parse in name.parses if self._believes(parse, name)), None)

    def kind(self, parse: Parse) -> Kind:
        if len(parse.word) > 1:
            return rules.WORDS[parse.word]
        stem = fold(parse.stem)
        color_letter = next((letter for letter in rules.COLOR_LETTERS if letter in self.letters[stem]), None)
        # Beside `rock.png`, `rock_a.png` is its alpha.
        taken = self.colors[stem] or (stem in self.wholes and parse.word in "ab")
        return rules.DIFFUSE if parse.word == color_letter and not taken else rules.LETTERS[parse.word]

    def _believes(self, parse: Parse, name: FileName) -> bool:
        stem, tail = fold(parse.stem), fold(parse.tail)
        if len(parse.word) == 1:
            return self._follows_letters(parse)
        if _is_color(parse):
            if self.others[stem] & {"", tail} or self.letters[stem] & set(rules.TELLING_LETTERS):
                return True
            # `cobblestone_color.png` is the preview of the set `cobblestone_color`.
            numbered = tail.removeprefix("var").isdigit()
            return parse.sure and (not tail or numbered) and not self.likely[fold(name.whole)]
        if not parse.sure:
            if tail:
                return tail in self.colors[stem] or (
                    rules.WORDS[parse.word] is rules.PREVIEW and bool(stem and self.colors[stem])
                )
            return bool(self.colors[stem]) or stem in self.sure or self._has_telling_letter(stem)
        # `Fur_Coat_Color` is a coat layer's colour only if there is a material `Fur`.
        return self._has_color(stem) or not any(
            len(other.stem) > len(parse.stem) and self._has_color(fold(other.stem)) for other in name.parses
        )

    def _has_color(self, stem: str) -> bool:
        return bool(self.colors[stem] or self.letters[stem]) or stem in self.wholes

    def _has_telling_letter(self, stem: str) -> bool:
        return not self.letters[stem].isdisjoint(rules.TELLING_LETTERS)

    def _follows_letters(self, parse: Parse) -> bool:
        """Whether a last letter is a map (`Rock_D`, `Rock_N`), not one of a series (`Tile_A`, `Tile_B`)."""
        stem = fold(parse.stem)
        letters = self.letters[stem]
        if parse.word not in rules.LETTERS or len(letters - rules.LETTERS.keys()) > 1:
            return False
        if self._has_telling_letter(stem):
            return True
        if {"a", "b"} <= letters:
            return False
        return stem in self.sure or bool(rules.ENGINE_PREFIX.match(parse.stem))
