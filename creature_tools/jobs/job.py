"""What every tool has in common, so that the command line and the panel can run any of them."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

if TYPE_CHECKING:
    import bpy

T = TypeVar("T")

# Work that yields the share done, from 0 to 1, and returns its result. It changes nothing
# before its last yield, so closing it early is how a user cancels.
Steps = Generator[float, None, T]


class Report(Protocol):
    def as_json(self) -> dict[str, Any]:
        """What `--json` prints. Its keys are public."""
        ...

    def as_text(self) -> str:
        """A short table for a terminal."""
        ...


class Job(NamedTuple):
    name: str  # the command: `creature <name>`
    summary: str
    settings: type
    steps: Callable[[bpy.types.Object, Any], Steps[Report]]  # takes the armature and the settings
    changes_scene: bool  # if so, the command takes --out
    required: tuple[str, ...] = ()  # settings whose flags must be given


class FileJob(NamedTuple):
    """A tool that takes paths in place of an armature, and checks and writes its own files.

    If its report has a true `failed`, the command prints it and exits with 1.
    """

    name: str
    summary: str
    settings: type
    steps: Callable[[Any, Any], Steps[Report]]  # takes the path, or with `many` a list of them, and the settings
    takes: tuple[str, str]  # what usage calls the path, and its help
    many: bool = False
    needs_blender: bool = False  # if not, its module imports without bpy
    required: tuple[str, ...] = ()  # settings whose flags must be given


def finish(steps: Steps[T], progress: Callable[[float], None] | None = None) -> T:
    while True:
        try:
            done = next(steps)
        except StopIteration as stop:
            return stop.value
        if progress:
            progress(done)


def share(steps: Steps[T], start: float, size: float) -> Steps[T]:
    """`steps` as one part of larger work."""
    try:
        while True:
            yield start + size * next(steps)
    except StopIteration as stop:
        return stop.value
    finally:
        steps.close()
