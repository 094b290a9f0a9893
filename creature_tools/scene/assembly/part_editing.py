"""Opens a part's file in a scene of its own, and saves what was edited there without damage to that file."""

from __future__ import annotations

import contextlib
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ...errors import CreatureError
from ...storage import relative
from ...wardrobe import editing
from ...wardrobe.format.paths import digest, located, stamp
from ...wardrobe.format.wardrobe import Wardrobe
from ..scenes import working_in
from .character import characters
from .dressing import PART
from .loading import part_cache
from .loading.importing import GIVEN, KINDS, MUTED, bring_in, name_freely, names_set_aside, unit_of
from .part_files.fingerprint import fingerprint
from .part_files.writing import keeps_all_of, write_objects
from .stored import locations
from .stored.moving import WARDROBE
from .stored.record import EDITING, RECORD, file_in_wardrobe, record_of

_STAMP, _HOME, _FROM = "creature_stamp", "creature_home", "creature_edited_in"
_TOKEN = "creature_token"  # what the data that was read has for _FROM
_AS_SAVED, _KEEPS_ALL = "creature_as_saved", "creature_keeps_all"
_OWN_RIG = "creature_own_rig"


@dataclass(frozen=True)
class Saved:
    path: Path | None  # None if nothing was edited
    spared: Path | None = None  # the file that was opened, if it stays as it is
    why: str = ""

    def summary(self) -> str:
        if self.path and self.spared:
            return f"Saved {self.path.name}, which the items now use. {self.spared.name} stays as it is: {self.why}"
        return f"Saved {self.path.name}" if self.path else "Nothing was edited, so nothing was written"


def open_part(wardrobe: Path, path: Path, names: Sequence[str]) -> Any:
    """A new scene with all that the file holds, so that saving loses none of it. Only the objects `names` show."""
    if any(EDITING in scene and _files_of(scene)[1] == path for scene in bpy.data.scenes):
        raise CreatureError(f"'{path}' is open already, in a scene of its own. Save or close it there.")
    home, scene = bpy.context.scene, bpy.data.scenes.new(part_cache.free_name(bpy.data.scenes, f"Edit {path.stem}"))
    scene[_STAMP], scene[_TOKEN], scene.world = digest(path), secrets.token_hex(8), home.world
    scene[_HOME], scene.render.fps, scene.render.fps_base = home.name, home.render.fps, home.render.fps_base
    try:
        with working_in(scene):
            imported = bring_in(path, clips=True, whole=True)
    except BaseException:
        bpy.data.scenes.remove(scene)
        raise
    scene[EDITING] = relative(path, wardrobe.parent)
    locations.store(scene, WARDROBE, [wardrobe])
    if imported.key_rate:
        scene.render.fps = round(imported.key_rate)
        scene.render.fps_base = scene.render.fps / imported.key_rate
    scene.unit_settings.scale_length = imported.unit or unit_of(home)
    name_freely(imported)
    for each in (each for kind in KINDS[:-1] for each in imported.data[kind] if not each.library):
        each[_FROM] = scene[_TOKEN]
        if each.id_type == "ACTION" or not each.users:  # appending drops the fake user
            each.use_fake_user = True
    layer = scene.view_layers[0]
    layer.update()
    for each in imported.data["objects"]:
        is_wanted = imported.names.get(each) in names
        each.hide_set(not is_wanted, view_layer=layer)
        each.select_set(is_wanted, view_layer=layer)
        layer.objects.active = each if is_wanted else layer.objects.active
    with _as_in_its_file(scene) as contents:
        scene[_AS_SAVED], scene[_KEEPS_ALL] = fingerprint(contents), keeps_all_of(path, contents)
    return scene


def _files_of(scene: Any) -> tuple[Path, Path]:
    """The wardrobe's and the part's. The character that stands there knows best, and in version 1 alone."""
    for rig in characters(scene):
        if _TOKEN not in scene or locations.paths_in(scene, WARDROBE) != [Path(record_of(rig).wardrobe)]:
            return Path(record_of(rig).wardrobe), file_in_wardrobe(rig, scene[EDITING])
    for wardrobe in locations.paths_in(scene, WARDROBE):
        return wardrobe, located(wardrobe.parent, scene[EDITING])
    raise CreatureError(f"'{scene.name}' no longer knows its wardrobe. Open that under Assemble > Wardrobe.")


def stand_on(scene: Any, rig: Any) -> None:
    """Lets the part follow the character `rig`, which is only there to be seen and posed."""
    for each in rig.children:
        each.hide_select = True
    for each in scene.objects:
        for modifier in each.modifiers if _FROM in each else ():
            if modifier.type == "ARMATURE" and modifier.object:
                each[_OWN_RIG], modifier.object = modifier.object, rig


def _contents(scene: Any) -> list[Any]:
    """What came from the file, and the objects that were added to the scene since."""
    token = scene.get(_TOKEN, scene[EDITING])
    read = [each for kind in KINDS for each in getattr(bpy.data, kind) if each.get(_FROM) == token]
    return list({*read, *(each for each in scene.objects if PART not in each and RECORD not in each)})


@contextlib.contextmanager
def _as_in_its_file(scene: Any) -> Iterator[list[Any]]:
    """The scene's contents, with frame, names, armatures and drivers as they were read, and none of our properties."""
    contents = _contents(scene)
    with working_in(scene), contextlib.ExitStack() as undo:
        undo.callback(scene.frame_set, scene.frame_current)
        scene.frame_set(1)

        def put(owner: Any, field: str, value: Any) -> None:
            undo.callback(setattr, owner, field, getattr(owner, field))
            setattr(owner, field, value)

        own = set(contents)
        kinds = {each.id_type for each in own}
        others = (each for kind in KINDS[:-1] for each in getattr(bpy.data, kind) if each not in own)
        # Only one with a name that is wanted back is in the way.
        wanted = {each.get(part_cache.NAME) for each in own}
        undo.enter_context(names_set_aside([each for each in others if each.name in wanted and each.id_type in kinds]))
        inner = [
            found for each in contents for name in ("shape_keys", "node_tree") if (found := getattr(each, name, None))
        ]
        own_rig = next((each for each in contents if getattr(each, "type", "") == "ARMATURE"), None)
        for each in (*contents, *inner):
            if part_cache.NAME in each and each.name == each.get(GIVEN, f"{each[part_cache.NAME]} (in its file)"):
                put(each, "name", each[part_cache.NAME])
            for modifier in getattr(each, "modifiers", ()):
                if modifier.type == "ARMATURE" and modifier.object and RECORD in modifier.object:
                    put(modifier, "object", each.get(_OWN_RIG) or own_rig)
            for index in each.get(MUTED, ()):
                put(each.animation_data.drivers[index], "mute", False)
            for key in (key for key in (part_cache.NAME, GIVEN, _FROM, _OWN_RIG, MUTED) if key in each):
                undo.callback(each.__setitem__, key, list(each[key]) if key == MUTED else each[key])
                del each[key]
        yield contents


def save_part(scene: Any) -> Saved:
    """Into the file that was opened, if that loses nothing. Otherwise into a new one beside it, which is then worn."""
    home, opened = _files_of(scene)
    for each in scene.objects:
        each.update_from_editmode()
    # Deleting an object only takes it out of this scene, and not out of those that came from the file.
    read = _contents(scene)
    held = {each for other in read if other.id_type == "SCENE" for each in other.objects}
    bpy.data.batch_remove(list((held | {each for each in read if each.id_type == "OBJECT"}) - set(scene.objects)))
    why = _why_spared(scene, opened)
    with _as_in_its_file(scene) as contents:
        if fingerprint(contents) == scene.get(_AS_SAVED):
            return Saved(None)
        path = editing.free_blend_beside(opened) if why else opened
        with editing.replacing_mesh_file(Wardrobe(home), opened, path) if why else contextlib.nullcontext():
            _pack_painted(contents)
            write_objects(path, [each for each in contents if each.id_type == "OBJECT"], contents, unit_of(scene))
        scene[_AS_SAVED] = fingerprint(contents)
    scene[_TOKEN], scene[EDITING] = scene.get(_TOKEN, scene[EDITING]), relative(path, home.parent)
    scene[_STAMP], scene[_KEEPS_ALL] = digest(path), True
    locations.store(scene, WARDROBE, [home])
    return Saved(path, opened if why else None, why)


def _why_spared(scene: Any, path: Path) -> str:
    """Empty if the file may be written over."""
    if scene[_STAMP] not in (digest(path), stamp(path)):
        return "it has changed on disk since it was opened"
    return "" if scene.get(_KEEPS_ALL) else "Blender cannot write back all that it holds"


def _pack_painted(contents: list[Any]) -> None:
    """Painted pixels are in no file yet, and the texture's own may serve other parts."""
    users: Any = bpy.data.user_map()
    for image in [each for each in bpy.data.images if each.is_dirty]:
        reached, waiting = {image}, [image]
        while waiting:
            waiting += (more := users[waiting.pop()] - reached)
            reached |= more
        if not reached.isdisjoint(contents):
            image.pack()


def close_part(scene: Any) -> None:
    home = bpy.data.scenes.get(scene[_HOME]) or next(
        (each for each in bpy.data.scenes if _FROM not in each and each != scene), None
    )
    home = home or bpy.data.scenes.new("Scene")
    for window in bpy.context.window_manager.windows:
        if window.scene == scene:
            window.scene = home
    visitors = [*scene.objects, *scene.collection.children_recursive]
    shared = {each for other in bpy.data.scenes if other != scene and _FROM not in other for each in other.objects}
    bpy.data.batch_remove(list({*_contents(scene), *visitors, scene} - shared))
    part_cache.tidy()
