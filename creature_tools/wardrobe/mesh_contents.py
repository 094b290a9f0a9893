"""What a mesh file holds, by name. glTF is read here; other formats need Blender."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import CreatureError
from .gltf_files import damaged, gltf_document, gltf_files


@dataclass(frozen=True)
class Contents:
    objects: dict[str, list[str]]  # each mesh object's materials
    bones: list[str]
    groups: list[str]  # vertex groups
    missing_textures: list[str]
    bound: list[str]  # the objects that its bones move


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
        raise damaged(path) from None
    missing = [str(each) for each in gltf_files(path, document, "images") if not os.path.exists(each)]
    return Contents(objects, bones, bones, missing, bound)


def _below(joints: list[int], nodes: list[Any]) -> set[int]:
    found, waiting = set(), list(joints)
    while waiting:
        if (index := waiting.pop()) not in found:
            found.add(index)
            waiting += nodes[index].get("children", [])
    return found
