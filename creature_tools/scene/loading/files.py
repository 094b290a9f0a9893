"""Opens a creature's file in place of the current one, and saves the result."""

from __future__ import annotations

import codecs
import contextlib
import hashlib
import math
import os
import re
import signal
import struct
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import bpy

from ... import outputs
from ...errors import CreatureError
from ...silence import STDERR, STDOUT, silenced
from ...storage import PathLike, check_readable, check_writable, read_text, replacing
from ...wardrobe.gltf_files import gltf_document, gltf_files, gltf_with, is_gltf
from .. import compat
from ..clips.playback import set_frame_range
from ..lookup import matching_names
from ..rigs import bone_path
from ..scenes import scratch_scene
from . import blend_version, bvh, dependencies, gltf_rate

ENDINGS = (".blend", ".glb", ".gltf", ".fbx", ".bvh")

_GZIP = b"\x1f\x8b"
_SIGNATURES = {
    ".blend": (b"BLENDER", _GZIP, blend_version.ZSTD),
    ".glb": (b"glTF",),
    ".gltf": (b"{",),
    ".fbx": (b"Kaydara FBX Binary",),
    ".bvh": (b"HIERARCHY", b"Hierarchy", b"hierarchy"),
}


_inputs: list[str] = []  # of the running command: Blender does not know where an import came from


@contextlib.contextmanager
def working_on(inputs: Sequence[str]) -> Iterator[None]:
    """The creature's file comes first."""
    _inputs[:] = inputs
    try:
        yield
    finally:
        _inputs.clear()


def input_path() -> str:
    """The file that is worked on. Empty for one that was never saved."""
    return _inputs[0] if _inputs else bpy.data.filepath


def input_name() -> str:
    return Path(input_path()).stem


def in_use(more: Iterable[PathLike] = ()) -> list[PathLike]:
    """The open file, the running command's inputs and `more`, with all that they read."""
    given = dict.fromkeys([*_inputs, *more])
    return [*given, *(path for each in given for path in dependencies.of_model(each)), *dependencies.of_open_file()]


def new_file() -> None:
    with silenced(STDOUT, STDERR):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def open_file(path: PathLike, action: str = "") -> None:
    """Opens or imports `path`, with scripts off. An import takes its frame rate and range from `action`."""
    ending = checked_ending(path)
    whole_path = os.path.abspath(path)
    if ending == ".blend":
        _read(path, bpy.ops.wm.open_mainfile, filepath=whole_path, use_scripts=False)
        blend_version.check_libraries()
        return
    new_file()
    if is_gltf(Path(path)):
        adopt_gltf_rate(Path(whole_path), action)
    if ending == ".bvh":
        _import_bvh(path, adopt_rate=True)
    else:
        import_file(path)
    for each in bpy.data.actions:
        each.use_fake_user = True
    _fit_frame_range(action)


def import_file(path: PathLike, stand_in: PathLike = "", **options: Any) -> None:
    """Adds a glTF, FBX or BVH file to the current scene. A `stand_in` is read in its place; messages name `path`."""
    whole_path = os.path.abspath(stand_in or path)
    if Path(path).suffix.lower() == ".fbx":
        enable("io_scene_fbx")
        _read(path, bpy.ops.import_scene.fbx, filepath=whole_path, **options)
    elif Path(path).suffix.lower() == ".bvh":
        _import_bvh(path, **options)
    else:
        enable("io_scene_gltf2")
        with _as_blender_reads(Path(whole_path)) as plain:
            _read(path, bpy.ops.import_scene.gltf, filepath=str(plain), disable_bone_shape=True, **options)


def _import_bvh(path: PathLike, adopt_rate: bool = False) -> None:
    """With Blender's own axes, scale and first frame. The scene takes the file's rate, or the keys the scene's."""
    take, scene, collection = bvh.read_take(path), bpy.context.scene, bpy.context.collection
    render = scene.render
    if adopt_rate:
        render.fps, render.fps_base = round(take.rate), round(take.rate) / take.rate
    enable("io_anim_bvh")
    # The importer changes the mode and the selection, and ignores `fps_base`.
    with tempfile.TemporaryDirectory() as folder, scratch_scene() as scratch:
        (plain := Path(folder, "take.bvh")).write_text(take.as_text(1 / take.rate / render.fps_base), encoding="ascii")
        _read(path, bpy.ops.import_anim.bvh, filepath=str(plain), use_fps_scale=not adopt_rate)
        rig: Any = scratch.objects[0]
        collection.objects.link(rig)
    action, bones = rig.animation_data.action, [rig.data.bones[str(number)] for number in range(len(take.names))]
    rig.name = rig.data.name = action.name = Path(path).stem
    if slot := compat.slot_for(action, rig):
        slot.name_display = rig.name
    curves = [(curve, *curve.data_path.split('"')) for curve in compat.curves(action, rig)]
    compat.assign(rig, None)  # or each new name would be looked for in every curve
    for bone in bones:
        bone.name = f"~{bone.name}"  # a joint may be called by a number
    for bone, name in zip(bones, take.names, strict=True):
        bone.name = name
    for curve, _, number, field in curves:
        curve.group.name = bones[int(number)].name
        curve.data_path = bone_path(bones[int(number)].name) + field.removeprefix("]")
    compat.assign(rig, action)


@contextlib.contextmanager
def _as_blender_reads(path: Path) -> Iterator[Path]:
    """A copy of a glTF file, if it has a byte order mark or names a file otherwise than the disk does."""
    with path.open("rb") as file:
        needs_copy = file.read(3) == codecs.BOM_UTF8
    document: dict[str, Any] = {}
    try:
        document = gltf_document(path)
        for kind in ("buffers", "images"):
            files = gltf_files(path, document, kind)
            entries = [each for each in document.get(kind, []) if not each.get("uri", "data:").startswith("data:")]
            for entry, file in zip(entries, files):
                needs_copy |= os.path.exists(file) and not os.path.exists(path.parent / unquote(entry["uri"]))
                entry["uri"] = quote(os.fsencode(file.as_posix()))
    except (CreatureError, AttributeError):  # the importer says more closely what is wrong, if it gets past the mark
        if needs_copy and not document:
            raise
    if not needs_copy:
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, path.name)).write_bytes(gltf_with(path.read_bytes(), document))
        yield copy


def checked_ending(path: PathLike) -> str:
    check_readable(path)
    ending = Path(path).suffix.lower()
    if ending not in ENDINGS:
        raise CreatureError(f"Cannot open '{path}': only {', '.join(ENDINGS)} files. Export it as one of those.")
    with open(path, "rb") as file:
        head = file.read(4096)
    if head.startswith(b"version https://git-lfs"):
        raise CreatureError(f"'{path}' is only a Git LFS pointer. Run 'git lfs pull' to get the file.")
    if ending == ".fbx" and head.lstrip().startswith((b"; FBX", b"FBXHeaderExtension")):
        raise CreatureError(f"'{path}' is an ASCII FBX file, which Blender cannot read. Export it as binary FBX.")
    if ending == ".gltf" and not head.startswith(_SIGNATURES[".glb"]):
        read_text(path, most_bytes=math.inf)
    if ending == ".bvh" and head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        read_text(path, bvh.MOST_BYTES)  # which says how to save it
    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if not start.startswith(_SIGNATURES[ending]):
        actual = [each for each in (".glb", ".fbx", ".blend") if start.startswith(_SIGNATURES[each][0])]
        advice = f"It looks like a {actual[0]} file: rename it." if actual else "Save or export it again."
        raise CreatureError(f"'{path}' is not a {ending} file inside. {advice}")
    if ending == ".glb" and (len(head) < 12 or struct.unpack_from("<I", head, 8)[0] > os.path.getsize(path)):
        raise CreatureError(f"'{path}' is cut off. Copy or export it again.")
    if ending == ".blend":
        blend_version.check_file(path)
    return ending


def enable(importer: str) -> None:
    import addon_utils  # the wheel has it only after bpy

    if not addon_utils.check(importer)[1]:  # the user may have turned it off
        with silenced(STDOUT, STDERR):
            addon_utils.enable(importer)


def call_operator(operator: Callable[..., Any], **options: Any) -> set[str]:
    """Runs an importer or exporter in silence. Ctrl-C stays a KeyboardInterrupt.

    Blender turns whatever an operator raises into a RuntimeError, and some operators swallow it.
    """
    pressed: list[KeyboardInterrupt] = []

    def interrupt(*arguments: Any) -> None:
        try:
            handler(*arguments)
        except KeyboardInterrupt as error:
            pressed.append(error)
            raise

    with contextlib.ExitStack() as undo:
        handler: Any = signal.getsignal(signal.SIGINT)
        if callable(handler):  # else Ctrl-C is ignored, or is Blender's own affair
            signal.signal(signal.SIGINT, interrupt)
            undo.callback(signal.signal, signal.SIGINT, handler)
        try:
            with silenced(STDOUT, STDERR):
                return operator(**options)
        finally:
            if pressed:
                raise KeyboardInterrupt from None


def _read(path: PathLike, operator: Callable[..., Any], **options: Any) -> None:
    try:
        result = call_operator(operator, **options)
    except RuntimeError as error:
        raise CreatureError(
            f"Cannot read '{path}': it is cut off, damaged, or too new for Blender {bpy.app.version_string} "
            f"({blenders_words(error)}). Copy or export it again."
        ) from error
    if "FINISHED" not in result:
        raise CreatureError(f"Cannot read '{path}': Blender gave up on it. Copy or export it again.")


def blenders_words(error: RuntimeError) -> str:
    """The cause, out of an operator's report, which may be a whole traceback."""
    lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith(("Location:", " "))]
    return re.sub(r"^(Error: |Python: )+", "", lines[-1]).rstrip(". ") if lines else "no reason given"


def adopt_gltf_rate(path: Path, action: str) -> None:
    clips = gltf_rate.key_intervals(path)
    render = bpy.context.scene.render
    # Each clip votes, so that a file with two rates gets that of most clips and not a multiple of both.
    votes = [
        rate for intervals in clips.values() if len(intervals) > 1 and (rate := gltf_rate.frame_rate(intervals, 0))
    ]
    rate = max(votes, key=votes.count, default=render.fps)
    # The user may have copied the name from Blender, where an importer added "_<object>".
    asked = matching_names(action, list(clips)) or sorted(
        (name for name in clips if action.casefold().startswith(f"{name.casefold()}_")), key=len, reverse=True
    )
    render.fps = gltf_rate.frame_rate(clips[asked[0]], rate) if asked else rate
    render.fps_base = 1


def _fit_frame_range(action: str) -> None:
    asked = matching_names(action, bpy.data.actions.keys(), bpy.data.objects.keys())
    playing = [each.animation_data.action for each in bpy.data.objects if each.animation_data]
    clip = next(filter(None, [*map(bpy.data.actions.get, asked), *playing, *bpy.data.actions]), None)
    if clip:
        first, last = clip.frame_range
        set_frame_range(bpy.context.scene, math.floor(first + 0.01), math.ceil(last - 0.01))


def check_blend_output(path: PathLike) -> None:
    if Path(path).suffix.lower() != ".blend":
        raise CreatureError(f"Cannot write '{path}': the result is a Blender file. Give a name that ends in .blend.")
    check_writable(path)


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """For a file that the user has named whole. Refuses all that is `in_use`, with `inputs`."""
    outputs.check_named([path], in_use(inputs))


def save_blend(path: PathLike) -> str:
    """Saves a copy of the open file, whole or not at all, and with no .blend1 beside it. Returns its digest."""
    check_blend_output(path)
    check_output(path)
    blend_version.check_libraries()
    for action in bpy.data.actions:
        if not action.users and not action.library:  # a source clip that a new one has displaced
            action.use_fake_user = True
    with replacing(path) as temporary:
        try:
            call_operator(bpy.ops.wm.save_as_mainfile, filepath=str(temporary), copy=True, relative_remap=True)
        except RuntimeError as error:
            # Blender also raises for what it merely could not pack, after saving all the rest.
            if not temporary.exists():
                raise CreatureError(f"Cannot write '{path}': {blenders_words(error)}. Choose another path.") from error
        finally:
            Path(f"{temporary}@").unlink(missing_ok=True)  # Blender's own unfinished file
        with temporary.open("rb") as saved:
            return hashlib.file_digest(saved, "sha256").hexdigest()
