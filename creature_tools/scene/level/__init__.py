"""What lies around a creature: ground, paths, guides, and the lines that tools draw."""
