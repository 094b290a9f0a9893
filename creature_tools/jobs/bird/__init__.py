"""The tools for a bird: `perch`, `fly`, `feathers`, `wounds` and `calls`. Each has `Settings`, `run` and `JOB`."""
