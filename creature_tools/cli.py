"""The `creature` command: the same under pip, `python -m creature_tools` and `blender --command creature`."""

from __future__ import annotations

import contextlib
import json
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn

from . import __version__
from .errors import CreatureError, explain
from .exiting import exit_now
from .flags import Parser, WrongCall
from .jobs import registry
from .jobs.job import FileJob, Job, finish
from .jobs.settings import settings_of
from .silence import STDERR, STDOUT, debugging, silenced
from .storage import listed, plain, suggestion

DONE, FAILED, WRONG_CALL = 0, 1, 2

_CLIPS_HELP = "Files whose clips the rig gets first, each named after its file"
_JSON_HELP = "Print one JSON object instead of a table"


class Result(NamedTuple):
    text: str
    data: dict[str, Any]
    status: int = DONE


def program() -> NoReturn:
    """Runs this process as the command."""
    exit_now(main(sys.argv[1:]))


def main(arguments: Sequence[str]) -> int:
    """Runs one command, prints its result or its failure, and returns the exit status."""
    as_json = "--json" in arguments
    try:
        # What is pending is Blender's start-up banner, when the output goes to a pipe or a file.
        with silenced(STDOUT, pending_too=True):
            result = _run(list(arguments))
        _print(json.dumps(plain(result.data), indent=2) if as_json else result.text, sys.stdout)
        return result.status
    except (Exception, KeyboardInterrupt) as error:
        if debugging():
            traceback.print_exc()
        message = explain(error)
        _print(f"creature: {message}", sys.stderr)
        if as_json:
            _print(json.dumps({"error": message}, indent=2), sys.stdout)
        return WRONG_CALL if isinstance(error, WrongCall) else FAILED


def _print(text: str, stream: Any) -> None:
    # A bone's name may have letters that the terminal lacks, and `| head` closes the pipe early.
    encoding = getattr(stream, "encoding", None) or "utf-8"
    with contextlib.suppress(BrokenPipeError):
        print(text.encode(encoding, "backslashreplace").decode(encoding).rstrip("\n"), file=stream, flush=True)


def _run(arguments: list[str]) -> Result:
    commands = [*registry.NAMES, *registry.FILE_JOB_NAMES]
    command, *rest = [each for each in arguments if each != "--json"] or [""]
    if "--version" in arguments:
        return Result(f"creature {__version__}", {"version": __version__})
    if command in ("-h", "--help", "help"):
        return _as_help(_overview())
    if command not in commands:
        fault = f"There is no command '{command}'.{suggestion(command, commands)}" if command else "Give a command."
        raise WrongCall(f"{fault} Commands: {listed(commands)}. See 'creature --help'.")
    if command in registry.FILE_JOB_NAMES:
        return _file_job(registry.find_file_job(command), rest)
    _load_blender()
    return _job(registry.find_job(command), rest)


def _load_blender() -> None:
    try:
        with silenced(STDOUT, STDERR):
            import bpy  # noqa: F401
    except ImportError as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "bpy":
            fault = (
                "This needs Blender. Run 'pip install bpy' under the Python that its wheel asks for (3.11 for "
                f"bpy 4.2 and 4.5, 3.13 for 5.2; this is {sys.version_info.major}.{sys.version_info.minor})"
            )
        else:
            fault = f"Blender's module bpy does not load ({error}). Install what it misses"
        raise CreatureError(f"{fault}, or use the extension: 'blender --background --command creature'.") from error


def _overview() -> str:
    rows = ["usage: creature COMMAND [FILE] [flags]", "", "Rigs, locomotion and characters for games."]
    for group, jobs in registry.by_group().items():
        rows += ["", f"{group.value}:", *(f"  {job.name:<14} {job.summary}" for job in jobs)]
    rows += ["", "See 'creature COMMAND --help', and 'creature --version'."]
    try:
        _load_blender()
    except CreatureError as error:
        rows.append(str(error))
    return "\n".join(rows)


def _as_help(text: str) -> Result:
    return Result(text, {"help": text})


def _asks_for_help(arguments: list[str]) -> bool:
    return "--help" in arguments or "-h" in arguments


def _job(job: Job, arguments: list[str]) -> Result:
    from .jobs import on_file, presets

    parser = Parser(job.name, job.summary)
    parser.add_argument("file", metavar="FILE", help="A .blend, .glb, .gltf, .fbx or .bvh file. It is never changed")
    parser.add_argument("--armature", default="", metavar="NAME", help="Which one, if the file has several")
    parser.add_argument("--clips", action="extend", nargs="+", default=[], metavar="FILE", help=_CLIPS_HELP)
    parser.set_defaults(preset="")
    if job.changes_scene:
        _add_out(parser)
    if presets.preset_settings(job):
        names = ", ".join(presets.preset_names(job.name)).replace("%", "%%")
        parser.add_argument("--preset", metavar="NAME", help=f"A .json file, or one of: {names}. Flags win over it")
    _add_flags(parser, job)
    if _asks_for_help(arguments):
        return _as_help(parser.format_help())

    call = parser.parse(arguments)
    settings = presets.settings_with(job, call.preset, _given(call, job))
    with _progress_bar(job.name) as progress:
        out, preset = call.out if job.changes_scene else "", presets.files_behind(job, call.preset)
        report = on_file.run_on_file(job, settings, call.file, call.armature, out, progress, preset, call.clips)
    if not job.changes_scene:
        return Result(report.as_text(), report.with_notes())
    return Result(f"{report.as_text().rstrip()}\nSaved {call.out}", {**report.with_notes(), "out": call.out})


def _file_job(job: FileJob, arguments: list[str]) -> Result:
    parser = Parser(job.name, job.summary)
    parser.set_defaults(paths=None)
    if job.takes:
        parser.add_argument("paths", metavar=job.takes[0], help=job.takes[1], nargs="+" if job.many else None)
    _add_flags(parser, job)
    if _asks_for_help(arguments):
        return _as_help(parser.format_help())

    call = parser.parse(arguments)
    settings = job.settings(**_given(call, job))
    if job.needs_blender:
        _load_blender()
    with _progress_bar(job.name) as progress:
        report = finish(job.steps(call.paths, settings), progress)
    return Result(report.as_text(), report.as_json(), FAILED if report.failed else DONE)


def _add_flags(parser: Parser, job: Job | FileJob) -> None:
    for setting in settings_of(job.settings):
        parser.add_setting(setting, required=setting.name in job.required)
    parser.add_argument("--json", action="store_true", help=_JSON_HELP)


def _given(call: Any, job: Job | FileJob) -> dict[str, Any]:
    return {each.name: getattr(call, each.name) for each in settings_of(job.settings) if each.name in call}


def _add_out(parser: Parser) -> None:
    def blend_file(path: str) -> str:
        if not path.lower().endswith(".blend"):
            parser.error(f"argument --out: must be a file that ends in .blend, not '{path}'")
        return path

    parser.add_argument("--out", required=True, type=blend_file, metavar="OUT.blend", help="Where to save the result")


@contextlib.contextmanager
def _progress_bar(label: str) -> Iterator[Callable[[float], None] | None]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    width = 24

    def show(done: float) -> None:
        print(f"\r{label} [{'#' * round(done * width):<{width}}] {done:4.0%}", end="", file=sys.stderr, flush=True)

    show(0)
    try:
        yield show
    finally:
        print(f"\r{'':{len(label) + width + 8}}\r", end="", file=sys.stderr, flush=True)
