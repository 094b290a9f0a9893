"""What a clip does with its feet and its path: cycles, stances, slide and footprints."""
