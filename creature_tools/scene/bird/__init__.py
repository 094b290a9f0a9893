"""Blender's data for a bird: its feathers' attributes and nodes, its wounds' material, and its calls."""
