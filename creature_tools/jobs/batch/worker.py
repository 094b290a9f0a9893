"""A process that takes tasks on standard input and answers on standard output, each as a line of JSON."""

from __future__ import annotations

import json
import os
import queue
import signal
import sys
import threading
from pathlib import Path
from typing import Any, NoReturn

import bpy

from ... import storage
from ...errors import explain
from ...exiting import exit_now
from ...silence import STDERR, STDOUT, silenced
from .. import on_file, registry
from ..job import finish
from .ledger import stamp_of

MARK = "\x1ecreature "  # starts an answer: Blender prints to the same pipe


class _Files:
    """What a task reads and writes. Python tells of it, so a .gltf's textures and a wardrobe's items count too."""

    def __init__(self) -> None:
        self.read: set[str] = set()
        self.wrote: set[str] = set()
        self.lists_count = False

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "os.rename":
            self.wrote.add(os.path.abspath(os.fsdecode(arguments[1])))
        elif event == "open" or (self.lists_count and event in ("os.listdir", "os.scandir")):
            is_import = sys._getframe(1).f_code.co_filename.startswith("<frozen importlib")
            if isinstance(arguments[0], str | os.PathLike) and not is_import:
                self.read.add(os.path.abspath(arguments[0]))


def serve() -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the batch ends its workers itself
    answers, tasks, files = os.fdopen(os.dup(STDOUT), "w", encoding="utf-8"), queue.SimpleQueue(), _Files()
    sys.addaudithook(files.hear)

    def listen() -> None:
        for line in os.fdopen(os.dup(0), encoding="utf-8"):
            tasks.put(json.loads(line))
        exit_now(0)  # the batch is over, or was killed

    threading.Thread(target=listen, daemon=True).start()
    with silenced(STDOUT, STDERR):
        while True:
            print(f"\n{MARK}{json.dumps(_answer(tasks.get(), files))}", file=answers, flush=True)


def _answer(task: dict[str, Any], files: _Files) -> dict[str, Any]:
    is_file_job = task["run"] in registry.FILE_JOB_NAMES
    files.read, files.wrote, files.lists_count = set(), set(), is_file_job
    # Before the work, so that a file that is saved meanwhile is done again.
    read = {path: stamp_of(Path(path)) for path in task["files"]}
    try:
        if is_file_job:
            job = registry.find_file_job(task["run"])
            report = finish(job.steps(task["files"] if job.many else task["files"][0], job.settings(**task["values"])))
        else:
            job = registry.find_job(task["run"])
            settings = job.settings(**task["values"])
            report = on_file.run_on_file(job, settings, task["files"][0], task["armature"], task["out"])
    except Exception as error:
        return {"error": explain(error)}
    data = storage.plain(report.as_json())
    if getattr(report, "failed", False):
        return {"error": report.as_text(), "report": data}
    linked = [bpy.path.abspath(it.filepath, library=it.library) for it in (*bpy.data.libraries, *bpy.data.images)]
    ours = sys.prefix, sys.base_prefix, bpy.utils.resource_path("LOCAL"), "/proc/", "/sys/", "/dev/"
    others = [path for path in [*files.read, *linked] if path and os.path.exists(path)]
    others = [path for path in others if not path.startswith(tuple(each for each in ours if len(each) > 1))]
    wrote = [path for path in {*files.wrote, *data.get("files", ())} if os.path.isfile(path)]
    wrote = sorted(path for path in wrote if not path.endswith(".pyc"))
    return {"report": data, "read": {path: stamp_of(Path(path)) for path in sorted(others)} | read, "wrote": wrote}
