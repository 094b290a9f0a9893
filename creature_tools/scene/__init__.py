"""The one place that reads and writes Blender's data."""
