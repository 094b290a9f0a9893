"""Runs Python, and the `creature` command, in a process of their own."""

import os
import subprocess
import sys

import bpy

from .extension import CHECKOUT

REAL_BLENDER = bpy.app.binary_path


def run(*command, **environment):
    return subprocess.run(
        [str(each) for each in command],
        cwd=CHECKOUT,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def run_without_blender(code):
    return run(sys.executable, "-c", f"import sys; sys.modules['bpy'] = sys.modules['mathutils'] = None\n{code}")


def creature_command(folder):
    """A function that runs `creature`: as a module with the wheel, else installed from its zip in a real Blender."""
    if not REAL_BLENDER:
        return lambda *arguments: run(sys.executable, "-m", "creature_tools", *arguments)

    def blender(*arguments):
        return run(REAL_BLENDER, "--background", "--command", *arguments, BLENDER_USER_RESOURCES=str(folder))

    archive = folder / "extension.zip"
    blender("extension", "build", "--output-filepath", archive).check_returncode()
    blender("extension", "install-file", "--repo", "user_default", "--enable", archive).check_returncode()
    return lambda *arguments: blender("creature", *arguments)
