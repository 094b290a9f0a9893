"""What every tool's buttons are built from."""
