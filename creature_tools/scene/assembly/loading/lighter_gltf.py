"""A stand-in for a glTF file, without what a part does not need. Clips are most of the time that an import takes."""

from __future__ import annotations

import base64
import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from ....motion.math.rotations import Floats
from ....wardrobe.gltf_files import GLTF_FLOAT, binary_of, buffers_of, gltf_document, gltf_files, gltf_with
from ....wardrobe.mesh_contents import gltf_contents

_FOR_A_SURVEY = ("POSITION", "TEXCOORD_0", "COLOR_0", "JOINTS_0", "WEIGHTS_0")
_HARMLESS = ("KHR_materials_", "KHR_texture_")  # extensions that refer to no accessor or view
_NUMBERS = {5121: "u1", 5123: "<u2", GLTF_FLOAT: "<f4"}  # that weights and colours may be stored as


@contextlib.contextmanager
def lighter(path: Path, clips: bool, normals: bool) -> Iterator[Path]:
    """Without `normals`, a vertex keeps only its place, strongest weight, and first UV and colour."""
    gltf_contents(path, document := gltf_document(path))
    if clips or not (document.pop("animations", None) or not normals):
        yield path
        return
    raw = path.read_bytes()
    with contextlib.suppress(LookupError, TypeError, AttributeError, ValueError, OSError):  # the importer says more
        if all(each.startswith(_HARMLESS) for each in document.get("extensionsUsed", ())):
            if not normals:
                _thin_vertices(document, buffers_of(document, binary_of(raw), path.parent))
            _trim(document)
    for kind in ("buffers", "images"):
        entries = [each for each in document.get(kind, []) if not each.get("uri", "data:").startswith("data:")]
        for entry, file in zip(entries, gltf_files(path, document, kind)):
            entry["uri"] = quote(file.absolute().as_posix())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, path.name).write_bytes(gltf_with(raw, document))
        yield Path(folder, path.name)


def _thin_vertices(document: dict[str, Any], buffers: list[Any]) -> None:
    """The importer sets weights one by one, and white vertex colours change nothing."""
    primitives = [each for mesh in document.get("meshes", ()) for each in mesh["primitives"]]
    for each in primitives:
        each["attributes"] = {name: it for name, it in each["attributes"].items() if name in _FOR_A_SURVEY}
    tables, accessors = [each["attributes"] for each in primitives], document["accessors"]
    for number in {each["WEIGHTS_0"] for each in tables if "WEIGHTS_0" in each}:
        weights = _shares(accessors[number], document, buffers)
        strongest = (np.eye(4, dtype="<f4")[weights.argmax(axis=1)] * weights.any(axis=1, keepdims=True)).tobytes()
        uri = f"data:application/octet-stream;base64,{base64.b64encode(strongest).decode()}"
        view = {"buffer": len(document["buffers"]), "byteLength": len(strongest)}
        place = {"bufferView": len(document["bufferViews"]), "componentType": GLTF_FLOAT}
        accessors[number] = place | {"count": len(weights), "type": "VEC4"}
        document["buffers"].append({"uri": uri, "byteLength": len(strongest)})
        document["bufferViews"].append(view)
    tinted = [each for each in tables if "COLOR_0" in each]
    if all((_shares(accessors[each["COLOR_0"]], document, buffers) == 1).all() for each in tinted):
        for each in tinted:
            del each["COLOR_0"]


def _shares(accessor: dict[str, Any], document: dict[str, Any], buffers: list[Any]) -> Floats:
    """From 0 to 1, a row for each vertex."""
    if "sparse" in accessor:
        raise ValueError("left to the importer")
    view, kind = document["bufferViews"][accessor["bufferView"]], np.dtype(_NUMBERS[accessor["componentType"]])
    width, start = int(accessor["type"][3:]), view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
    strides = view.get("byteStride") or width * kind.itemsize, kind.itemsize
    rows = np.ndarray((accessor["count"], width), kind, buffers[view["buffer"]], start, strides)
    return rows if kind.kind == "f" else rows / np.iinfo(kind).max


def _trim(document: dict[str, Any]) -> None:
    """Keeps the accessors and views that meshes, skins and images use."""
    primitives = [each for mesh in document.get("meshes", ()) for each in mesh["primitives"]]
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
