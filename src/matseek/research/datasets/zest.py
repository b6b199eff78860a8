"""ZeST through diffusers: SDXL repaints a grey sphere, with the material from an IP-Adapter and the shape
from a depth ControlNet. It needs a GPU to be of use."""

import numpy as np
import torch
from diffusers import ControlNetModel, StableDiffusionXLControlNetInpaintPipeline
from PIL import Image, ImageOps

from matseek.materials.material import Material
from matseek.photos.region import Region
from matseek.published import loading
from matseek.rendering.geometry import screen_coordinates
from matseek.rendering.studio import sphere_view
from matseek.research.datasets.settings import RealSettings

_MARGIN = 0.15  # of the sphere's width, on each side
_CONTROL_STRENGTH = 0.9  # as in ZeST's demo


class ZestSpheres:
    def __init__(self, settings: RealSettings, device: str) -> None:
        self._settings = settings
        dtype = torch.float32 if device == "cpu" else torch.float16
        with loading(settings.controlnet):
            controlnet = ControlNetModel.from_pretrained(settings.controlnet, dtype=dtype)
        with loading(settings.diffusion):
            self._pipeline = StableDiffusionXLControlNetInpaintPipeline.from_pretrained(
                settings.diffusion, controlnet=controlnet, dtype=dtype, add_watermarker=False
            )
        with loading(settings.adapter):
            self._pipeline.load_ip_adapter(
                settings.adapter, "sdxl_models", "ip-adapter_sdxl_vit-h.safetensors", "models/image_encoder"
            )
        self._pipeline.to(device).set_progress_bar_config(disable=True)
        self._grey = sphere_view(Material(np.full((8, 8, 3), 0.4, np.float32)))

    def __call__(self, patch: np.ndarray, prompt: str) -> Region:
        """The sphere's depth is known exactly, so no model has to estimate it."""
        width, mask = len(self._grey.mask), self._grey.mask
        margin = round(_MARGIN * width)
        side = self._pipeline.unet.config.sample_size * self._pipeline.vae_scale_factor

        def framed(values: np.ndarray) -> Image.Image:
            return ImageOps.expand(Image.fromarray(values.astype(np.uint8)), margin).resize((side, side))

        right, up = screen_coordinates(width)
        nearness = mask * (96 + 159 * np.sqrt(np.maximum(1 - right**2 - up**2, 0)))
        painted = self._pipeline(
            prompt=f"a {prompt} sphere",
            ip_adapter_image=Image.fromarray(patch),
            image=framed(self._grey.pixels),
            mask_image=framed(255 * mask),
            control_image=framed(nearness).convert("RGB"),
            controlnet_conditioning_scale=_CONTROL_STRENGTH,
            num_inference_steps=self._settings.diffusion_steps,
            generator=torch.Generator().manual_seed(self._settings.seed),
        ).images[0]
        return Region(np.asarray(ImageOps.crop(painted.resize((width + 2 * margin,) * 2), margin)), mask)
