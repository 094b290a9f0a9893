"""What a mesh file holds, by name. glTF is read here; other formats need Blender."""

from __future__ import annotations

import json
import os
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..errors import CreatureError
from ..storage import check_readable
from .format.paths import located


@dataclass(frozen=True)
class Contents:
    objects: dict[str, list[str]]  # each mesh object's materials
    bones: list[str]
    groups: list[str]  # vertex groups
    missing_textures: list[str]
    bound: list[str]  # the objects that its bones move


def is_gltf(path: Path) -> bool:
    return path.suffix.lower() in (".glb", ".gltf")


def gltf_document(path: Path) -> dict[str, Any]:
    check_readable(path)
    try:
        with open(path, "rb") as file:
            head = file.read(20)
            text = file.read(struct.unpack_from("<I", head, 12)[0]) if head[:4] == b"glTF" else head + file.read()
        return dict(json.loads(text))
    except (OSError, ValueError, TypeError, RecursionError, struct.error):
        raise _damaged(path) from None


def gltf_with(raw: bytes, document: dict[str, Any]) -> bytes:
    """The bytes of a .gltf or .glb file, with this document in place of its own."""
    text = json.dumps(document).encode()
    if raw[:4] != b"glTF":
        return text
    text += b" " * (-len(text) % 4)
    rest = raw[20 + struct.unpack_from("<I", raw, 12)[0] :]
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON") + text + rest


def gltf_file(folder: Path, uri: str) -> Path:
    """Files from Windows have backslashes, and names in another letter case than on disk."""
    return located(folder, unquote(uri))


def gltf_files(path: Path, document: dict[str, Any], kind: str) -> list[Path]:
    """The "buffers" or "images" that lie in files of their own."""
    try:
        uris = [each["uri"] for each in document.get(kind, []) if "uri" in each]
        return [gltf_file(path.parent, uri) for uri in uris if not uri.startswith("data:")]
    except (TypeError, AttributeError):
        raise _damaged(path) from None


def gltf_contents(path: Path, document: dict[str, Any] | None = None) -> Contents:
    document = gltf_document(path) if document is None else document
    for buffer in gltf_files(path, document, "buffers"):
        if not os.path.exists(buffer):
            raise CreatureError(f"'{path}' needs '{buffer}', which does not exist. Copy it there.")
    try:
        nodes, materials, objects = document.get("nodes", []), document.get("materials", []), {}
        joints = [joint for skin in document.get("skins", []) for joint in skin["joints"]]
        carried, bound = _below(joints, nodes), []
        for index, node in enumerate(nodes):
            if "mesh" in node:
                mesh = document["meshes"][node["mesh"]]
                used = [each["material"] for each in mesh["primitives"] if "material" in each]
                name = node.get("name") or mesh.get("name") or f"Mesh_{index}"
                objects[str(name)] = [str(materials[each].get("name", f"Material_{each}")) for each in used]
                bound += [str(name)] if "skin" in node or index in carried else []
        bones = [str(nodes[joint].get("name", "")) for joint in joints]
    except (LookupError, TypeError, AttributeError):
        raise _damaged(path) from None
    missing = [str(each) for each in gltf_files(path, document, "images") if not os.path.exists(each)]
    return Contents(objects, bones, bones, missing, bound)


def _below(joints: list[int], nodes: list[Any]) -> set[int]:
    found, waiting = set(), list(joints)
    while waiting:
        if (index := waiting.pop()) not in found:
            found.add(index)
            waiting += nodes[index].get("children", [])
    return found


def _damaged(path: Path) -> CreatureError:
    return CreatureError(f"Cannot read '{path}': it is cut off or damaged. Copy or export it again.")
