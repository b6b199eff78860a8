"""New materials from old ones and from photos, so that the head learns likeness and not a list."""

from dataclasses import fields, replace

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from matseek import srgb
from matseek.materials.material import Material
from matseek.rendering.geometry import unit
from matseek.rendering.texture import resize_map
from matseek.research.scenes.noise import log_uniform, smooth_noise

# These come in any colour; the rest keep near their natural ones.
_DYED = ("fabric", "leather", "plastic", "rubber", "ceramic", "paper")
_GLOSSY = ("plastic", "ceramic", "metal", "leather")


def vary(random: np.random.Generator, material: Material, material_class: str, other: Material) -> Material:
    """A different material of the same class, with some colours or stains from `other`."""
    material = _reframe(random, material)
    color = _recolor(random, material.color, other.color, dyed=material_class in _DYED)
    if random.random() < 0.15:
        field = smooth_noise(random, color.shape, 4) + 0.6 * smooth_noise(random, color.shape, 24)
        stain = np.clip((field - 0.6) * log_uniform(random, 0.5, 6), 0, 1)[..., None]
        color = color + (resize_map(other.color, *color.shape[:2]) - color) * stain
    material = replace(material, color=color, normal=material.normal if random.random() < 0.8 else None)
    if material_class == "metal" and material.metalness is None and random.random() < 0.6:
        material = replace(material, metalness=_constant(1), roughness=_constant(random.uniform(0.1, 0.55)))
    return add_finish(random, material, glossy=material_class in _GLOSSY)


def add_finish(random: np.random.Generator, material: Material, *, glossy: bool) -> Material:
    """Sometimes give plausible relief and roughness to a material that has none."""
    if material.normal is None and random.random() < 0.35:
        height = ndimage.gaussian_filter(np.sqrt(material.color @ srgb.LUMINANCE), 0.7, mode="wrap")
        down, right = np.gradient(height)
        steepness = log_uniform(random, 0.08, 0.4) / (np.hypot(down, right).mean() + 0.002)
        normal = unit(np.dstack([-right * steepness, down * steepness, np.ones_like(height)]))
        material = replace(material, normal=normal.astype(np.float32))
    if material.roughness is None and random.random() < 0.5:
        roughness = random.uniform(0.12, 0.6) if glossy else random.uniform(0.35, 1)
        material = replace(material, roughness=_constant(roughness))
    return material


def _reframe(random: np.random.Generator, material: Material) -> Material:
    """Shift and mirror the maps, and sometimes transpose them or show four tiles or a part of one."""
    zoom = random.choice([1, 2, 0.6], p=[0.6, 0.2, 0.2])
    shift, mirrored, transposed = random.random(2), random.random() < 0.5, random.random() < 0.3

    def reframed(role: str, values: np.ndarray) -> np.ndarray:
        size = np.array(values.shape[:2])
        for axis in (0, 1):
            steps = np.arange(max(1, round(size[axis] * zoom))) + int(shift[axis] * size[axis])
            values = values.take(steps, axis=axis, mode="wrap")
        if mirrored:
            values = values[:, ::-1] * (np.array([-1, 1, 1], np.float32) if role == "normal" else 1)
        if transposed:
            values = values.swapaxes(0, 1)
            values = (
                values[..., [1, 0, 2]] * np.array([-1, -1, 1], np.float32) if role == "normal" else values
            )
        return values

    maps = {field.name: getattr(material, field.name) for field in fields(material)}
    return Material(**{role: reframed(role, values) for role, values in maps.items() if values is not None})


def _recolor(random: np.random.Generator, color: np.ndarray, other: np.ndarray, *, dyed: bool) -> np.ndarray:
    logs = np.log(color + 0.01)
    mean = logs.mean(axis=(0, 1))
    if dyed and random.random() < 0.5:
        target = np.log(srgb.to_linear(random.uniform(0.1, 0.9, 3)) + 0.01)
    elif random.random() < 0.5:
        target = mean + (np.log(other + 0.01).mean(axis=(0, 1)) - mean) * random.uniform(0.5, 1)
    else:
        target = mean.mean() + (mean - mean.mean()) * log_uniform(random, 0.4, 1.8)
        target = target + random.normal(0, 0.5) + random.normal(0, 0.12, 3)
    hue_turn = Rotation.from_rotvec(np.full(3, random.normal(0, 1.5 if dyed else 0.3) / 3**0.5)).as_matrix()
    pattern = (logs - mean) @ (hue_turn * log_uniform(random, 0.65, 1.5)).astype(np.float32)
    return np.clip(np.exp(pattern + np.minimum(target, -0.2).astype(np.float32)) - 0.01, 0, 0.95)


def _constant(value: float) -> np.ndarray:
    return np.full((1, 1), value, np.float32)
