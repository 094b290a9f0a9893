"""The wardrobe's commands. They import Blender inside their functions, since several run without it."""
