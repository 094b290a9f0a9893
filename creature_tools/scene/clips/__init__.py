"""Actions: read into arrays, evaluated, written, remembered and played."""
