"""Measures assembling against importing by hand, and how counting, loading and lint scale. Times are CPU time.

    python benchmarks/assemble.py [GENERATOR]

The generator is that of a wardrobe of glTF parts: by default, the villagers in ../shared.
"""

from __future__ import annotations

import gc
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(CHECKOUT))

from creature_tools.exiting import exit_now  # noqa: E402
from creature_tools.jobs.job import finish  # noqa: E402
from creature_tools.jobs.tables import table  # noqa: E402
from creature_tools.jobs.wardrobe import inputs  # noqa: E402
from creature_tools.silence import STDERR, STDOUT, silenced  # noqa: E402
from creature_tools.wardrobe.format.wardrobe import Wardrobe  # noqa: E402
from creature_tools.wardrobe.generator import plan_crowd, write_new  # noqa: E402
from creature_tools.wardrobe.lint import lint  # noqa: E402

CROWD, BY_HAND, LINE_UP = 100, 5, 4
KITS = [CHECKOUT.parent / "shared/assets" / each for each in ("kits/men", "kits/knight", "adventurers", "villagers")]
WITH_CLIPS = CHECKOUT.parent / "shared/wardrobes/adventurers"


def seconds(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def megabytes() -> float:
    """Resident now."""
    gc.collect()
    return (
        int(
            subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])
            if sys.platform == "darwin"
            else _linux_rss()
        )
        / 1024
    )


def _linux_rss() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 1024


def in_blender(case: str, wardrobe: str, folder: str) -> dict[str, float]:
    """Runs in a process of its own, so that memory is that of one case. Every case ends with an evaluated scene."""
    import bpy

    from creature_tools.jobs.wardrobe import live
    from creature_tools.scene.loading import files

    def solved() -> list[inputs.Solved]:
        return inputs.solve_files([folder], inputs.DnaSettings(wardrobe))

    def import_by_hand(paths: list[Path]) -> None:
        for path in paths:
            bpy.ops.import_scene.gltf(filepath=str(path))
        bpy.context.view_layer.update()

    def assemble(characters: list[inputs.Solved]) -> list[Any]:
        rigs = finish(live.add_characters(characters))
        bpy.context.view_layer.update()
        return rigs

    def files_of(each: inputs.Solved) -> list[Path]:
        return [
            each.solution.wardrobe.file(name.file) for _, _, variant in each.solution.worn() for name in variant.meshes
        ]

    some = solved()[:BY_HAND]
    files.new_file()
    import_by_hand(files_of(some[0])[-1:])  # the importer's own start is charged to neither
    files.new_file()
    before = megabytes()
    if case == "crowd":
        return {"seconds": seconds(lambda: assemble(solved())), "megabytes": megabytes() - before}
    if case == "by hand":
        spent = seconds(lambda: import_by_hand([path for each in some for path in files_of(each)]))
        return {"seconds": spent * CROWD / BY_HAND, "megabytes": (megabytes() - before) * CROWD / BY_HAND}

    (rig,) = assemble(some[:1])
    solution = some[0].solution
    slot = next(slot.name for slot, _, _ in solution.worn() if slot.name == "top" or slot.groups)
    items = [item.name for item in solution.wardrobe.items_on(slot)]

    def swap(name: str) -> None:
        live.change(rig, {slot: name})
        bpy.context.view_layer.update()

    swaps, imports = [], []
    for round_, name in itertools.product(range(21), items):
        spent = seconds(lambda name=name: swap(name))
        swaps += [spent] if round_ else []
    for name in items * 5:
        swap(name)
        worn = live.solution_of(live.character.record_of(rig)).choices[slot].variant
        present = set(bpy.data.objects)
        imports.append(
            seconds(lambda worn=worn: import_by_hand([solution.wardrobe.file(each.file) for each in worn.meshes]))
        )
        bpy.data.batch_remove(set(bpy.data.objects) - present)
    return {"swap": statistics.median(swaps), "import": statistics.median(imports)}


def kit_times(kit: Path, scratch: Path) -> dict[str, float]:
    """Each is the best of five. A file is imported at Blender's defaults, into an empty file."""
    import bpy

    from creature_tools.jobs.wardrobe import items
    from creature_tools.jobs.wardrobe.kit import read_kit
    from creature_tools.scene.assembly.outfit import forget_all
    from creature_tools.scene.loading import files

    def importing(path: Path) -> float:
        files.new_file()
        operator = bpy.ops.import_scene.fbx if path.suffix == ".fbx" else bpy.ops.import_scene.gltf
        return seconds(lambda: operator(filepath=str(path)))

    paths, found, rounds = items.meshes_in(kit), [], []
    for _ in range(5):
        baseline = sum(map(importing, paths))
        files.new_file()
        forget_all()
        reading = seconds(lambda: found.append(finish(read_kit(kit, paths, scratch))))
        rounds.append((baseline, reading, seconds(lambda: finish(found[-1].sheet()))))
    return dict(zip(("import", "read", "sheet"), map(min, zip(*rounds))))


def kit_rows(scratch: Path) -> list[tuple[str, str, str, str, bool]]:
    rows = []
    for kit in filter(Path.exists, KITS):
        times = measured("kit", kit, scratch)
        ours, theirs = f"{times['read']:.2f} s, its sheet {times['sheet']:.2f} s", f"{times['import']:.2f} s"
        ratio = times["read"] / times["import"]
        rows.append((f"read the kit '{kit.name}'", ours, theirs, f"{ratio:.2f}×, at most 1.5", ratio <= 1.5))
    return rows


def measured(case: str, wardrobe: Path, folder: Path) -> dict[str, float]:
    done = subprocess.run(
        [sys.executable, __file__, "--case", case, wardrobe, folder], capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def synthetic(folder: Path, slots: int, items: int) -> Path:
    """A gender ties all slots, and tags tie the first four in a chain. Each item has a small mesh file of its own."""
    names = [f"slot{number}" for number in range(slots)]
    rules: list[Any] = [{"require_enum": "gender"}]
    rules += [{"reject": "thick", "in": b, "if": {"slot": a, "has": "thick"}} for a, b in itertools.pairwise(names[:4])]
    tree = {"gender": {"type": "enum", "values": ["female", "male"]}} | {name: {"type": "mesh"} for name in names}
    documents: dict[str, Any] = {"wardrobe": {"name": "person", "slots": tree, "rules": rules}}
    mesh = json.dumps({"nodes": [{"name": "Part", "mesh": 0}], "meshes": [{"primitives": []}]})
    folder.mkdir()
    for name, number in itertools.product(names, range(items)):
        (folder / f"{name}_{number}.gltf").write_text(mesh)
        tags = [["thick"], ["female"], ["male"], [], []][number % 5]
        variants = [{"name": "default", "meshes": [f"{name}_{number}.gltf#Part"], "tags": tags}]
        documents[f"items/{name}_{number}"] = {"slot": name, "variants": variants}
    choices = {name: [f"{name}_{number}" for number in range(items)] for name in names}
    documents["generators/all"] = {"choices": {"gender": ["female", "male"], **choices}}
    write_new({folder / f"{name}.json": {"version": 1, **data} for name, data in documents.items()})
    return folder / "wardrobe.json"


def scaling_rows(scratch: Path) -> list[tuple[str, str, str, str, bool]]:
    path, crowds = synthetic(scratch / "count", 12, 10), []
    spent = seconds(lambda: crowds.append(plan_crowd(Wardrobe(path), path.parent / "generators/all.json", 0, 0, None)))
    words = f"{spent * 1000:.0f} ms, {crowds[0].possible:,} possible"
    rows = [(f"count {crowds[0].combinations:.0e} combinations", words, "", "under 1 s", spent < 1)]
    small, large = (synthetic(scratch / str(count), 10, count // 10) for count in (500, 5000))
    for name, work in (("load", Wardrobe), ("load and lint", lambda path: lint(Wardrobe(path)))):
        few, many = (min(seconds(lambda path=path, work=work: work(path)) for _ in range(5)) for path in (small, large))
        rows.append(
            (
                f"{name} 5,000 items",
                f"{many:.2f} s",
                f"500: {few:.3f} s",
                f"{many / few:.1f}×, at most 12",
                many <= 12 * few,
            )
        )
    return rows


def scene_rows(generator: Path, scratch: Path) -> list[tuple[str, str, str, str, bool]]:
    wardrobe = generator.parents[1] / "wardrobe.json"
    write_new(plan_crowd(Wardrobe(wardrobe), generator, CROWD, 1, scratch / "crowd").new)
    runs = [[measured(case, wardrobe, scratch / "crowd") for case in ("crowd", "by hand")] for _ in range(3)]
    ours, theirs = (min(each, key=lambda it: it["seconds"]) for each in zip(*runs))
    swap = measured("swap", wardrobe, scratch / "crowd")
    figures = [
        (f"{CROWD} characters, time", ours["seconds"], theirs["seconds"], "s", 20),
        (f"{CROWD} characters, memory", ours["megabytes"], theirs["megabytes"], "MB", 5),
        ("swap a loaded part", swap["swap"] * 1000, swap["import"] * 1000, "ms", 10),
    ]
    return [
        (name, f"{a:.1f} {unit}", f"{b:.1f} {unit}", f"{b / a:.1f}× less, at least {target}", b >= target * a)
        for name, a, b, unit, target in figures
    ]


def line_up_rows(wardrobe: Path, scratch: Path) -> list[tuple[str, str, str, str, bool]]:
    """Whole commands, on copies of a wardrobe's characters in turn."""

    def command(*words: Any) -> float:
        start = os.times()
        subprocess.run([sys.executable, "-m", "creature_tools", *words], cwd=CHECKOUT, capture_output=True, check=True)
        return sum(os.times()[2:4]) - sum(start[2:4])

    dnas, spent = sorted((wardrobe / "characters").glob("*.json")), []
    for count in (LINE_UP, 10 * LINE_UP):
        (folder := scratch / f"line_up_{count}").mkdir()
        for number, dna in zip(range(count), itertools.cycle(dnas)):
            (folder / f"{dna.stem}_{number}.json").write_bytes(dna.read_bytes())
        assemble = ["assemble", folder, "--wardrobe", wardrobe, "--out"]
        command(*assemble, folder / "all.blend")
        export = ["export", folder / "all.blend", "--every-armature", "--merge", "--engine", "godot", "--out"]
        spent.append((command(*assemble, folder / "all.glb"), command(*export, folder / "game")))
    return [
        (
            f"{10 * LINE_UP} characters {name}",
            f"{many:.1f} s",
            f"{LINE_UP}: {few:.1f} s",
            f"{many / few:.1f}×, at most 12",
            many <= 12 * few,
        )
        for name, few, many in zip(("as .glb", "merged, for Godot"), *spent)
    ]


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["--case"]:
        with silenced(STDOUT, STDERR):
            figures = kit_times(*map(Path, arguments[2:])) if arguments[1] == "kit" else in_blender(*arguments[1:])
        print(json.dumps(figures))
        return 0
    generator = Path(
        arguments[0] if arguments else CHECKOUT.parent / "shared/wardrobes/villagers/generators/village.json"
    )
    with tempfile.TemporaryDirectory() as scratch:
        rows = scene_rows(generator, Path(scratch)) if generator.exists() else []
        rows += kit_rows(Path(scratch))
        rows += line_up_rows(WITH_CLIPS, Path(scratch)) if WITH_CLIPS.exists() else []
        rows += scaling_rows(Path(scratch))
    if not generator.exists():
        print(f"The scene is not measured: there is no {generator}. Name the generator of a glTF wardrobe.")
    lines = [(*row[:4], "" if row[4] else "MISSED") for row in rows]
    print("\n".join(table([("", "measured", "baseline", "target", ""), *lines])))
    return int(not all(row[4] for row in rows))


if __name__ == "__main__":
    exit_now(main(sys.argv[1:]))
