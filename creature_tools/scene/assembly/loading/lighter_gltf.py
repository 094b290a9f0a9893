"""A stand-in for a glTF file, without what a part does not need. Clips are most of the time that an import takes."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ....wardrobe.mesh_contents import gltf_contents, gltf_document, gltf_files, gltf_with

_FOR_A_SURVEY = ("POSITION", "TEXCOORD_0", "COLOR_0", "JOINTS_0", "WEIGHTS_0")
_HARMLESS = ("KHR_materials_", "KHR_texture_")  # extensions that refer to no accessor or view


@contextlib.contextmanager
def lighter(path: Path, clips: bool, normals: bool) -> Iterator[Path]:
    """Without `normals`, a vertex keeps only its place, weights, and first UV and colour."""
    gltf_contents(path, document := gltf_document(path))
    if clips or not (document.pop("animations", None) or not normals):
        yield path
        return
    with contextlib.suppress(LookupError, TypeError, AttributeError):  # the importer says what is wrong with it
        if all(each.startswith(_HARMLESS) for each in document.get("extensionsUsed", ())):
            _trim(document, normals)
    for kind in ("buffers", "images"):
        entries = [each for each in document.get(kind, []) if not each.get("uri", "data:").startswith("data:")]
        for entry, file in zip(entries, gltf_files(path, document, kind)):
            entry["uri"] = quote(file.absolute().as_posix())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, path.name).write_bytes(gltf_with(path.read_bytes(), document))
        yield Path(folder, path.name)


def _trim(document: dict[str, Any], normals: bool) -> None:
    """Keeps the accessors and views that meshes, skins and images use."""
    primitives = [each for mesh in document.get("meshes", ()) for each in mesh["primitives"]]
    for each in () if normals else primitives:
        each["attributes"] = {name: it for name, it in each["attributes"].items() if name in _FOR_A_SURVEY}
    tables = [table for each in primitives for table in (each["attributes"], *each.get("targets", ()))]
    users = [(table, name) for table in tables for name in table] + [(each, "indices") for each in primitives]
    _keep_used(document, "accessors", users + [(each, "inverseBindMatrices") for each in document.get("skins", ())])
    accessors = document["accessors"]
    sparse = [each["sparse"][part] for each in accessors if "sparse" in each for part in ("indices", "values")]
    _keep_used(
        document, "bufferViews", [(it, "bufferView") for it in (*accessors, *sparse, *document.get("images", ()))]
    )


def _keep_used(document: dict[str, Any], kind: str, users: list[tuple[dict[str, Any], str]]) -> None:
    users = [(table, key) for table, key in users if key in table]
    numbers = {old: new for new, old in enumerate(sorted({table[key] for table, key in users}))}
    document[kind] = [document[kind][each] for each in numbers]
    for table, key in users:
        table[key] = numbers[table[key]]
