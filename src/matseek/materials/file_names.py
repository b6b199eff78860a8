"""Every way to read one file name as stem, map word and variant. Its neighbours decide among them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from matseek.materials import rules
from matseek.materials.texture_set import ColorSpace, NormalConvention

SEPARATORS = "_-. "
_TOKEN = re.compile(
    r"(?i:srgb|opengl|directx|acescg|ordp|rec709|non-?color|lod\d+|\d+-?bits?|ue\d)(?![a-z])"
    r"|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_A-Za-z]+|[^\w\s.()\[\]-]+"
)
_RESOLUTION = re.compile(
    r"(?:^|[_. -]+|(?<=(?-i:[a-z]))(?=[1248]k))"  # run on (`Oak4K`) only where no id could end so
    rf"[(\[]?({rules.RESOLUTION})[)\]]?(?:[_ -](?:{rules.FORMATS})(?:16)?)?(?=$|[_. -]|(?-i:[A-Z][a-z]))",
    re.I,
)
_STEM_ENDING = re.compile(rf"(?:[_. -]+(?:{rules.FORMATS}|{rules.ENGINES}))+$", re.I)
_WORKFLOW = re.compile(rf"(.*[_-](?:{rules.RESOLUTION}))[_-](metalness|specular)", re.I)
_DOTTED_TILE = re.compile(r"\.(10\d\d|1100)(?=$|[._])")
_TILE = re.compile(r"10\d\d|1100")
_STRAY_BYTES = {code: code - 0xDC00 if 0xDC80 <= code <= 0xDCFF else 0xFFFD for code in range(0xD800, 0xE000)}
_SEPARATOR_RUN = re.compile(r"[_. -]+")
_WORD_ENDINGS = frozenset(word[start:] for word in rules.WORDS for start in range(len(word)))
_RUN_ON_WORD = re.compile(r"(.+?)(basecolor|albedo|diffuse|color|normal|roughness|specular|height)(map)?")


class Parse(NamedTuple):
    stem: str
    word: str  # a key of the table, or a single letter
    tail: str  # what follows the word and may name a variant: "VAR2", "1", "red"
    sure: bool  # the word can hardly be anything but a map's name
    workflow: str | None = None  # "metalness" or "specular", where the name ends in one


@dataclass(slots=True)
class FileName:
    whole: str  # the stem, should the name hold no map word
    parses: tuple[Parse, ...] = ()  # likeliest first
    resolution: int | None = None  # pixels
    tile: int | None = None  # UDIM
    convention: NormalConvention | None = None
    color_space: ColorSpace | None = None
    copy: str = ""  # the mark of a copy, such as "(1)"


@lru_cache(maxsize=4096)
def fold(stem: str) -> str:
    """One spelling for stems that differ only in case and separators."""
    return _SEPARATOR_RUN.sub("_", stem.casefold())


def as_text(name: str) -> str:
    """A name in composed Unicode, with any bytes that are not UTF-8 taken as Latin-1."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", name.translate(_STRAY_BYTES))


def split_copy_mark(name: str) -> tuple[str, str]:
    """`oak` and `(1)` for `oak (1)`; `oak` and `Copy` for `Copy of oak`."""
    marks = rules.COPY_MARK.findall(name)
    if not marks or not (rest := rules.COPY_MARK.sub("", name)):
        return name, ""
    return rest, " ".join(word for mark in marks for word in mark.split() if word not in ("-", "of", "von"))


def split_resolution(name: str) -> tuple[str, int | None]:
    """The name less its last resolution token (`Gold_18K_2K` is 18-carat), and that token in pixels."""
    matches = list(_RESOLUTION.finditer(name))
    if not matches:
        return name, None
    last = matches[-1]
    token = last[1].lower()
    pixels = 8192 if token == "hires" else int(re.split("[kpx]", token)[0]) * (1024 if "k" in token else 1)
    return (name[: last.start()] + name[last.end() :]).strip(SEPARATORS), pixels


@lru_cache(maxsize=4096)
def tidy(stem: str) -> str:
    """A stem less the format and engine tokens at its end."""
    return _STEM_ENDING.sub("", stem.rstrip(SEPARATORS + "([")).lstrip(SEPARATORS)


def parse_name(file_name: str, *, among_tiles: bool = False) -> FileName:
    """`among_tiles` says that a neighbour is tile 1001, which makes a final 1002 or 1024 a tile as well."""
    base, copy = split_copy_mark(as_text(file_name).rpartition(".")[0])
    if sized := rules.SIZE_LETTER.fullmatch(base):
        base = sized[1]
    name = _parse(base, among_tiles)
    name.copy = copy
    # Poliigon ends every map's name with the workflow, after the resolution.
    if marked := _WORKFLOW.fullmatch(base):
        inner = _parse(marked[1], among_tiles).parses
        workflow = marked[2].lower()
        name.parses = tuple(p._replace(workflow=workflow) for p in inner if _is_plain(p)) + name.parses
    return name


def _is_plain(parse: Parse) -> bool:
    return len(parse.word) > 1 and (not parse.tail or parse.tail.upper().startswith("VAR"))


def _parse(base: str, among_tiles: bool) -> FileName:
    tile = None
    if "." in base and (dotted := _DOTTED_TILE.search(base)):
        base, tile = base[: dotted.start()] + base[dotted.end() :], int(dotted[1])
    base, resolution = split_resolution(base)
    name = FileName(tidy(base), resolution=resolution, tile=tile)
    tokens = list(_TOKEN.finditer(base))
    words = [token[0].lower().replace("-", "") for token in tokens]
    parses: list[Parse] = []
    tail: list[re.Match[str]] = []
    marks: list[str] = []
    for end in reversed(range(len(words))):
        tail_text = base[tail[-1].start() : tail[0].end()] if tail else ""
        found = _parses_ending_at(end, base, tokens, words, tail_text, resolution is not None)
        if found and not parses:
            _note_marks(name, marks, among_tiles)
        parses += found
        if any(parse.sure for parse in found):
            break
        if _is_mark(words[end], among_tiles):
            marks.append(words[end])
        else:
            tail.append(tokens[end])
    name.parses = tuple(parses)
    return name


def _parses_ending_at(
    end: int, base: str, tokens: list[re.Match[str]], words: list[str], tail: str, has_resolution: bool
) -> list[Parse]:
    """The map words that end with token `end`, longest first."""
    parses = []
    word = ""
    for start in range(end, -1, -1):
        word = words[start] + word
        if word not in _WORD_ENDINGS:
            break
        if word in rules.WORDS:
            everyday = word in rules.EVERYDAY_WORDS or (
                word in rules.EVERYDAY_WITHOUT_RESOLUTION and (bool(tail) or not has_resolution)
            )
            everyday |= bool(tail) and word.endswith("metal")  # `roughness_Metal030` is not packed
            parses.append(Parse(tidy(base[: tokens[start].start()]), word, tail, not everyday))
    if parses or tail:
        return parses[::-1]
    position = tokens[end].start()
    if len(words[end]) == 1 and words[end].isascii() and words[end].isalpha():
        if position > 1 and base[position - 1] in SEPARATORS:
            return [Parse(tidy(base[:position]), words[end], "", False)]
    elif run_on := _RUN_ON_WORD.fullmatch(words[end]):
        return [Parse(base[: position + run_on.end(1)], run_on[2], "", False)]
    return []


def _is_mark(word: str, among_tiles: bool) -> bool:
    """Whether a token says how a map is stored, not which look it is."""
    return bool(
        word in rules.CONVENTION_WORDS
        or word in rules.COLOR_SPACE_WORDS
        or word in rules.PIXEL_COUNTS
        or rules.FILLER.fullmatch(word)
        or (among_tiles and _TILE.fullmatch(word))
    )


def _note_marks(name: FileName, marks: list[str], among_tiles: bool) -> None:
    for mark in marks:  # right to left, so "lin_srgb" ends up linear
        name.convention = rules.CONVENTION_WORDS.get(mark, name.convention)
        name.color_space = rules.COLOR_SPACE_WORDS.get(mark, name.color_space)
        if among_tiles and _TILE.fullmatch(mark):
            name.tile = int(mark)
        elif mark in rules.PIXEL_COUNTS:
            name.resolution = int(mark)


def without_pixel_counts(names: set[str]) -> dict[str, str]:
    """For names that end in a pixel count (`oak_2048`), the rest. In `tile_1023`, `tile_1024` it is none."""
    ends = {name: (rest := name.rstrip("0123456789"), name[len(rest) :]) for name in names}
    series = {rest for rest, number in ends.values() if number and number not in rules.PIXEL_COUNTS}
    return {
        name: rest.rstrip(SEPARATORS)
        for name, (rest, number) in ends.items()
        if number in rules.PIXEL_COUNTS and int(number) > 256 and rest not in series
        if rest not in rules.CAMERA_PREFIXES
        if not rest or rest[-1] in SEPARATORS
    }
