import numpy as np
import OpenImageIO
import pytest
from PIL import Image

from matseek.export.pictures import encode_png


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 9, 2), (7, 1, 3), (33, 20, 4), (700, 801, 4)])
def test_a_png_holds_every_value_and_its_checksums(tmp_path, kind, shape):
    pixels = np.random.default_rng(0).integers(0, np.iinfo(kind).max, shape, kind, endpoint=True)
    pixels[len(pixels) // 2 :, 3:] = 7
    (path := tmp_path / "map.png").write_bytes(encode_png(pixels[:, ::-1]).data)
    with Image.open(path) as image:
        image.verify()
    settings = OpenImageIO.ImageSpec()
    settings.attribute("oiio:UnassociatedAlpha", 1)
    file = OpenImageIO.ImageInput.open(str(path), settings)
    read = file.read_image(np.dtype(kind).name)
    file.close()
    np.testing.assert_array_equal(read, pixels[:, ::-1])
