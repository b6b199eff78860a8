"""Procedural cloth, leather, plastic, rubber and bare metal, of which texture libraries hold few."""

import colorsys
from collections.abc import Callable

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from matseek import srgb
from matseek.materials.material import Material
from matseek.rendering.geometry import unit
from matseek.research.scenes.noise import log_uniform

_SIDE = 256
_Y, _X = np.mgrid[:_SIDE, :_SIDE].astype(np.float32) / _SIDE
# Linear colours of steel, aluminium, gold, brass, copper and bronze.
_METALS = np.array(
    [
        (0.56, 0.57, 0.58),
        (0.9, 0.91, 0.92),
        (1, 0.77, 0.34),
        (0.8, 0.65, 0.3),
        (0.95, 0.6, 0.48),
        (0.5, 0.33, 0.17),
    ]
)

Random = np.random.Generator


def _cloth(random: Random) -> Material:
    threads = 4 * round(log_uniform(random, 3, 20))
    style = random.choice(["weave", "knit", "felt", "cord"], p=[0.5, 0.3, 0.12, 0.08])
    wobble = 0.12 * _noise(random, 6)
    x, y = _X * threads + wobble, _Y * threads + wobble.T
    color = _dye(random, threads)
    if style == "weave":
        repeat, step = ((2, 1), (4, 1), (4, 2))[random.integers(3)]
        warp_on_top = (np.floor(x) + step * np.floor(y)) % repeat < repeat / 2
        across, along = np.where(warp_on_top, x, y), np.where(warp_on_top, y, x)
        height = np.abs(np.sin(np.pi * across)) * (0.6 + 0.4 * np.abs(np.sin(np.pi * along)))
        slubs = np.where(warp_on_top, _noise(random, (14, 0.6)), _noise(random, (0.6, 14)))
        color = color * np.exp(slubs * random.uniform(0.03, 0.25))[..., None]
        if random.random() < 0.4:
            weft = color.swapaxes(0, 1) if random.random() < 0.5 else _paint(random)
            color = np.where(warp_on_top[..., None], color, weft)
    elif style == "knit":
        from_middle = np.abs(x / 2 % 1 - 0.5) * 2
        loops = np.abs(np.sin(np.pi * (y * 0.75 + from_middle * random.uniform(0.7, 1.4))))
        height = np.sqrt(np.sin(np.pi * from_middle).clip(0)) * (0.35 + 0.65 * loops)
    elif style == "cord":
        height = np.abs(np.sin(np.pi * x / 2)) ** 0.6
    else:
        height = 0.6 + 0.15 * _noise(random, log_uniform(random, 0.5, 2))
    fibres = np.exp(_noise(random, 0.5) * random.uniform(0.04, 0.25))
    color = color * (fibres * (1 - random.uniform(0.25, 0.8) * (1 - height)))[..., None]
    roughness = random.uniform(0.35, 0.5) if random.random() < 0.1 else random.uniform(0.7, 1)
    return _material(color, height, random.uniform(0.1, 0.5), roughness)


def _dye(random: Random, threads: int) -> np.ndarray:
    """Plain, striped, checked or printed."""
    palette = np.array([_paint(random) for _ in range(random.integers(2, 6))])
    style = random.choice(["plain", "stripes", "check", "print", "motif"], p=[0.45, 0.13, 0.14, 0.16, 0.12])
    if style == "plain":
        return np.broadcast_to(palette[0], (_SIDE, _SIDE, 3))
    if style in ("stripes", "check"):
        bands = palette[random.integers(len(palette), size=8).repeat(random.integers(1, 4, 8))]
        stripes = bands[(_X * random.integers(1, 4) * len(bands)).astype(int) % len(bands)]
        return stripes if style == "stripes" else (stripes + stripes.swapaxes(0, 1)) / 2
    field = _noise(random, log_uniform(random, 3, 12))
    if style == "motif":
        steps = (np.abs(_X[0] * random.integers(2, 6) % 1 - 0.5) * threads).astype(int) * 3 % _SIDE
        field = field[steps[:, None], steps]
    return palette[np.digitize(field, np.sort(random.normal(0.2, 0.8, len(palette) - 1)))]


def _leather(random: Random) -> Material:
    grain = np.tanh(_cells(random, round(log_uniform(random, 150, 5000))) * random.uniform(2, 6))
    creases = np.exp(-np.abs(_noise(random, (random.uniform(3, 9), random.uniform(9, 30)))) * 9)
    height = grain * random.uniform(0.2, 1) - creases * random.uniform(0, 0.8)
    tanned = _hsv(random.uniform(0.01, 0.1), random.uniform(0.35, 0.8), random.uniform(0.15, 0.75))
    base = (tanned, _hsv(0.6, 0.1, random.uniform(0.1, 0.22)), _paint(random))[
        random.choice(3, p=[0.6, 0.2, 0.2])
    ]
    wear = _noise(random, 18) * random.uniform(0, 0.2) + height * random.uniform(0.05, 0.4)
    color = base * np.exp(wear)[..., None]
    if random.random() < 0.5:
        from_seam = np.abs((_Y if random.random() < 0.5 else _X) - 0.5) * _SIDE
        stitches = (np.abs(from_seam - 6) < 1.1) & ((_X + _Y) * 32 % 1 < 0.7)
        groove = np.exp(-from_seam / 2)
        height = height - 3 * groove + stitches
        thread = base * 2 + random.uniform(0, 0.4)
        color = np.where(stitches[..., None], thread, color * (1 - 0.7 * groove[..., None]))
    return _material(color, height, random.uniform(0.04, 0.25), random.uniform(0.28, 0.6))


def _plastic(random: Random) -> Material:
    color = np.broadcast_to(_paint(random, vivid=True), (_SIDE, _SIDE, 3))
    return _material(color, _moulding(random), log_uniform(random, 0.005, 0.12), random.uniform(0.08, 0.45))


def _rubber(random: Random) -> Material:
    color = _hsv(0.6, 0.05, random.uniform(0.1, 0.28)) * np.exp(0.08 * _noise(random, 9))[..., None]
    return _material(color, _moulding(random), random.uniform(0.05, 0.3), random.uniform(0.55, 0.85))


def _metal(random: Random) -> Material:
    base = _METALS[random.choice(len(_METALS), p=[0.4, 0.2, 0.1, 0.12, 0.09, 0.09])] * random.uniform(0.6, 1)
    brushed, hammered = _noise(random, (0.5, 40)), _cells(random, round(log_uniform(random, 60, 600))) ** 0.5
    height = (brushed, hammered, _moulding(random), _noise(random, 16))[random.integers(4)]
    tarnish = np.clip(_noise(random, 10) + 0.5 * _noise(random, 1.5), 0, 2) * random.uniform(0, 0.6) ** 2
    color = base * np.exp(brushed * random.uniform(0, 0.05) - 2 * tarnish)[..., None]
    roughness = log_uniform(random, 0.08, 0.45) + 0.4 * tarnish
    return _material(color, height, log_uniform(random, 0.01, 0.15), roughness, metalness=1)


def _moulding(random: Random) -> np.ndarray:
    """A matt finish, ribs or studs."""
    ribs, rungs = (np.sin(2 * np.pi * random.integers(4, 24) * axis) for axis in (_X, _Y))
    choices = (
        _noise(random, 0.8),
        np.tanh(3 * ribs),
        np.tanh(4 * (ribs + ribs.T - 0.8)),
        np.tanh(4 * ribs * rungs),
    )
    return choices[random.choice(4, p=[0.65, 0.15, 0.12, 0.08])]


INVENTORS: dict[str, Callable[[Random], Material]] = {
    "fabric": _cloth,
    "leather": _leather,
    "plastic": _plastic,
    "rubber": _rubber,
    "metal": _metal,
}


def random_class(random: Random) -> str:
    return str(random.choice(list(INVENTORS), p=[0.38, 0.22, 0.15, 0.03, 0.22]))


def _material(
    color: np.ndarray, height: np.ndarray, slope: float, roughness: float | np.ndarray, metalness: float = 0
) -> Material:
    down, right = (np.roll(height, -1, axis) - np.roll(height, 1, axis) for axis in (0, 1))
    steepness = slope / (np.hypot(down, right).mean() + 1e-6)
    normal = unit(np.dstack([-right * steepness, down * steepness, np.ones_like(height)]))
    maps = (np.clip(color, 0, 0.95), normal, np.atleast_2d(roughness), np.atleast_2d(metalness))
    return Material(*(values.astype(np.float32) for values in maps))


def _noise(random: Random, blur: float | tuple[float, float]) -> np.ndarray:
    """A tiling field of unit deviation."""
    field = ndimage.gaussian_filter(random.standard_normal((_SIDE, _SIDE), np.float32), blur, mode="wrap")
    return (field - field.mean()) / field.std()


def _cells(random: Random, count: int) -> np.ndarray:
    """The distance to the nearest wall between tiling cells, in cell widths."""
    distances, _ = KDTree(random.random((count, 2)), boxsize=1).query(np.dstack([_X, _Y]), 2)
    return (distances[..., 1] - distances[..., 0]) * count**0.5


def _paint(random: Random, *, vivid: bool = False) -> np.ndarray:
    saturation = (
        random.uniform(0.4 if vivid else 0.1, 0.95) if random.random() < 0.72 else random.uniform(0, 0.15)
    )
    return _hsv(random.random(), saturation, random.uniform(0.15, 0.9) ** (0.5 if vivid else 1))


def _hsv(hue: float, saturation: float, value: float) -> np.ndarray:
    return srgb.to_linear(np.array(colorsys.hsv_to_rgb(hue, saturation, value)))
