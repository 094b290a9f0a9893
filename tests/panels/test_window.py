import json
import os
import shutil
from pathlib import Path

import pytest

from support import processes


def test_in_a_real_window_every_panel_draws_and_a_click_can_be_stopped_and_undone(tmp_path):
    blender = processes.REAL_BLENDER or os.environ.get("BLENDER") or shutil.which("blender")
    if not blender or not shutil.which("xvfb-run"):
        pytest.skip("needs xvfb-run, and a real Blender: on the PATH, in $BLENDER, or running these tests")
    (tmp_path / "repository").mkdir()
    done = processes.run(
        *("xvfb-run", "-a", "-s", "-screen 0 800x600x24", "timeout", "120", blender, "--factory-startup"),
        *("--enable-event-simulate", "--python", Path(__file__).with_name("in_a_window.py"), "--"),
        tmp_path / "repository",
        BLENDER_USER_RESOURCES=str(tmp_path),
    )
    output = done.stdout + done.stderr
    assert "SEEN" in output, output
    assert not [sign for sign in ("Traceback", "rna_uiItem", "RNA_") if sign in output], output
    seen = json.loads(done.stdout.partition("SEEN")[2].splitlines()[0])
    assert {*seen["panels"], "CREATURE_PT_legs", "ground", "legs", "feet", "stretch"} <= set(seen["drawn"])
    assert seen["after Esc"] == seen["after three undos"] == ["Bite", "Idle", "Run", "Walk"]
    assert seen["error"].startswith("'Idle' has no steps")
    assert seen["after Bake"] == ["Bite", "Idle", "Run", "Walk", "Walk_0", "Walk_L60", "Walk_R60"]
