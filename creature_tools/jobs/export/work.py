"""Makes every file of an export in memory, and then writes those that differ from what is there."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ... import outputs, storage
from ...errors import CreatureError
from ...scene.export.parts import parts_of
from ...scene.loading import files
from ...scene.scenes import scene_of, working_in
from ..job import Steps, share
from ..paths import paths_of
from ..results import Results
from . import Settings, godot, manifest, naming, unity
from .contents import contents_of, creatures_in_scene
from .crowds import Library, crowds_among
from .earlier import INSTEAD, Earlier
from .report import Export
from .source import Source, source_of
from .steering import steering


def make(results: Results, settings: Settings) -> Steps[Export]:
    rig = results.rig
    if not settings.out:
        raise CreatureError("Choose a folder for the files (--out).")
    if settings.playground and settings.engine != "godot":
        raise CreatureError("The playground is a Godot scene. Choose that engine (--engine godot), or leave it out.")
    folder, rigs = Path(settings.out), [rig]
    if folder.suffix.lower() in (".glb", ".gltf", ".fbx") and not folder.is_dir():
        raise CreatureError(f"'{folder}' looks like a file. Give a folder (--out), and a name for the files (--name).")
    names = [settings.name or files.input_name() or rig.name]
    if settings.every_armature:
        rigs = creatures_in_scene() or rigs
        names = [each.name for each in rigs]
    crowds, first = crowds_among(rigs, settings), len(names)
    names += [f"{files.input_name() or 'crowd'}_{each[0].data.name}_clips" for each in crowds]
    names = storage.apart(map(storage.file_name, names))
    # Each crowd's library comes first, from its first character.
    played, names = names[0], names[first:] + names[:first]
    rigs, libraries = [*(each[0] for each in crowds), *rigs], dict[Any, Library]()
    before = [Earlier(folder, name) for name in names]
    report, inputs = Export([], [], [], [], []), _inputs(settings)
    read, contents, claims, obsolete = outputs.FileSet(inputs), [], {}, []
    for number, (each, name, earlier) in enumerate(zip(rigs, names, before)):
        is_library = number < len(crowds)
        steps = _files_of(each, name, earlier, settings, report, libraries.get(each), is_library)
        made, library = yield from share(steps, number / len(rigs), 1 / len(rigs))
        libraries |= dict.fromkeys(crowds[number], library) if is_library else {}
        contents += [(folder / file, content) for file, content in made.items()]
        # Import settings are made from the file that is there, so nothing of it is lost.
        claims |= earlier.claims(made) | {folder / it: lambda _: True for it in made if it.endswith(godot.IMPORT)}
        # An export that is itself the input may be all that is left of its source.
        if not settings.action and not any(folder / file in read for file in earlier.digests):
            gone = [file for file in earlier.replaceable() if file not in made]
            notes = [folder / (file + each) for file in gone for each in godot.SIDECARS]  # of no use without it
            obsolete += [*(folder / file for file in gone), *notes]
            claims |= dict.fromkeys(notes, lambda _: True)
    if settings.playground:
        contents += [(folder / file, content) for file, content in godot.project(folder, played).items()]
    outputs.check_apart([path for path, _ in contents], ())
    written, removed = outputs.deliver(dict(contents), claims, inputs, INSTEAD, obsolete)
    report.files.extend(str(path) for path, _ in contents)
    report.written.extend(map(str, written))
    report.removed.extend(map(str, removed))
    return report


def _files_of(
    rig: bpy.types.Object,
    name: str,
    earlier: Earlier,
    settings: Settings,
    report: Export,
    library: Library | None,
    is_library: bool,
) -> Steps[tuple[dict[str, bytes], Library]]:
    """The export's files by name, with the manifest last: when an engine sees that change, the rest are there.

    Also its clips, as others can share them.
    """
    if settings.action:
        with working_in(scene_of(rig)):
            present = {clip.name for clip in naming.all_clips(rig, parts_of(rig))}
        settings = replace(
            settings, action=(*settings.action, *filter(present.__contains__, earlier.actions_in_model()))
        )
    contents = yield from contents_of(rig, name, settings, report, library, is_library)
    made, data, entries = contents.files, contents.header, contents.clips
    kept = earlier.files_left(made) if settings.action else {}
    if kept and not contents.library:
        entries = earlier.with_kept_clips(data, contents.bones, entries, kept, report.warnings)
    data |= {"creature": contents.creature(entries), "blend_spaces": manifest.blend_spaces(entries), "clips": entries}
    legs = [each["name"] for each in data["creature"]["legs"]]
    data["steering"] = steering(entries, data["blend_spaces"], legs)
    scripted = _scripted(data, settings, is_library)
    edited = earlier.edited(scripted, report.warnings)
    made |= {file: content for file, content in scripted.items() if file not in edited}
    data["files"] = dict(sorted((kept | edited | {file: outputs.digest(it) for file, it in made.items()}).items()))
    for file in contents.models if settings.engine == "godot" else ():
        path = earlier.folder / f"{file}{godot.IMPORT}"
        made = {
            path.name: godot.import_settings(
                path, data.get("library", name), data["frame_rate"], file == data["model"] and not is_library
            )
        } | made
    outputs.check_apart([earlier.folder / file for file in made], _inputs(settings))
    source = source_of(files.input_path(), "" if is_library else rig.name, earlier.folder)
    # The panel gives each of several armatures its own name, which is no choice of the user's.
    if rival := earlier.rival(source, contents.bones, is_named=settings.name not in ("", rig.name)):
        if not (earlier.source and json.loads(_manifest(data, earlier.source)) == earlier.manifest):
            raise CreatureError(
                f"'{earlier.path}' and its files are the export of {rival}. Move or delete them, or {INSTEAD}."
            )
        source = earlier.source  # a copy of it, whose export is the same
    if settings.action:
        earlier.check_none_lost(entries)
    return made | {earlier.path.name: _manifest(data, source)}, Library(name, contents.game, entries)


def _scripted(data: dict[str, Any], settings: Settings, is_library: bool) -> dict[str, bytes]:
    """The text files that set the creature up in its engine. A crowd's scripts go with its library."""
    name, library = data["name"], data.get("library")
    if settings.engine != "godot":
        return unity.importer(name) if settings.engine == "unity" else {}
    if is_library:
        return godot.scripts(name)
    files = ({} if library else godot.scripts(name)) | {f"{name}.tscn": godot.scene(data, library or name)}
    return files | (godot.playground(name, library or name) if settings.playground else {})


def _inputs(settings: Settings) -> list[storage.PathLike]:
    return files.in_use(paths_of(settings, "file_in"))


def _manifest(data: dict[str, Any], source: Source) -> bytes:
    as_read = json.loads(manifest.as_bytes(data | {"source": source._asdict()}))
    return storage.json_text(outputs.sealed(as_read)).encode()
