"""Draw the cards of a sheet, and lay them out."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from matseek.index.results import Match
from matseek.photos.region import Region
from matseek.selection.parts import place_of
from matseek.verdict import confidence_text, has_good_match, is_good

_MAX_MATCHES, _COLUMNS = 10, 5
_SMALLEST_TYPE = 12
_MARGIN, _REGION, _SPHERE, _CELL_WIDTH, _CELL_HEIGHT = 16, 196, 128, 176, 232
_OVERVIEW = (_REGION + _COLUMNS * _CELL_WIDTH) // 2  # two of them are as wide as a full card
_PART_COLOURS = (
    *("#4fa3ff", "#ff9f40", "#52d273", "#ff6bb5", "#ffe14d", "#a98bff"),
    *("#3fe0e0", "#ff5c5c", "#b8e356", "#f0f0f0", "#c98f6b", "#7fa8a0"),
)
_PAGE, _CARD, _WELL = (24, 25, 28), (44, 46, 51), (32, 33, 37)
_TEXT, _FAINT, _GOOD, _WEAK = (238, 238, 240), (165, 168, 176), (104, 200, 140), (236, 180, 84)
# Pillow's own font has little beyond ASCII. These come with macOS, Windows and Linux.
_WIDE_FONTS = ("Arial Unicode.ttf", "msyh.ttc", "NotoSansCJK-Regular.ttc", "DejaVuSans.ttf")


def search_card(
    title: str,
    subject: Region | Image.Image | None,
    matches: Sequence[Match],
    thumbnail: Callable[[str], Image.Image],
    part: int | None,
) -> Image.Image:
    matches = matches[:_MAX_MATCHES]
    left = _REGION + 2 * _MARGIN
    rows = max(1, -(-len(matches) // _COLUMNS))
    size = (left + min(len(matches), _COLUMNS) * _CELL_WIDTH + _MARGIN, rows * _CELL_HEIGHT + 2 * _MARGIN)
    card = _blank_card(size)
    centre = _MARGIN + _REGION // 2
    if subject is not None:
        card.paste(_subject_picture(subject), (_MARGIN, _MARGIN))
    if matches and matches[0].tint:
        _draw_tint(card, (_MARGIN + _REGION - 4, _MARGIN + _REGION - 4), matches[0].tint)
    if part:
        frame = (_MARGIN - 3, _MARGIN - 3, _MARGIN + _REGION + 2, _MARGIN + _REGION + 2)
        ImageDraw.Draw(card).rectangle(frame, outline=_part_colour(part), width=3)
        _draw_number(card, (_MARGIN + 14, _MARGIN + 14), part)
    _write(card, title, (centre, centre if subject is None else _MARGIN + _REGION + 15), 14, _TEXT, _REGION)
    if not has_good_match(matches):
        _write(card, "no good match", (centre, _MARGIN + _REGION + 31), 13, _WEAK, _REGION)
    for place, match in enumerate(matches):
        row, column = divmod(place, _COLUMNS)
        corner = (left + column * _CELL_WIDTH, _MARGIN + row * _CELL_HEIGHT)
        _draw_match(card, corner, match, thumbnail(match.name))
    return card


def overview_card(title: str, photo: Image.Image, masks: Sequence[np.ndarray]) -> Image.Image:
    plain = ImageOps.contain(photo, (_OVERVIEW, _OVERVIEW), Image.Resampling.LANCZOS)
    tinted = plain.convert("L").convert("RGB")
    for part, mask in enumerate(masks, 1):
        opacity = Image.fromarray(mask * np.uint8(150)).resize(plain.size, Image.Resampling.BILINEAR)
        tinted.paste(_part_colour(part), mask=opacity)
    card = _blank_card((2 * _OVERVIEW + 3 * _MARGIN, plain.height + 3 * _MARGIN))
    card.paste(plain, (_MARGIN + _OVERVIEW - plain.width, _MARGIN))
    card.paste(tinted, (2 * _MARGIN + _OVERVIEW, _MARGIN))
    for part, mask in enumerate(masks, 1):
        x, y = place_of(mask, plain.size).point
        _draw_number(card, (2 * _MARGIN + _OVERVIEW + x, _MARGIN + y), part)
    _write(card, title, (card.width // 2, card.height - _MARGIN), 14, _TEXT, card.width - 2 * _MARGIN)
    return card


def stacked(cards: Sequence[Image.Image]) -> Image.Image:
    width = max(card.width for card in cards) + 2 * _MARGIN
    page = Image.new("RGB", (width, sum(card.height + _MARGIN for card in cards) + _MARGIN), _PAGE)
    top = _MARGIN
    for card in cards:
        page.paste(card, (_MARGIN, top))
        top += card.height + _MARGIN
    return page


def _blank_card(size: tuple[int, int]) -> Image.Image:
    card = Image.new("RGB", size, _PAGE)
    ImageDraw.Draw(card).rounded_rectangle((0, 0, card.width - 1, card.height - 1), 12, _CARD)
    return card


def _part_colour(part: int) -> str:
    return _PART_COLOURS[(part - 1) % len(_PART_COLOURS)]


def _draw_number(card: Image.Image, centre: tuple[int, int], part: int) -> None:
    ImageDraw.Draw(card).circle(centre, 12, _part_colour(part), _PAGE, 2)
    _write(card, str(part), centre, 14, _PAGE, 24)


def _draw_tint(card: Image.Image, corner: tuple[int, int], tint: str) -> None:
    """A swatch and what to type for it, up and to the left of `corner`."""
    (right, bottom), draw = corner, ImageDraw.Draw(card)
    draw.rounded_rectangle((right - 104, bottom - 24, right, bottom), 5, _PAGE)
    draw.rounded_rectangle((right - 101, bottom - 21, right - 79, bottom - 3), 3, tint, _FAINT)
    _write(card, f"tint {tint[1:]}", (right - 39, bottom - 12), 12, _TEXT, 76)


def region_picture(region: Region) -> Image.Image:
    """RGBA, with what the mask leaves out faded."""
    return Image.fromarray(np.dstack([region.pixels, np.where(region.mask, np.uint8(255), np.uint8(24))]))


def _subject_picture(subject: Region | Image.Image) -> Image.Image:
    """A region or an RGBA picture on a dark square."""
    picture = region_picture(subject) if isinstance(subject, Region) else subject
    scale = _REGION / max(picture.size)
    size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    picture = picture.resize(size, Image.Resampling.LANCZOS)
    square = Image.new("RGB", (_REGION, _REGION), _WELL)
    square.paste(picture, ((_REGION - picture.width) // 2, (_REGION - picture.height) // 2), picture)
    return square


def _draw_match(card: Image.Image, corner: tuple[int, int], match: Match, thumbnail: Image.Image) -> None:
    centre, top, width = corner[0] + _CELL_WIDTH // 2, corner[1] + 8, _CELL_WIDTH - 12
    sphere = ImageOps.contain(thumbnail.convert("RGBA"), (_SPHERE, _SPHERE), Image.Resampling.LANCZOS)
    card.paste(sphere, (centre - sphere.width // 2, top), sphere)
    top += _SPHERE
    _write(card, match.name, (centre, top + 18), 15, _TEXT, width)
    origin = "offline" if match.offline else match.source
    _write(card, f"{match.material_class}, {origin}", (centre, top + 38), 12, _FAINT, width)
    draw, start = ImageDraw.Draw(card), centre - _SPHERE // 2
    draw.rounded_rectangle((start, top + 54, start + _SPHERE, top + 58), 2, _PAGE)
    colour = _GOOD if is_good(match.confidence) else _WEAK
    draw.rounded_rectangle((start, top + 54, start + round(_SPHERE * match.confidence), top + 58), 2, colour)
    figures = f"score {match.score:.3f}, {confidence_text(match.confidence)} sure"
    _write(card, figures, (centre, top + 73), 12, _FAINT, width)


def _write(
    card: Image.Image, text: str, centre: tuple[int, int], size: int, colour: tuple[int, int, int], width: int
) -> None:
    """One centred line. A long one shrinks, then loses its middle: names often differ only at the end."""
    text = "".join(letter if letter.isprintable() else "?" for letter in text)
    while (font := _font(size, text.isascii())).getlength(text) > width and size > _SMALLEST_TYPE:
        size -= 1
    shown, kept = text, len(text) // 2
    while font.getlength(shown) > width and kept > 1:
        kept -= 1
        shown = f"{text[:kept]}...{text[-kept:]}"
    ImageDraw.Draw(card).text(centre, shown, colour, font, anchor="mm")


@cache
def _font(size: int, ascii_only: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in () if ascii_only else _WIDE_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size - 1)
    return ImageFont.load_default(size)
