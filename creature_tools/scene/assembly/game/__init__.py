"""Turns characters into what an engine wants: plain meshes and materials, LODs, and a file."""
