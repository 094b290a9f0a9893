"""Reads exported files with other people's readers: the Khronos validator, three.js and ufbx.

All results are in Blender's axes, and in metres.
"""

import functools
import json
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

READERS = Path(__file__).with_name("readers")
Z_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])


def mix(*clips, times, vertices=False):
    """Each clip is a name, or a dict with `name`, `weight` and `add`."""
    parts = [{"weight": 1} | (each if isinstance(each, dict) else {"name": each}) for each in clips]
    return {"clips": parts, "times": list(map(float, times)), "vertices": vertices}


@functools.cache
def _node():
    """One process for the whole run, as loading the readers takes longer than most files. It ends with its input."""
    return subprocess.Popen(
        ["node", READERS / "read.js"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    )


def _ask_three(path, plays, library="", tints=False):
    if not (shutil.which("node") and (READERS / "node_modules").is_dir()):
        pytest.skip("needs Node.js, and then 'make readers'")
    if _node().poll() is not None:
        _node.cache_clear()
    request = {"file": str(Path(path).resolve()), "plays": plays, "library": str(library), "tints": tints}
    print(json.dumps(request), file=_node().stdin, flush=True)
    line = _node().stdout.readline()
    assert line, f"Node.js stopped while it read {path}"
    answer = json.loads(line)
    assert answer["errors"] == []
    return answer


def in_three(path, *plays, library=""):
    """Fails on any error of the validator. For each play: every joint's matrices by name, and the vertices."""
    answer, results = _ask_three(path, plays, library), []
    for frames in answer["plays"]:
        joints = Z_UP @ np.array([each["joints"] for each in frames]).reshape(len(frames), -1, 4, 4).swapaxes(-1, -2)
        vertices = np.array([each["vertices"] for each in frames]).reshape(len(frames), -1, 3) @ Z_UP[:3, :3].T
        results.append((dict(zip(answer["names"], joints.swapaxes(0, 1))), vertices))
    return results


def vertices_in(path, times_by_clip):
    """For each clip, each mesh's vertices (times, n, 3) by name: from ufbx for an .fbx file, else from three.js."""
    if Path(path).suffix == ".fbx":
        return in_ufbx(path, times_by_clip, "vertices")
    answer = _ask_three(path, [mix(clip, times=times, vertices=True) for clip, times in times_by_clip.items()])
    owners, found = np.repeat(*zip(*answer["counts"])), {}
    for clip, frames in zip(times_by_clip, answer["plays"]):
        vertices = np.array([each["vertices"] for each in frames]) @ Z_UP[:3, :3].T
        found[clip] = {str(name): vertices[:, owners == name] for name in set(owners)}
    return found


def tints_in(path):
    """For each material, the vertex colours (n, 4) that three.js multiplies it by."""
    return {material: np.array(rows) for material, rows in _ask_three(path, [], tints=True)["tints"]}


def in_ufbx(path, times_by_clip, what="joints"):
    """For each clip, every joint's places by name. In its own process: ufbx does not survive its own clean-up."""
    request = json.dumps({name: list(map(float, times)) for name, times in times_by_clip.items()})
    command = [sys.executable, READERS / "read_fbx.py", path, what]
    search = {"PYTHONPATH": ":".join(each for each in sys.path if "packages" in each or ".venv" in each)}
    done = subprocess.run(command, input=request, capture_output=True, text=True, check=False, env=search)
    assert done.returncode == 0, done.stderr[-2000:]
    return {
        clip: {name: np.array(it) for name, it in joints.items()} for clip, joints in json.loads(done.stdout).items()
    }


def document_of(path):
    raw = Path(path).read_bytes()
    return json.loads(raw[20 : 20 + struct.unpack_from("<I", raw, 12)[0]])
