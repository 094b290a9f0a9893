"""Runs a job from file to file: checks every path, opens the input, works, and saves."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .. import storage
from ..errors import CreatureError
from ..scene import files, lookup, renames
from .job import Job, Report, finish
from .settings import settings_of


def run_on_file(
    job: Job,
    settings: Any,
    file: str,
    armature: str = "",
    out: str = "",
    progress: Callable[[float], None] | None = None,
) -> Report:
    """Replaces whatever is open in Blender. `out` is needed if the job changes the scene."""
    inputs = [file, *_paths(settings, "file_in")]
    outputs = _paths(settings, "file_out")
    if job.changes_scene:
        files.check_blend_output(out)
        outputs.insert(0, out)
    _check_paths(inputs, outputs)
    files.open_file(file, _first_action(settings))
    for path in outputs:
        files.check_not_in_use(path)
    try:
        rig = lookup.find_rig(armature, any_will_do=getattr(settings, "every_armature", False))
    except CreatureError as error:
        raise CreatureError(f"'{file}': {error}") from None
    renames.follow_renames(rig)
    with files.working_on(inputs):
        report = finish(job.steps(rig, settings), progress)
    if job.changes_scene:
        files.save_blend(out)
    return report


def _paths(settings: Any, kind: str) -> list[str]:
    paths = (getattr(settings, each.name) for each in settings_of(type(settings)) if each.kind == kind)
    return [path for path in paths if path]


def _first_action(settings: Any) -> str:
    asked = getattr(settings, "action", "")
    return asked if isinstance(asked, str) else next(iter(asked), "")


def _check_paths(inputs: Sequence[str], outputs: Sequence[str]) -> None:
    for path in inputs:
        storage.check_readable(path)
    for index, path in enumerate(outputs):
        if any(storage.same_file(path, each) for each in inputs):
            raise CreatureError(f"Cannot write '{path}': it is an input, which is never changed. Choose another path.")
        if any(storage.same_file(path, each) for each in outputs[:index]):
            raise CreatureError(f"Two results would be written to '{path}'. Give each its own path.")
        storage.check_writable(path)
