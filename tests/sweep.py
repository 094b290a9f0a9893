"""Runs every command on every real file: each tool on each creature's clips, `make` and `skeleton` on each file, and
a crowd from each kit. Exits 1 on anything but a sound result, or a clear refusal. Arguments choose files by a part of
their names."""

import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(CHECKOUT), str(CHECKOUT / "tests")]

import bpy  # noqa: E402

from creature_tools.errors import CreatureError  # noqa: E402
from creature_tools.exiting import exit_now  # noqa: E402
from creature_tools.jobs import make, skeleton  # noqa: E402
from creature_tools.jobs.inputs import rigid  # noqa: E402
from creature_tools.scene import lookup  # noqa: E402
from creature_tools.scene.loading import files  # noqa: E402
from creature_tools.silence import STDOUT, silenced  # noqa: E402
from support import every_tool  # noqa: E402
from support.processes import creature  # noqa: E402

ASSETS = CHECKOUT.parent / "shared" / "assets"
KITS = [ASSETS / each for each in ("kits/men", "kits/knight", "adventurers", "villagers")]
MOST_CLIPS, MOST_OF_OTHERS = 21, 3  # of a file
COUNTS = Counter()


def attempt(label, work, *arguments):
    """`work` takes an empty folder last, and returns "done" or its refusal."""
    try:
        with tempfile.TemporaryDirectory() as folder, silenced(STDOUT):
            outcome = work(*arguments, Path(folder))
    except CreatureError as error:
        outcome = str(error)
    except Exception:
        outcome = "fault"
        print(f"{label}:\n{traceback.format_exc(-2)}", flush=True)
    COUNTS[outcome if outcome in ("done", "fault") else "refused"] += 1


def some_of(clips, path):
    """Evenly taken. Of a stranger's, its gaits come first."""
    if path.parent.name == "creatures":
        return clips[:: len(clips) // MOST_CLIPS + 1]
    gaits = [each for each in clips if "walk" in each.lower() or "run" in each.lower()][:1]
    return list(dict.fromkeys(gaits + clips[:: len(clips) // MOST_OF_OTHERS + 1]))


def every_tool_on(path):
    files.open_file(path)
    rig = lookup.find_rig() if bpy.data.armatures else rigid.add_armature("", str(path))[0]
    clips = [each.name for each in lookup.clips_of(rig)]
    every_tool.add_surroundings(rig)
    for name in every_tool.NAMES:
        for clip in some_of(clips, path) if every_tool.takes_a_clip(name) else clips[:1]:
            attempt(f"{path.name}, {name}, {clip}", every_tool.outcome, name, rig, clip)


def made_twice(path, folder):
    try:
        first = make.run(str(path), make.Settings(str(folder)))
    except CreatureError:
        assert not any(folder.iterdir())
        raise
    assert all(Path(each).stat().st_size for each in (*first.files, first.blend))
    assert {each.status for each in make.run(str(path), make.Settings(str(folder))).stages} == {"kept"}
    return "done"


def given_a_skeleton(path, folder):
    assert skeleton.JOB.run(str(path), skeleton.Settings(out=str(folder / "it.blend"))).as_text()
    assert (folder / "it.blend").exists()
    return "done"


def crowd_from(kit, folder):
    for words in (
        ("wardrobe", folder / "it", "--meshes", kit),
        ("lint", folder / "it"),
        ("generate", folder / "it/generators/crowd.json", "--count", 4, "--seed", 1),
        ("sheet", folder / "it/characters", "--out", folder / "sheet.png"),
        ("assemble", folder / "it/characters", "--out", folder / "crowd.blend"),
        (
            "export",
            folder / "crowd.blend",
            "--every-armature",
            "--merge",
            "--engine",
            "godot",
            "--out",
            folder / "game",
        ),
    ):
        done = creature(*words)
        assert done.returncode == 0, done.stderr
    return "done"


def main():
    paths = [path for folder in ("creatures", "strangers", "bare") for path in sorted((ASSETS / folder).glob("*.*"))]
    paths = [each for each in paths if each.suffix in files.ENDINGS]
    paths += [ASSETS / "adventurers" / "Knight.glb", ASSETS / "kits" / "knight" / "KnightCharacter.fbx", *KITS]
    for path in (each for each in paths if any(word in each.name for word in sys.argv[1:] or [""])):
        if path.parent.name != "bare" and path.is_file():
            every_tool_on(path)
        for work in (crowd_from,) if path.is_dir() else (made_twice, given_a_skeleton):
            attempt(f"{path.name}, {work.__name__}", work, path)
        print(path.name, dict(COUNTS), flush=True)
    return int(COUNTS["fault"] > 0)


if __name__ == "__main__":
    exit_now(main())
