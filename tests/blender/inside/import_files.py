"""import_files.py FOLDER FILE...: import each file by itself, and photograph it."""

import sys
from pathlib import Path

import bpy
from stage import photograph

for file in sys.argv[2:]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    (bpy.ops.wm.usd_import if file.endswith(".usda") else bpy.ops.import_scene.gltf)(filepath=file)
    photograph(Path(file).name)
