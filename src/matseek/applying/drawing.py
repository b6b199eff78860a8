"""Pictures of a model and of its parts, in the light that the library's materials are seen in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from matseek import srgb
from matseek.applying.looks import Look
from matseek.applying.mapping import uv_directions
from matseek.applying.parts import Part, Piece, area_vectors
from matseek.applying.raster import rasterise
from matseek.photos.region import Region, crop_to_mask
from matseek.rendering.geometry import assemble, unit
from matseek.rendering.render import render
from matseek.rendering.studio import studio_light

_SIDE, _CLOSE_UP_SIDE, _TRIAL_SIDE = 640, 320, 32
_FINENESS = 1.5  # pictures are drawn this much larger, and shrunk
_CLOSE_UP_TRIALS = 6
_FRONT_RIGHT_ABOVE = np.array([0.55, 0.42, 1.0])
_BACKDROP, _TEXT = (214, 215, 219), (50, 52, 58)

LookOf = Callable[[Part], Look]


@dataclass(frozen=True, eq=False)
class View:
    """A square, parallel view."""

    axes: np.ndarray  # rows: rightward, away from the eye, upward, which are the renderer's X, Y and Z
    centre: np.ndarray  # along those
    width: float

    def project(self, corners: np.ndarray, side: int) -> np.ndarray:
        """To the rasteriser's column, row and nearness."""
        screen = np.array([(side, 0, 0), (0, 0, -1), (0, -side, 0)]) / self.width
        shift = (side / 2, side / 2, 0) - self.centre @ screen
        return (corners.reshape(-1, 3) @ (self.axes.T @ screen) + shift).reshape(corners.shape)


def overview(parts: Sequence[Part]) -> View:
    axes = _axes(_FRONT_RIGHT_ABOVE)
    points = (
        np.concatenate([piece.corners(matrix).reshape(-1, 3) for _, piece, matrix in _shown(parts)]) @ axes.T
    )
    low, high = points.min(axis=0), points.max(axis=0)
    return View(axes, (low + high) / 2, 1.15 * float((high - low)[::2].max()))


def draw_model(parts: Sequence[Part], look_of: LookOf, view: View) -> Image.Image:
    side = round(_SIDE * _FINENESS)
    canvas = np.broadcast_to(srgb.from_bytes(np.array(_BACKDROP)), (side, side, 3)).copy()
    behind = np.full((side, side), -np.inf)
    clear = [look_of(part).is_see_through for part in parts]
    for see_through in (False, True):
        if layer := [part for part, each in zip(parts, clear, strict=True) if each == see_through]:
            radiance, opacity, nearness = _draw(layer, look_of, view, side)
            canvas += (radiance - canvas) * (opacity * (nearness > behind))[..., None]
            behind = nearness
    return Image.fromarray(srgb.to_bytes(canvas)).resize((_SIDE, _SIDE), Image.Resampling.LANCZOS)


def side_by_side(before: Image.Image, after: Image.Image) -> Image.Image:
    page = Image.new("RGB", (2 * _SIDE, _SIDE))
    for left, title, picture in ((0, "Before", before), (_SIDE, "After", after)):
        page.paste(picture, (left, 0))
        ImageDraw.Draw(page).text((left + 16, 12), title, _TEXT, ImageFont.load_default(20))
    return page


def close_up(part: Part, look: Look) -> Region:
    """A part by itself, from whichever of a few places shows most of it. Four thin legs are one leg."""
    piece = max(part.pieces, key=lambda piece: piece.areas.sum())
    corners, width = piece.corners(), 0.5 * float(np.sqrt(piece.areas.sum()))
    views = []
    for face in np.random.default_rng(0).choice(
        len(corners), _CLOSE_UP_TRIALS, p=piece.areas / piece.areas.sum()
    ):
        axes = _axes(unit(piece.area_vectors[face]) + 0.3 * _FRONT_RIGHT_ABOVE)
        views.append(View(axes, axes @ corners[face].mean(axis=0), width))
    view = max(
        views, key=lambda view: (rasterise(view.project(corners, _TRIAL_SIDE), _TRIAL_SIDE)[0] >= 0).sum()
    )
    radiance, opacity, _ = _draw([part], lambda _: look, view, _CLOSE_UP_SIDE)
    return crop_to_mask(srgb.to_bytes(radiance), opacity > 0 if opacity.any() else None)


def _axes(towards_eye: np.ndarray) -> np.ndarray:
    away = -unit(towards_eye)
    right = unit(np.cross(away, (0, 1, 0) if abs(away[1]) < 0.99 else (0, 0, -1)))
    return np.array([right, away, np.cross(right, away)])


def _shown(parts: Sequence[Part]) -> Iterator[tuple[Part, Piece, np.ndarray]]:
    return ((part, piece, matrix) for part in parts for piece in part.pieces for matrix in piece.placements)


def _draw(parts: Sequence[Part], look_of: LookOf, view: View, side: int) -> tuple[np.ndarray, ...]:
    """Radiance, opacity and nearness of the foremost surface."""
    shown = list(_shown(parts))
    corners = [piece.corners(matrix) for _, piece, matrix in shown]
    triangles, weights, nearness = rasterise(view.project(np.concatenate(corners), side), side)
    starts = np.cumsum([0, *map(len, corners)])
    pixels = np.argsort(triangles, axis=None)
    bounds = np.searchsorted(triangles.ravel()[pixels], starts)
    radiance, opacity = np.zeros((side * side, 3), np.float32), np.zeros(side * side, np.float32)
    for number, (part, piece, matrix) in enumerate(shown):
        if len(seen := pixels[bounds[number] : bounds[number + 1]]):
            look, faces = look_of(part), triangles.ravel()[seen] - starts[number]
            radiance[seen], solid = _shade(
                piece, matrix, faces, weights.reshape(-1, 3)[seen], look, view, side
            )
            opacity[seen] = solid * look.opacity
    return radiance.reshape(side, side, 3), opacity.reshape(side, side), nearness


def _shade(
    piece: Piece,
    matrix: np.ndarray,
    faces: np.ndarray,
    weights: np.ndarray,
    look: Look,
    view: View,
    side: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The radiance at points on a piece's faces, and which of them are not cut out."""
    seen, faces = np.unique(faces, return_inverse=True)
    vertices = piece.faces[seen]
    corners, uv = (piece.positions @ matrix[:3, :3].T @ view.axes.T)[vertices], look.uv(piece)[vertices]
    along_u, along_v = uv_directions(corners, uv)
    normal = flat = unit(area_vectors(corners))[faces]
    if piece.normals is not None:
        smooth = piece.normals @ np.linalg.pinv(matrix[:3, :3]) @ view.axes.T
        normal = unit(np.einsum("pk,pkc->pc", weights, smooth[vertices[faces]]))
    # Both sides are drawn, so the normal is turned to the side that is seen.
    normal = normal * np.copysign(1, np.vecdot(normal, flat) * -flat[:, 1])[:, None]
    metres = np.sqrt(np.linalg.norm(np.cross(along_u, along_v), axis=1))[faces]
    shape = assemble(
        np.ones((1, len(faces)), bool),
        uv=np.einsum("pk,pkc->pc", weights, uv[faces]),
        normal=normal,
        tangent=np.where(metres[:, None] > 0, along_u[faces], (1, 0, 0)),
        view=np.array([0.0, -1, 0]),
        footprint=view.width / side / np.where(metres > 0, metres, np.inf),
    )
    drawn = render(look.texture, shape, studio_light())
    return drawn.radiance[0], drawn.mask[0]
