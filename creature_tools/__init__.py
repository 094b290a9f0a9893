"""Creature Tools: rigs and locomotion for game creatures, in Blender."""

__version__ = "0.1.0"
