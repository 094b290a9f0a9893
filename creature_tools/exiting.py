"""Ends a process that has loaded the bpy wheel, which can hang or crash while Python shuts down."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
from typing import NoReturn


def exit_now(status: int) -> NoReturn:
    bpy = sys.modules.get("bpy")
    # Blender's own shutdown would remove this session's folder.
    if bpy and os.path.basename(os.path.normpath(bpy.app.tempdir)).startswith("blender_"):
        shutil.rmtree(bpy.app.tempdir, ignore_errors=True)
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError, AttributeError):  # closed by whoever read it
            stream.flush()
    os._exit(status)
