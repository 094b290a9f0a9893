"""Gives one character its colours and images without changing another's.

A shared material reads colours and numbers from properties of the object, and stays as it was for an object that has
none. Only an image needs a copy of the material, and all who wear that image share the copy.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import bpy

from ...storage import folded, suggestion
from ...wardrobe.format.items import Paint
from ...wardrobe.lint import material_key
from ...wardrobe.solver import Paints
from .loading import part_cache
from .loading.sharing import SOURCE_NAME, set_value, shared_image
from .shading import shown_shader

PREFIX = "paint_"  # of object properties, and of the Mix nodes that read them
DECAL = "Creature decal"


def paint(wearer: Any, paints: Paints, locate: Callable[[str], Path]) -> list[str]:
    """Returns warnings."""
    warnings: list[str] = []
    values: dict[str, Any] = {}
    for slot, material in zip(wearer.material_slots, wearer.data.materials):
        table = _table_for(material, paints) if material and paints else {}
        is_artists = slot.link == "OBJECT" and slot.material and part_cache.KEY not in slot.material
        if is_artists or (not table and slot.link == "DATA"):
            continue
        images = {name: locate(value) for name, value in table.items() if isinstance(value, str)}
        warnings += [
            f"The image '{file}' is missing. Copy it there." for file in images.values() if not os.path.isfile(file)
        ]
        if table:
            _use_nodes(material)
        look = _with_images(material, {name: file for name, file in images.items() if os.path.isfile(file)}, warnings)
        if slot.material != look:
            slot.link = "OBJECT"
            slot.material = None if look == material else look
            slot.link = "DATA" if look == material else "OBJECT"
        for name, value in table.items():
            if not isinstance(value, str):
                readable = re.sub(r"[^a-z0-9]+", "_", folded(name))[:24]
                attribute = f"{PREFIX}{readable}_{part_cache.key_of(material.get(part_cache.KEY), folded(name))[:6]}"
                if attribute in look.node_tree.nodes or _wire(look, name, attribute, warnings):
                    values[attribute] = [*value[:3], 1.0] if isinstance(value, tuple) else [value] * 3 + [1.0]
    if values != {key: list(value) for key, value in wearer.items() if key.startswith(PREFIX)}:
        for key in [key for key in wearer.keys() if key.startswith(PREFIX)]:  # noqa: SIM118
            del wearer[key]
        for key, value in values.items():
            wearer[key] = value
        wearer.update_tag(refresh={"OBJECT"})
    return warnings


def _table_for(material: Any, paints: Paints) -> dict[str, Paint]:
    name = material.get(SOURCE_NAME, material.name)
    fitting = (table for each, table in paints.items() if material_key(each) == material_key(name))
    return paints.get(name) or next(fitting, {})


def _use_nodes(material: Any) -> None:
    if material.node_tree is None:
        material.use_nodes = True
        shown_shader(material).inputs["Base Color"].default_value = material.diffuse_color


def _node_called(material: Any, name: str) -> Any:
    return next(
        (node for node in material.node_tree.nodes if folded(name) in map(folded, (node.name, node.label))), None
    )


def _input_called(material: Any, name: str) -> Any:
    """The base colour has a fixed order, whichever was wired first: its own value, the tint, the decal."""
    shader, name = shown_shader(material), folded(name)
    wanted = "base color" if name in ("tint", "decal") else name
    inputs = (each for each in shader.inputs if each.type in ("RGBA", "VALUE")) if shader else ()
    socket = next((each for each in inputs if folded(each.name) == wanted), None)
    later = {"decal": (), "tint": (DECAL,)}.get(name, (DECAL, f"{PREFIX}tint_"))
    while socket and socket.is_linked and later and socket.links[0].from_node.name.startswith(later):
        socket = socket.links[0].from_node.inputs[6]
    return socket


def _unknown(material: Any, name: str, kind: str) -> str:
    shader = shown_shader(material)
    known = [node.label or node.name for node in material.node_tree.nodes] + ["tint", "decal"]
    hint = suggestion(name, known + (shader.inputs.keys() if shader else []))
    return f"The material '{material.get(SOURCE_NAME)}' has no {kind} '{name}' to set.{hint}"


def _mix_before(tree: Any, sockets: list[Any], name: str) -> Any:
    """A Mix node that passes on what fed `sockets`, until its factor rises."""
    mix = tree.nodes.new("ShaderNodeMix")
    mix.name, mix.data_type, mix.inputs[0].default_value = name, "RGBA", 0
    mix.location = sockets[0].node.location.x - 220, sockets[0].node.location.y + 260
    if sockets[0].is_linked:
        tree.links.new(sockets[0].links[0].from_socket, mix.inputs[6])
    else:
        set_value(mix.inputs[6], sockets[0].default_value)
    for socket in sockets:
        tree.links.new(mix.outputs[2], socket)
    return mix


def _wire(material: Any, name: str, attribute: str, warnings: list[str]) -> bool:
    tree, node = material.node_tree, _node_called(material, name)
    if node and not node.name.startswith(PREFIX) and (used := [each for each in node.outputs if each.is_linked]):
        sockets = [link.to_socket for link in used[0].links]
    elif socket := _input_called(material, name):
        sockets, node = [socket], None
    else:
        warnings.append(_unknown(material, name, "colour or number"))
        return False
    mix = _mix_before(tree, sockets, attribute)
    mix.blend_type = "MULTIPLY" if folded(name) == "tint" and not node else "MIX"
    reader = tree.nodes.new("ShaderNodeAttribute")
    reader.attribute_type, reader.attribute_name = "OBJECT", attribute
    reader.location = mix.location.x - 200, mix.location.y
    tree.links.new(reader.outputs["Alpha"], mix.inputs[0])  # 0 where the object lacks the property
    tree.links.new(reader.outputs["Color"], mix.inputs[7])
    return True


def _with_images(material: Any, files: Mapping[str, Path], warnings: list[str]) -> Any:
    images = {}
    for name, file in sorted(files.items()):
        node, socket = _node_called(material, name), _input_called(material, name)
        if node and node.type == "TEX_IMAGE":
            images[name] = shared_image(file, bool(node.image and node.image.colorspace_settings.is_data))
        elif socket:
            images[name] = shared_image(file, socket.type == "VALUE")
        else:
            warnings.append(_unknown(material, name, "image"))
    if not images:
        return material
    key = part_cache.key_of(
        material.get(part_cache.KEY), [(name, image[part_cache.KEY]) for name, image in images.items()]
    )
    if look := part_cache.find(bpy.data.materials, key):
        return look
    look = material.copy()
    for name, image in images.items():
        _lay_image(look, name, image)
    title = f"{material.name} {' '.join(files[name].stem for name in images)}"
    return part_cache.keep_variation(bpy.data.materials, look, key, title)


def _lay_image(material: Any, name: str, image: Any) -> None:
    tree, node = material.node_tree, _node_called(material, name)
    if not node or node.type != "TEX_IMAGE":
        socket, node = _input_called(material, name), tree.nodes.new("ShaderNodeTexImage")
        node.location = socket.node.location.x - 560, socket.node.location.y + 560
        if folded(name) == "decal":
            mix, node.extension = _mix_before(tree, [socket], DECAL), "CLIP"
            tree.links.new(node.outputs["Alpha"], mix.inputs[0])
            socket = mix.inputs[7]
        tree.links.new(node.outputs["Color"], socket)
    node.image = image
