"""Wardrobes as data: their files, the solver, the generator and lint. Only the standard library."""
