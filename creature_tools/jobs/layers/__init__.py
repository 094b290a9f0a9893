"""The tools that make additive layers: `neck`, `look_at`, `stabilise`, `additive` and `merge`.

Each module has `Settings`, `run` and `JOB`. Only `settings` loads without numpy.
"""
