"""Makes every file of an export in memory, and then writes those that differ from what is there."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ... import storage
from ...errors import CreatureError
from ...motion import rotations as rot
from ...motion.game.skeleton import game_skeleton
from ...motion.rotations import Floats
from ...scene import files, lookup
from ...scene.assembly import character, dressing
from ...scene.clips import layers, recipes
from ...scene.clips.reading import Reading
from ...scene.clips.roles import role_of
from ...scene.clips.sampling import frame_rate
from ...scene.export import skins
from ...scene.export.model import Form, Model, write_model
from ...scene.rigging.record import lost_target
from ...scene.rigs import bone_numbers, metres_per_unit
from ..job import Job, Steps, finish, share
from ..study import Study
from ..tables import table
from ..wardrobe import live
from . import earlier, godot, manifest, naming
from .clips import Converter
from .engines import Engine, engine_named
from .manifest import MANIFEST
from .settings import SOCKET, Settings


@dataclass(frozen=True)
class Exported:
    armature: str
    name: str
    bones: int
    meshes: int
    clips: list[str]


@dataclass(frozen=True)
class Report:
    creatures: list[Exported]
    files: list[str]
    written: list[str]
    removed: list[str]
    warnings: list[str]

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def as_text(self) -> str:
        rows = [
            (it.name, f"{it.bones} bones", f"{it.meshes} meshes", f"{len(it.clips)} clips") for it in self.creatures
        ]
        changes = [f"Wrote {each}" for each in self.written] + [f"Removed {each}" for each in self.removed]
        return "\n".join([*table(rows), *(changes or ["Nothing changed."]), *(f"Warning: {w}" for w in self.warnings)])

    def summary(self) -> str:
        clips = sum(len(each.clips) for each in self.creatures)
        done = f"Wrote {len(self.written)} of {len(self.files)} files, with {clips} clips."
        return " ".join([done if self.written else "The export is up to date.", *self.warnings[:1]])


def steps(rig: bpy.types.Object, settings: Settings) -> Steps[Report]:
    if not settings.out:
        raise CreatureError("Choose a folder for the files (--out).")
    folder, rigs = Path(settings.out), [rig]
    if folder.suffix.lower() in (".glb", ".gltf", ".fbx") and not folder.is_dir():
        raise CreatureError(f"'{folder}' looks like a file. Give a folder (--out), and name the files with --name.")
    names = [settings.name or files.input_name() or rig.name]
    if settings.every_armature:
        rigs = [
            each for each in bpy.context.scene.objects if each.type == "ARMATURE" and lookup.meshes_of(each)
        ] or rigs
        names = [each.name for each in rigs]
    names = storage.apart(map(storage.file_name, names))
    if not (folder / (names[0] + MANIFEST)).exists():
        storage.check_writable(folder / (names[0] + MANIFEST))
    report, contents, leftovers = Report([], [], [], [], []), {}, []
    for number, (each, name) in enumerate(zip(rigs, names)):
        made = yield from share(_files_of(each, name, settings, report), number / len(rigs), 1 / len(rigs))
        leftovers += [] if settings.action else [folder / it for it in earlier.files_left(folder, name, made)]
        contents |= {folder / file: content for file, content in made.items()}
    changed = [path for path, content in contents.items() if not storage.holds(path, content)]
    for path in contents:
        files.check_not_in_use(path)
    for path in changed:
        storage.check_writable(path)
    for path in changed:
        storage.write_bytes(path, contents[path])
    for path in leftovers:
        with contextlib.suppress(OSError):
            path.unlink()
            report.removed.append(str(path))
    report.files.extend(map(str, contents))
    report.written.extend(map(str, changed))
    return report


def run(rig: bpy.types.Object, settings: Settings) -> Report:
    return finish(steps(rig, settings))


def _files_of(rig: bpy.types.Object, name: str, settings: Settings, report: Report) -> Steps[dict[str, bytes]]:
    """By name, with the manifest last: when an engine sees it change, the rest are there."""
    engine, study = engine_named(settings.engine), Study(rig, settings.anatomy)
    ending = f".{engine.format if settings.format == 'auto' else settings.format}"
    form = Form(ending, int(settings.weights), engine.fbx_up, engine.fbx_units_per_metre if ending == ".fbx" else 1)
    metres = settings.scale * metres_per_unit(bpy.context.scene)
    converter = _converter(study, settings, engine, form, metres, report.warnings)
    actions = _playable(rig, naming.clips_to_export(rig, settings.action), report.warnings)
    names = naming.named(naming.plain_names(rig), engine)
    clips = {}
    for number, action in enumerate(actions):
        yield 0.7 * number / len(actions)
        clips[action] = converter.convert(action)
    yield 0.7
    with _meshes(rig, settings, ending, report.warnings) as (owner, parts):
        model, count = write_model(converter.game, owner, parts, form), len(parts)
    yield 0.85
    describer = manifest.Describer(converter, names, metres, 1 / form.units_per_metre)
    entries, contents = [], {name + ending: {}}
    for action, clip in clips.items():
        base = layers.base_of(action) if layers.reference_frame(action) is None else None
        loop = clip.loop or (base in clips and clips[base].loop and not role_of(action))
        track = names[action].name + engine.loop_suffix * loop
        file = f"{name}@{names[action].file}{ending}" if settings.split else name + ending
        entries.append(describer.clip(clip, loop, track, file))
        contents.setdefault(file, {})[track] = clip.tracks
    bare: Model = write_model(converter.game, rig, [], form) if settings.split else model
    made = {
        file: (model if file == name + ending or any(it.shapes for it in tracks.values()) else bare).with_clips(tracks)
        for file, tracks in contents.items()
    }
    textures = skins.loose_textures(converter.parts)
    made |= {f"{label}.png": png for label, png in zip(storage.apart([f"{name}.blood"] * len(textures)), textures)}
    data = {"version": manifest.VERSION, "name": name, "engine": settings.engine, "model": name + ending}
    data |= {"scale": settings.scale, "frame_rate": frame_rate()}
    kept = earlier.files_left(Path(settings.out), name, made) if settings.action else {}
    if kept:
        entries = earlier.with_kept_clips(
            Path(settings.out), data, converter.game.names, entries, kept, report.warnings
        )
    data |= {"creature": describer.creature(entries), "blend_spaces": manifest.blend_spaces(entries), "clips": entries}
    if engine.animation_tree and entries:
        made[f"{name}.tree.tres"] = godot.animation_tree(data).encode()
    digests = kept | {file: earlier.digest(each) for file, each in made.items()}
    made[name + MANIFEST] = manifest.as_bytes(data | {"files": dict(sorted(digests.items()))})
    report.creatures.append(
        Exported(rig.name, name, len(converter.game.names), count, [names[it].name for it in clips])
    )
    return made


def _playable(rig: bpy.types.Object, clips: list[bpy.types.Action], warnings: list[str]) -> list[bpy.types.Action]:
    stranded = [each for each in clips if lost_target(rig, layers.base_of(each) or each)]
    if stranded:
        warnings.append(f"Left out {_some(stranded)}, whose controls are gone. Build the rig again to export them.")
    if outdated := [each for each in clips if recipes.OUTDATED in each and each not in stranded]:
        warnings.append(f"{_some(outdated)} came from an earlier bake of their source. Make them again.")
    return [each for each in clips if each not in stranded]


def _some(clips: list[bpy.types.Action]) -> str:
    return storage.listed(each.name for each in clips[:5]) + f" and {len(clips) - 5} more" * (len(clips) > 5)


def _converter(
    study: Study, settings: Settings, engine: Engine, form: Form, metres: float, warnings: list[str]
) -> Converter:
    rig, names = study.rig, study.skeleton.names
    creature, parts, world = study.resting_creature(), skins.game_meshes(rig), _world(rig)
    sockets = np.array([bool(rig.pose.bones[name].get(SOCKET)) for name in names])
    sockets[bone_numbers(rig, names, settings.socket)] = True
    if np.ptp(sizes := np.linalg.svd(world[:3, :3])[1]) > 1e-3 * sizes.max():
        warnings.append(f"'{rig.name}' is scaled unevenly, which no engine's bones can follow. Its skin will differ.")
    # A file of DNA says nothing of where its character stands in a line-up.
    at_origin = settings.place == "origin" or (
        settings.place == "auto" and (engine.at_origin or character.RECORD in rig)
    )
    upright = np.eye(3) if form.ending == ".fbx" and form.up == "Z" else rot.about(rot.X, np.pi / 2)
    world = np.diag([*[metres * form.units_per_metre] * 3, 1]) @ world
    game = game_skeleton(creature, skins.used_bones(rig, parts, names), sockets, world, at_origin, upright)
    return Converter(study, creature, game, parts, engine.additive)


def _world(rig: bpy.types.Object) -> Floats:
    """Where the object is as its clip starts, whatever the current frame."""
    action = rig.animation_data.action if rig.animation_data else None
    return Reading(rig, action).world(np.array(action.frame_range[:1]))[0] if action else np.array(rig.matrix_world)


@contextlib.contextmanager
def _meshes(rig: Any, settings: Settings, ending: str, warnings: list[str]) -> Iterator[tuple[Any, list[Any]]]:
    """An assembled character goes out as a copy that is made final."""
    parts = skins.game_meshes(rig)
    with contextlib.ExitStack() as undo:
        if character.RECORD in rig:
            if others := [each.name for each in parts if each not in dressing.parts_of(rig)]:
                warnings.append(f"Left out {storage.listed(others)}: only a character's items go out with it.")
            if settings.lods and not Path(home := character.record_of(rig).wardrobe).exists():
                warnings.append(f"'{home}' is missing, so the LODs are the default ones. Add the character again.")
            rig = undo.enter_context(live.final_copy(rig, settings.merge, settings.lods, Path(f"model{ending}")))
            parts = skins.game_meshes(rig)
        yield rig, sorted(parts, key=lambda part: part.name)


JOB = Job("export", "Write a creature and its clips for a game engine", Settings, steps, False, required=("out",))
