"""Reads and checks the files of a wardrobe. See docs/wardrobe-format.md."""
