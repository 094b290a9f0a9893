"""The files that the open file, or a model on disk, reads: textures, buffers, libraries, sounds and the like."""

from __future__ import annotations

import contextlib
import glob
import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ...errors import CreatureError
from ...silence import STDERR, STDOUT, silenced
from ...storage import PathLike, same_file
from ...wardrobe.gltf_files import gltf_document, gltf_files, is_gltf

# A record of a binary FBX file that names a texture, up to the length of its text.
_FBX_FILE_NAME = re.compile(rb"(?:\x10RelativeFilename|\x08File[Nn]ame)S(....)", re.DOTALL)
_LONGEST_PATH = 4096  # bytes: a longer match is chance, in the midst of other data


def of_open_file() -> list[str]:
    """Itself too, and those that are missing."""
    paths = [bpy.data.filepath, *bpy.utils.blend_paths(absolute=True)]
    paths += [path for image in bpy.data.images for path in _image_files(image)]
    return [os.path.normpath(path) for path in paths if path]


def _image_files(image: Any) -> list[str]:
    """With each tile or frame."""
    if not image.filepath:
        return []
    path = bpy.path.abspath(image.filepath, library=image.library)
    if image.source == "TILED":
        tiles = [(each.number, divmod(each.number - 1001, 10)) for each in image.tiles]
        return [path.replace("<UDIM>", str(n)).replace("<UVTILE>", f"u{u + 1}_v{v + 1}") for n, (v, u) in tiles]
    if image.source == "SEQUENCE":
        return [path, *glob.glob(re.sub(r"\d+(?=\.\w+$)", "[0-9]*", glob.escape(path)))]
    return [path]


def of_model(path: PathLike) -> list[str]:
    """What a glTF or FBX file names, there or not. Nothing for a file of another kind, or one that cannot be read."""
    path = Path(os.path.abspath(path))
    with contextlib.suppress(CreatureError, OSError):  # whoever imports it says what is wrong
        if is_gltf(path):
            document = gltf_document(path)
            return [str(each) for kind in ("buffers", "images") for each in gltf_files(path, document, kind)]
        if path.suffix.lower() == ".fbx" and path.is_file():
            return _of_fbx(path)
    return []


def _of_fbx(path: Path) -> list[str]:
    raw, found = path.read_bytes(), set()
    for match in _FBX_FILE_NAME.finditer(raw):
        if 0 < (length := struct.unpack("<I", match[1])[0]) <= _LONGEST_PATH:
            name = raw[match.end() : match.end() + length].decode(errors="replace").replace("\\", "/")
            # The importer also looks for the bare name beside the file.
            found |= {os.path.normpath(path.parent / each) for each in (name, Path(name).name) if "\0" not in name}
    return sorted(each for each in found if not os.path.isdir(each))


def of_blend(path: PathLike) -> list[str]:
    """The images of a .blend file that is not open, and the libraries that its objects come from."""
    with contextlib.suppress(OSError), linked(path, "images", "objects"):
        return of_open_file()
    return []


@contextlib.contextmanager
def linked(path: PathLike, *kinds: str) -> Iterator[None]:
    """Links data of these kinds from a .blend file for a moment. With no kinds, one small piece of any."""
    if same_file(path, bpy.data.filepath):
        yield
        return
    before = set(_linked_data())
    try:
        loading: Any = bpy.data.libraries.load(os.path.abspath(path), link=True)
        with silenced(STDOUT, STDERR), loading as (held, wanted):
            for kind in kinds:
                setattr(wanted, kind, list(getattr(held, kind)))
            small_first = ("armatures", "worlds", "materials", "meshes", "actions", "objects", "scenes")
            if not kinds and (kind := next((each for each in small_first if getattr(held, each)), "")):
                setattr(wanted, kind, list(getattr(held, kind)[:1]))
        yield
    finally:
        new = set(_linked_data()) - before
        libraries = [each for each in new if isinstance(each, bpy.types.Library)]
        bpy.data.batch_remove(list(new.difference(libraries)))
        bpy.data.batch_remove(libraries)


def _linked_data() -> list[Any]:
    return [each for library in bpy.data.libraries for each in (library, *library.users_id)]
