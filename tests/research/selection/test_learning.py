import numpy as np
import torch
import trimesh

from matseek.encoder.runtime import open_session
from matseek.research.scenes.layout import BACKDROP, random_room, trace_layout
from matseek.research.selection.examples import Examples
from matseek.research.selection.fitting import VALIDATION, export_network, fit


def test_a_room_has_several_materials_and_follows_its_seed(tmp_path):
    trimesh.creation.icosphere().export(tmp_path / "ball.obj")

    def traced(seed):
        random = np.random.default_rng(seed)
        return trace_layout(random, random_room(random, [tmp_path / "ball.obj"]), 64)

    room = traced(0)
    assert np.array_equal(room.slots, traced(0).slots)
    assert not np.array_equal(room.slots, traced(1).slots)
    assert np.array_equal(room.slots != BACKDROP, room.shape.mask)
    assert len(np.unique(room.slots[room.shape.mask])) >= 3
    assert room.sunlit[room.shape.mask].min() == 0 < room.sunlit.max()


def test_the_network_learns_and_its_graph_agrees_at_another_size(tmp_path):
    random, count = np.random.default_rng(0), VALIDATION + 80
    patches = random.integers(0, 2, (count, 3, 3))
    stuffs = random.normal(size=(count, 2, 10))
    components = stuffs[np.arange(count)[:, None, None], patches].astype(np.float16)
    slots = patches.repeat(14, axis=1).repeat(14, axis=2)
    mean, axes = np.zeros((5, 384), np.float32), random.normal(0, 0.05, (5, 384, 2)).astype(np.float32)
    lines = []
    network = fit(
        Examples(mean, axes, components, np.zeros((count, 42, 42, 3), np.uint8), slots), 3, 0, lines.append
    )
    assert float(lines[-1].split()[-1]) > 0.8

    (tmp_path / "cells.onnx").write_bytes(export_network(network))
    tokens, colours = torch.randn(1, 6, 2, 5, 384), torch.randn(1, 12, 4, 9)
    inputs = {"tokens": tokens.numpy(), "colours": colours.numpy()}
    (cells,) = open_session(tmp_path / "cells.onnx", 1).run(None, inputs)
    assert np.allclose(cells, network(tokens, colours).detach(), atol=1e-4)
