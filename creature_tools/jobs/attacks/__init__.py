"""The tools for attacks: `chop`, `retime`, `readability` and `weak_spot`. Each has `Settings`, `run` and `JOB`."""
