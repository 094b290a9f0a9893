"""Swaps newly imported images, node groups and materials for equal ones that are there already."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ....wardrobe.format.paths import digest, located
from ...geometry.meshes import read
from ..shading import has_nodes
from . import part_cache
from .importing import Imported

SOURCE_NAME = "creature_material"  # by which items know a material, whatever it is called here
# Other values of these tell two nodes apart. The usual ones stay out of the keys, which saved files hold.
_USUAL = {"layer_name": ("", "Color"), "extension": ("REPEAT",), "mute": (False,)}


def unnumbered(name: str) -> str:
    return re.sub(r"\.\d{3}$", "", name)


def share(imported: Imported, path: Path) -> tuple[list[str], list[str]]:
    """Returns the texture files that were found, and those that are missing. Materials do without the latter."""
    found, missing = [], []
    trees = [*imported.data["node_groups"], *filter(None, (each.node_tree for each in imported.data["materials"]))]
    for image in imported.data["images"]:
        file = None if image.packed_file or image.source != "FILE" else _file_of(image)
        if file and not os.path.isfile(file):
            missing.append(str(file))
            for tree in trees:
                _do_without(tree, image)
        elif file or image.packed_file:
            found += [str(file)] if file else []
            content = digest(file) if file else hashlib.sha1(image.packed_file.data).hexdigest()
            key = part_cache.key_of(content, image.colorspace_settings.name)
            _swap(bpy.data.images, image, key, unnumbered(image.name), path.stem)
    for group in imported.data["node_groups"]:
        name = unnumbered(group.name)
        _swap(bpy.data.node_groups, group, part_cache.key_of(name, _fingerprint(group)), name, path.stem)
    for material in filter(imported.names.__contains__, imported.data["materials"]):
        name = unnumbered(imported.names[material])
        material[SOURCE_NAME] = imported.names[material]
        users = [mesh for mesh in imported.data["meshes"] if material in mesh.materials[:]]
        if material.node_tree and all(map(_is_white, users)):
            _drop_vertex_colours(material.node_tree)
        looks = _fingerprint(material.node_tree) if has_nodes(material) else material.diffuse_color[:]
        _swap(bpy.data.materials, material, part_cache.key_of(name, looks), name, path.stem)
    return found, missing


def shared_image(file: Path, is_data: bool = False) -> Any:
    key = part_cache.key_of(digest(file), "Non-Color" if is_data else "sRGB")
    if not (image := part_cache.find(bpy.data.images, key)):
        image = part_cache.keep(bpy.data.images, bpy.data.images.load(str(file)), key, file.stem, file.parent.name)
        if is_data:
            image.colorspace_settings.is_data = True
    return image


def _file_of(image: Any) -> Path:
    written = bpy.path.abspath(image.filepath, library=image.library)
    file = located(Path.cwd(), written)
    if os.path.isfile(file) and str(file) != image.filepath and not image.library:
        image.filepath = str(file)
    return file


def _swap(among: Any, data: Any, key: str, name: str, detail: str) -> None:
    if data.library:
        return
    data.use_fake_user = False
    data.pop(part_cache.KEY, None)  # the file may have been saved from a scene of ours
    if known := part_cache.find(among, key):
        data.user_remap(known)
    else:
        part_cache.keep(among, data, key, name, detail)


def _do_without(tree: Any, image: Any) -> None:
    """A missing image renders pink, and as a normal map it spoils the shading."""
    for node in [each for each in tree.nodes if getattr(each, "image", None) == image]:
        maps = [link.to_node for link in node.outputs[0].links if link.to_node.type == "NORMAL_MAP"]
        for each in (node, *maps):
            tree.nodes.remove(each)


def _is_white(mesh: Any) -> bool:
    first = mesh.color_attributes.get(mesh.color_attributes.default_color_name)
    return not first or bool(np.all(read(first.data, "color", 4) > 0.999))


def _drop_vertex_colours(tree: Any) -> None:
    """The glTF importer copies a material to multiply it by vertex colours, even if they are all white."""
    for node in [each for each in tree.nodes if each.type == "VERTEX_COLOR" and each.layer_name in ("", "Color")]:
        for mix in [link.to_node for link in node.outputs[0].links]:
            if mix.type == "MIX" and mix.blend_type == "MULTIPLY":
                by_vertex = mix.inputs[6].is_linked and mix.inputs[6].links[0].from_node == node
                bypass(tree, mix, mix.inputs[7 if by_vertex else 6])
        if not any(output.is_linked for output in node.outputs):
            tree.nodes.remove(node)


def bypass(tree: Any, node: Any, source: Any) -> None:
    """Removes `node`, and gives what it fed the link or the value of its input `source`."""
    targets = [link.to_socket for output in node.outputs for link in output.links]
    for target in targets:
        if source.is_linked:
            tree.links.new(source.links[0].from_socket, target)
        else:
            set_value(target, source.default_value)
    tree.nodes.remove(node)


def set_value(socket: Any, value: Any) -> None:
    """As Blender would convert it along a link."""
    numbers = np.atleast_1d(np.array(value, float))
    if socket.type == "VALUE":
        socket.default_value = float(numbers[:3].mean())
    elif socket.type in ("RGBA", "VECTOR"):
        socket.default_value = [*np.resize(numbers[:3], 3), 1][: len(socket.default_value)]


def _fingerprint(tree: Any) -> list[str]:
    def value(socket: Any) -> Any:
        held = getattr(socket, "default_value", None)
        return np.round(np.array(held, float), 4).tolist() if socket.type in ("VALUE", "RGBA", "VECTOR") else None

    def facts(node: Any) -> Any:
        sockets = node.outputs if node.type in ("RGB", "VALUE") else node.inputs
        used = getattr(node, "image", None) or getattr(node, "node_tree", None)
        ramp = [(each.position, each.color[:]) for each in node.color_ramp.elements] if node.type == "VALTORGB" else ()
        modes = [getattr(node, name, "") for name in ("blend_type", "operation", "uv_map", "attribute_name", "label")]
        modes += [(name, it) for name, usual in _USUAL.items() if (it := getattr(node, name, usual[0])) not in usual]
        values = [value(each) for each in sockets if each.is_output or not each.is_linked]
        return node.bl_idname, values, used and (used.get(part_cache.KEY) or unnumbered(used.name)), ramp, modes

    links = [(each.from_node.type, each.from_socket.identifier, each.to_socket.identifier) for each in tree.links]
    return sorted(map(ascii, [*(facts(each) for each in tree.nodes if each.type != "FRAME"), *links]))
