"""From wanted moves to poses and keys: the leg solver, and what goes with what on a rig."""
