"""The Blender extension's source, its builder, and the side of matseek that it talks to."""
