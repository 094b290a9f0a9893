"""The tools that walk: `locomotion`, `follow` and `step`. Each module has `Settings`, `run` and `JOB`."""
