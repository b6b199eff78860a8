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
        self.worded: set[str] = set()  # stems whose colour map is likely named by a word
        self.letters: defaultdict[str, set[str]] = defaultdict(set)
        self.wholes: set[str] = set()  # names that may have no map word
        for name in names:
            if not any(parse.sure and not parse.tail for parse in name.parses):
                self.wholes.add(fold(name.whole))
            for parse in name.parses:
                self._add(parse, first=parse is name.parses[0])
        self.has_lettered_set = any({"d", "n"} <= letters for letters in self.letters.values())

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
            if first:
                self.worded.add(stem)
        elif kind.roles:
            self.others[stem].add(fold(parse.tail))
            if parse.sure and first and not parse.tail:
                self.sure.add(stem)

    def choose(self, name: FileName) -> Parse | None:
        if self._is_named_for_a_set(name):
            return None
        # `rusty_metal_rough` is no packed metal-rough map when `rusty_metal_diff` is beside it.
        for parse in sorted(name.parses[1:], key=lambda parse: -len(parse.stem)):
            shorter_word = len(parse.stem) > len(name.parses[0].stem) and len(parse.word) > 1
            kinds = self.likely[fold(parse.stem)] if shorter_word else ()
            if kinds and all(kind.roles != rules.WORDS[parse.word].roles for kind in kinds):
                return parse
        return next((parse for parse in name.parses if self._believes(parse, name)), None)

    def _is_named_for_a_set(self, name: FileName) -> bool:
        """`Metal.jpg` is no metalness map beside `Metal_Normal.jpg`: it is that set's colour, or preview."""
        whole = fold(name.whole)
        if not name.parses or not self.likely[whole]:
            return False
        if not self.colors[whole]:
            return whole in self.wholes
        stems = {fold(parse.stem) for parse in name.parses if not parse.tail}
        return not any(len(self.likely[stem]) > 1 and self.colors[stem] for stem in stems)

    def kind(self, parse: Parse) -> Kind:
        if len(parse.word) > 1:
            return rules.WORDS[parse.word]
        stem = fold(parse.stem)
        color_letter = next((letter for letter in rules.COLOR_LETTERS if letter in self.letters[stem]), None)
        # Beside `rock.png`, `rock_a.png` is its alpha.
        taken = stem in self.worded or (stem in self.wholes and parse.word in "ab")
        return rules.DIFFUSE if parse.word == color_letter and not taken else rules.LETTERS[parse.word]

    def _believes(self, parse: Parse, name: FileName) -> bool:
        stem, tail = fold(parse.stem), fold(parse.tail)
        if len(parse.word) == 1:
            return self._follows_letters(parse)
        if _is_color(parse):
            shares_maps = stem in self.sure or (stem and "" in self.others[stem])
            if tail in self.others[stem] or shares_maps or self._has_telling_letter(stem):
                return True
            word_comes_first = not stem and not self.others[""].isdisjoint(self.colors[""] - {""})
            return parse.sure and (not tail or word_comes_first or bool(rules.NUMBERED.fullmatch(tail)))
        if not parse.sure:
            if tail:
                return tail in self.colors[stem] or (
                    rules.WORDS[parse.word] is rules.PREVIEW and bool(stem and self.colors[stem])
                )
            has_color = bool(self.colors[stem]) if stem else "" in self.colors[stem]
            return has_color or stem in self.sure or self._has_telling_letter(stem)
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
        foreign = letters - rules.LETTERS.keys()
        if parse.word in foreign or len(foreign) > (0 if letters.isdisjoint(rules.COLOR_LETTERS) else 1):
            return False
        if self._has_telling_letter(stem):
            return True
        if {"a", "b"} <= letters or {"c", "d"} <= letters:
            return False
        if "d" in letters and (len(letters) > 1 or self.has_lettered_set):
            return True
        return stem in self.sure or bool(rules.ENGINE_PREFIX.match(parse.stem))
