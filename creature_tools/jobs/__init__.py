"""A file for each tool: its Settings, its run() and its Report."""
