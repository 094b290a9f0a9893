"""Builds solved characters out of Blender's data, and keeps them up to date."""
