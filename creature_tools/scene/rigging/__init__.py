"""Builds a planned rig into an armature, takes it out again, and moves poses and clips between the two."""
