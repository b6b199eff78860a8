"""From materials, meshes, lights and photos to a model folder."""
