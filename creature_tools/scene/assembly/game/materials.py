"""One plain material for each look, since no exporter or engine reads colours from the object."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ...materials import to_srgb
from ...render.images import as_bytes, png
from ..loading import part_cache
from ..loading.sharing import bypass, set_value
from ..painting import DECAL, PREFIX
from ..shading import finish_of, shown_shader
from .tiles import Painter

_LARGEST_IMAGE = 4096


def plain_material(material: Any, wearer: Any, bake_tints: bool) -> Any:
    """glTF can multiply a texture by a colour. For FBX, `bake_tints` paints it into a copy of the texture."""
    nodes = material.node_tree.nodes if material and material.node_tree else {}
    wired = sorted(name for name in nodes.keys() if name.startswith(PREFIX))  # noqa: SIM118
    if not wired and DECAL not in nodes:
        return material
    values = {name: tuple(wearer[name]) for name in wired if name in wearer}
    values = {name: each for name, each in values.items() if each != (1, 1, 1, 1) or nodes[name].blend_type == "MIX"}
    key = part_cache.key_of(material.get(part_cache.KEY), values, bake_tints)
    if plain := part_cache.find(bpy.data.materials, key):
        return plain
    words = [as_bytes(to_srgb(np.array(each[:3]))).tobytes().hex() for each in values.values()]
    plain = part_cache.keep_variation(
        bpy.data.materials, material.copy(), key, " ".join([material.name, *(words or ["plain"])])
    )
    for name in wired:
        _settle(plain.node_tree, plain.node_tree.nodes[name], values.get(name))
    shader, nodes = shown_shader(plain), plain.node_tree.nodes
    is_baked = DECAL in nodes or (bake_tints and any(name in nodes for name in wired))
    if is_baked and (socket := finish_of(plain).colour):
        _bake(plain, socket)
    if shader and not shader.inputs["Base Color"].is_linked:
        plain.diffuse_color = shader.inputs["Base Color"].default_value
    return plain


def _settle(tree: Any, mix: Any, value: tuple[float, ...] | None) -> None:
    below, above = mix.inputs[6], mix.inputs[7]
    if above.is_linked:
        tree.nodes.remove(above.links[0].from_node)
    if value is None:
        bypass(tree, mix, below)
        return
    above.default_value, mix.inputs[0].default_value = value, 1
    source = below.links[0].from_node if below.is_linked else None
    if mix.blend_type == "MULTIPLY" and source and source.type == "MIX" and source.blend_type == "MULTIPLY":
        # Exporters only read one factor.
        if own := next((each for each in source.inputs[6:8] if not each.is_linked), None):
            set_value(own, np.multiply(own.default_value, value))
            bypass(tree, mix, below)
    elif mix.blend_type == "MIX" or not source or source.type == "RGB":
        if mix.blend_type == "MULTIPLY":
            set_value(above, np.multiply((source.outputs[0] if source else below).default_value, value))
        bypass(tree, mix, above)


def _bake(material: Any, socket: Any) -> None:
    sizes = [image.size[:] for image in _images_behind(socket)]
    width, height = np.clip(np.max([*sizes, (1, 1)], axis=0), 4, _LARGEST_IMAGE).tolist()
    u, v = (np.arange(width) + 0.5) / width, 1 - (np.arange(height) + 0.5) / height
    colours = Painter().at(socket, None, (u[None], v[:, None]))
    pixels = np.broadcast_to(as_bytes(to_srgb(colours)), (height * width, 3)).reshape(height, width, 3)
    image = packed_image(pixels, f"{material[part_cache.KEY]} image", material.name)
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    material.node_tree.links.new(node.outputs["Color"], socket)


def packed_image(pixels: Any, key: str, name: str, is_data: bool = False) -> Any:
    """From bytes, top row first."""
    image: Any = bpy.data.images.new("Baked", 1, 1)
    image.pack(data=(data := png(pixels, photo=True)), data_len=len(data))
    image.source, image.alpha_mode = "FILE", "CHANNEL_PACKED"
    if is_data:
        image.colorspace_settings.is_data = True
    part_cache.keep_variation(bpy.data.images, image, key, name)
    image.filepath_raw = f"//{bpy.path.clean_name(image.name)}.png"
    return image


def _images_behind(socket: Any) -> list[Any]:
    nodes = [link.from_node for link in socket.links]
    own = [node.image for node in nodes if node.type == "TEX_IMAGE" and node.image]
    return own + [image for node in nodes for each in node.inputs for image in _images_behind(each)]
