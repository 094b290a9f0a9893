"""Imports exports into a real Godot, steers them there, and measures what they did. All is in Godot's axes."""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest

RATE = 60
# A script's warnings show only in the editor, so these count as errors.
WARNINGS = """unassigned_variable unused_variable unused_parameter unused_private_class_variable shadowed_variable
shadowed_variable_base_class shadowed_global_identifier unreachable_code standalone_ternary incompatible_ternary
untyped_declaration integer_division narrowing_conversion int_as_enum_without_cast confusable_local_declaration
static_called_on_instance redundant_await unused_signal"""


def find_godot(shared):
    if shutil.which("godot"):
        return shutil.which("godot")
    found = subprocess.run([shared / "tools/real-godot"], capture_output=True, text=True, check=False)
    if found.returncode:
        pytest.skip(f"needs Godot 4.6, which could not be installed: {found.stderr[-200:]}")
    return found.stdout.strip()


class Project:
    def __init__(self, godot, folder):
        self.godot, self.folder = godot, Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (settings := self.folder / "project.godot").exists():
            strict = "".join(f"gdscript/warnings/{each}=2\n" for each in WARNINGS.split())
            settings.write_text(f"config_version=5\n[debug]\n{strict}")

    def call(self, *arguments):
        """Fails on any error or warning in Godot's log."""
        command = [self.godot, "--headless", "--path", self.folder, *arguments]
        done = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=500, check=False
        )
        assert not done.returncode, done.stdout[-3000:]
        faults = re.findall(r".*(?:ERROR|WARNING).*\n.*", done.stdout)
        assert not faults, "\n".join(list(dict.fromkeys(faults))[:5])
        return done.stdout

    def load(self):
        self.call("--import")
        return self

    def _results_of(self, script, frames, *arguments):
        """Runs one of the scripts beside this file, which each write `results.json`."""
        shutil.copyfile(Path(__file__).with_name(script), self.folder / script)
        self.call("--quit-after", str(frames), "-s", script, *arguments)
        return json.loads((self.folder / "results.json").read_text())

    def run(self, *orders):
        """Each order has a `scene`, `seconds`, `steps`, and perhaps `bones` to follow and a `slope`."""
        (self.folder / "orders.json").write_text(json.dumps(orders))
        frames = int(RATE * sum(it["seconds"] + 1 for it in orders))
        results = self._results_of("steer.gd", frames, "--fixed-fps", str(RATE))
        return [Run(*pair) for pair in zip(orders, results, strict=True)]

    def check_playground(self):
        """Runs the project's main scene, with D held and then let go."""
        frames = self._results_of("keys.gd", 20 * RATE, "--fixed-fps", str(RATE))
        places, on_floor = np.array([each[:3] for each in frames]), np.array([each[3] for each in frames])
        gone = places[-1, 0]
        assert gone > 5 * abs(places[-1, 2])
        assert np.ptp(places[:, 1]) > 0.02 * gone
        assert on_floor[RATE:].all()
        assert np.abs(places[-RATE // 2] - places[-1]).max() < 0.001 * gone

    def tints(self, model):
        """For each material, the colour of a vertex that Godot multiplies it by."""
        return self._results_of("tints.gd", 10, "--", model)

    def poses(self, model, times, bones):
        """For each clip in `times`, (times, bones, 3): where Godot's own player puts those joints."""
        (self.folder / "orders.json").write_text(json.dumps({"model": model, "times": times, "bones": bones}))
        return {clip: np.array(it) for clip, it in self._results_of("poses.gd", 10).items()}


@dataclass
class Run:
    order: dict
    result: dict

    def _column(self, number):
        return np.array([each[number] for each in self.result["frames"]])

    @cached_property
    def places(self):
        return self._column(0)

    @property
    def headings(self):
        """Degrees to the left of +Z."""
        return np.degrees(self._column(1))

    @property
    def states(self):
        return [self.result["states"][int(each)] for each in self._column(2)]

    @property
    def story(self):
        return [state for number, state in enumerate(self.states) if not number or state != self.states[number - 1]]

    @property
    def on_floor(self):
        return self._column(3)

    @cached_property
    def joints(self):
        """(frames, bones, 4, 3): three axes and a place."""
        return self._column(4)

    def shape(self, name):
        return np.array([each[5][name] for each in self.result["frames"]])

    def signals(self, name):
        return [(frame / RATE, value) for frame, each, value in self.result["signals"] if each == name]

    def velocity(self, until, over):
        first, last = (min(round(RATE * each), len(self.places) - 1) for each in (until - over, until))
        return (self.places[last] - self.places[first]) * (1, 0, 1) * RATE / (last - first)

    def slides(self, bone, length, clearance):
        """For each stance of a joint, its first second and how far it strays, in leg lengths.

        A stance is told from the joint's height alone: within `clearance` of its lowest, and not rising or falling.
        """
        way = self.joints[:, bone, 3]
        heights = (way[:, 1] - self.order.get("slope", 0) * way[:, 2]) / length
        low = heights < np.quantile(heights, 0.1) + clearance
        edges = np.flatnonzero(np.diff(np.r_[False, low, False])).reshape(-1, 2)
        edges = edges[(edges[:, 1] < len(way)) | (edges[:, 1] - edges[:, 0] > RATE / 2)]  # not one just begun
        stances = [(start, way[start + (end - start) // 5 : end - (end - start) // 5, ::2]) for start, end in edges]
        return [(start / RATE, float(np.linalg.norm(it - it[0], axis=1).max() / length)) for start, it in stances]


def heading_miss(heading, wanted):
    return abs((heading - wanted + 180) % 360 - 180)


def along(degrees, speed=1.0):
    return [speed * float(np.sin(np.radians(degrees))), 0, speed * float(np.cos(np.radians(degrees)))]


def order(name, seconds, *steps, **more):
    """Each step is a time, and a property with its value or a method with its arguments."""
    return {"scene": f"{name}/{name}.tscn", "seconds": seconds, "steps": steps, **more}


def go(time, degrees, speed):
    return [time, "desired_velocity", along(degrees, speed)]
