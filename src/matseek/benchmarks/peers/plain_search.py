"""The least that searches with transformers: plain_search.py PHOTO VECTORS.npy."""

import sys

import numpy as np
import torch
from PIL import Image
from transformers import Dinov2Model

if __name__ == "__main__":
    model = Dinov2Model.from_pretrained("facebook/dinov2-small")
    pixels = np.asarray(Image.open(sys.argv[1]).convert("RGB").resize((224, 224))) / 255
    pixels = (pixels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.inference_mode():
        vector = model(torch.tensor(pixels, dtype=torch.float32).permute(2, 0, 1)[None]).pooler_output[0]
    print(np.argsort(-(np.load(sys.argv[2]) @ vector.numpy()))[:5])
