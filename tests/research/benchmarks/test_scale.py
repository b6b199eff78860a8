import numpy as np
import pytest
from PIL import Image

from matseek import MatseekError
from matseek.encoder import Encoder
from matseek.encoder.features import FEATURES
from matseek.progress import silent
from matseek.research.benchmarks import scale
from matseek.research.benchmarks.scale_files import Files
from matseek.research.benchmarks.scale_vectors import grow


def test_the_sides_agree_on_vectors_grown_from_a_work_folder(tmp_path, monkeypatch):
    encoder, random = Encoder(), np.random.default_rng(0)
    with pytest.raises(MatseekError, match="not a work folder"):
        Files(tmp_path, tmp_path / "kept", encoder, silent)
    (tmp_path / "features-0").mkdir()
    for kind in ("material", "variant", "photo"):
        views = random.normal(size=(40, 2, FEATURES)).astype(np.float16)
        np.savez(tmp_path / f"features-0/{kind}-00-0000.npz", sources=range(40), views=views, queries=views)
    files = Files(tmp_path, tmp_path / "kept", encoder, silent)

    vectors = np.load(files.vectors(300))
    assert np.array_equal(vectors[:120], files.seeds.vectors.astype(np.float16))
    assert np.array_equal(vectors[:200], grow(files.seeds, 200))
    assert len(np.unique(vectors, axis=0)) == 300

    monkeypatch.setattr(scale, "_BREADTHS", (16, 300))
    points = list(scale.warm_search(files, encoder.fingerprint, 300))
    assert len(points) == 8
    assert min(point.recall for point in points) > 0.9
    scale.plot(points, tmp_path / "scale.png")
    assert Image.open(tmp_path / "scale.png").width > 500
