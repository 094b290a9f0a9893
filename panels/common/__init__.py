"""What every tool's panel is built from."""
