"""The layers for weapons: `aim`, `recoil` and `flinch`. Each module has `Settings`, `run` and `JOB`."""
