"""Motion as arrays: numpy only, and nothing of Blender."""
