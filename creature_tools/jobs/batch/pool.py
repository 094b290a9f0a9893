"""Worker processes. One that crashes or hangs takes only its own task with it."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from .. import registry
from .planning import Task
from .worker import MARK

_WAIT = 0.02  # seconds: short, as Blender's interface waits with us
_TASKS_IN_A_LIFE = 50  # importers leak a little


def _command() -> list[str]:
    """A worker needs no preferences, so it loads the package from where this one lies."""
    home = str(Path(__file__).resolve().parents[3])
    code = f"import sys; sys.path.insert(0, {home!a}); from creature_tools.jobs.batch.worker import serve; serve()"
    if bpy.app.binary_path:
        return [bpy.app.binary_path, "--background", "--factory-startup", "--python-expr", code]
    return [sys.executable, "-c", code]


class _Worker:
    def __init__(self, answers: queue.SimpleQueue[tuple[_Worker, Any]]) -> None:
        self.task: Task | None = None
        self.started, self.life = 0.0, _TASKS_IN_A_LIFE
        # Each worker has a core, and numpy's own threads would only take the others'.
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process: Any = subprocess.Popen(_command(), env=environment, **pipes)  # type: ignore[call-overload]
        threading.Thread(target=self._listen, args=(answers,), daemon=True).start()

    def _listen(self, answers: queue.SimpleQueue[tuple[_Worker, Any]]) -> None:
        with self.process.stdout as lines:
            for line in lines:
                if line.startswith(MARK.encode()):
                    answers.put((self, json.loads(line[len(MARK) :])))
        status, self.life = self.process.wait(), 0
        answers.put((self, {"error": f"Blender crashed on it (exit status {status}). Try to open it by hand."}))

    def give(self, task: Task) -> None:
        self.task, self.started = task, time.monotonic()
        # A wardrobe's files are read once in a process, and a second task would seem to need none.
        self.life = 0 if task.run in registry.FILE_JOB_NAMES else self.life - 1
        with contextlib.suppress(OSError):  # its listener reports a worker that is gone
            self.process.stdin.write(json.dumps(vars(task)).encode() + b"\n")
            self.process.stdin.flush()

    def end(self) -> None:
        """One that is idle cleans up after itself."""
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(0 if self.task else 5)
        self.process.kill()
        self.process.wait()
        self.task = None


class Pool:
    def __init__(self, size: int, timeout: float) -> None:
        self._size, self._timeout = size, timeout
        self._workers: list[_Worker] = []
        self._answers: queue.SimpleQueue[tuple[_Worker, Any]] = queue.SimpleQueue()

    def run(self, tasks: list[Task]) -> Iterator[tuple[Task, dict[str, Any]] | None]:
        """Each task with its answer, as it comes, and None now and then while waiting."""
        waiting = tasks[::-1]
        while waiting or any(each.task for each in self._workers):
            self._hand_out(waiting)
            try:
                worker, answer = self._answers.get(timeout=_WAIT)
            except queue.Empty:
                late = (each for each in self._workers if each.task and time.monotonic() - each.started > self._timeout)
                if (worker := next(late, None)) is None:
                    yield None
                    continue
                worker.life = 0
                worker.process.kill()
                answer = {"error": f"It took over {self._timeout:g} s, and was stopped. Allow more time (--timeout)."}
            if task := worker.task:
                worker.task = None
                yield task, answer | {"seconds": round(time.monotonic() - worker.started, 2)}

    def _hand_out(self, waiting: list[Task]) -> None:
        for worker in [each for each in self._workers if not each.task and each.life <= 0]:
            worker.end()
            self._workers.remove(worker)
        while waiting:
            idle = next((each for each in self._workers if not each.task), None)
            if idle is None and len(self._workers) == self._size:
                return
            if idle is None:
                self._workers.append(idle := _Worker(self._answers))
            idle.give(waiting.pop())

    def close(self) -> None:
        while self._workers:
            self._workers.pop().end()
