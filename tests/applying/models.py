"""Small glTF models, written without the code under test."""

import base64
import io
import json

import numpy as np
import trimesh

_TYPES = {"float32": 5126, "uint32": 5125, "uint16": 5123, "uint8": 5121}
QUAD = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], np.float32)
QUAD_UV = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], np.float32)


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


class Model(dict):
    def __init__(self):
        super().__init__(asset={"version": "2.0", "copyright": "Its maker"}, scene=0, scenes=[{"nodes": []}])

    def add(self, kind, **fields):
        self.setdefault(kind, []).append(fields)
        return len(self[kind]) - 1

    def accessor(self, values, **fields):
        buffer = self.add("buffers", uri=data_uri(values.tobytes()), byteLength=values.nbytes)
        return self.add(
            "accessors",
            bufferView=self.add("bufferViews", buffer=buffer, byteLength=values.nbytes),
            componentType=_TYPES[values.dtype.name],
            count=len(values),
            type="SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}",
            min=np.atleast_1d(values.min(axis=0)).tolist(),
            max=np.atleast_1d(values.max(axis=0)).tolist(),
            **fields,
        )

    def painted(self, picture, **fields):
        picture.save(encoded := io.BytesIO(), "PNG")
        uri = data_uri(encoded.getvalue()).replace("application/octet-stream", "image/png")
        texture = {"index": self.add("textures", source=self.add("images", uri=uri))}
        return self.add(
            "materials", pbrMetallicRoughness={"baseColorTexture": texture, "metallicFactor": 0}, **fields
        )

    def place(self, name, primitive, material=None, **node):
        primitive |= {} if material is None else {"material": material}
        mesh = self.add("meshes", primitives=[primitive], name=f"{name} mesh")
        self["scenes"][0]["nodes"].append(self.add("nodes", name=name, mesh=mesh, **node))
        return primitive

    def quad(self, name, material=None, uv=QUAD_UV, **node):
        attributes = {"POSITION": self.accessor(QUAD), "TEXCOORD_0": self.accessor(uv)}
        indices = self.accessor(np.array([0, 1, 2, 0, 2, 3], np.uint16))
        return self.place(name, {"attributes": attributes, "indices": indices}, material, **node)

    def cube(self, name, material=None, **node):
        """Eight vertices and no UVs."""
        box = trimesh.creation.box()
        attributes = {"POSITION": self.accessor(box.vertices.astype(np.float32))}
        indices = self.accessor(box.faces.ravel().astype(np.uint32))
        return self.place(name, {"attributes": attributes, "indices": indices}, material, **node)

    def save(self, path):
        path.write_text(json.dumps(self))
        return path
