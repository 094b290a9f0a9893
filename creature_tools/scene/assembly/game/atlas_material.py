"""The nodes of an atlas's material, as exporters know them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...materials import shader_of

TINTS = "Color"  # the attribute of vertex colours


class Layers(NamedTuple):
    """Each is an image, or an array with its one value."""

    colour: Any
    normal: Any
    surface: Sequence[Any]  # roughness and metal, in one image or in two
    emission: Any
    glow: float
    is_tinted: bool  # by vertex colours
    fades: bool  # by their alpha


def wire(material: Any, layers: Layers, is_clear: bool, is_cut_out: bool) -> None:
    colour, normal, surface, emission, glow, is_tinted, fades = layers
    tree, inputs = material.node_tree, shader_of(material).inputs

    def node(kind: str, *feeds: tuple[int, Any], **settings: Any) -> Any:
        made = tree.nodes.new(f"ShaderNode{kind}")
        made.location = -300 - 300 * (not feeds), 600 - 150 * len(tree.nodes)
        for name, value in settings.items():
            setattr(made, name, value)
        for index, value in feeds:
            feed(made.inputs[index], value)
        return made

    def feed(socket: Any, value: Any) -> None:
        if isinstance(value, np.ndarray):
            socket.default_value = float(value[0]) if socket.type == "VALUE" else [*value[:3], 1]
        else:
            tree.links.new(value, socket)

    def outputs(layer: Any) -> Any:
        return (
            (layer, layer[3:])
            if isinstance(layer, np.ndarray)
            else node("TexImage", image=layer, extension="EXTEND").outputs
        )

    base, alpha = outputs(colour)
    if is_tinted:
        tints, fade = node("VertexColor", layer_name=TINTS).outputs
        alpha = node("Math", (0, alpha), (1, fade), operation="MULTIPLY").outputs[0] if fades else alpha
        base = node("Mix", (0, np.ones(1)), (6, base), (7, tints), data_type="RGBA", blend_type="MULTIPLY").outputs[2]
    feed(inputs["Base Color"], base)
    if is_clear:
        feed(inputs["Alpha"], node("Math", (0, alpha), operation="ROUND").outputs[0] if is_cut_out else alpha)
        material.surface_render_method = "DITHERED" if is_cut_out else "BLENDED"
    if not isinstance(normal, np.ndarray):
        feed(inputs["Normal"], node("NormalMap", (1, outputs(normal)[0])).outputs[0])
    if len(surface) > 1:
        values = [outputs(each)[0] for each in surface]
    elif isinstance(surface[0], np.ndarray):
        values = [surface[0][1:], surface[0][2:]]
    else:
        values = node("SeparateColor", (0, outputs(surface[0])[0])).outputs[1:]
    for name, value in zip(("Roughness", "Metallic"), values):
        feed(inputs[name], value)
    if glow:
        feed(inputs["Emission Color"], outputs(emission)[0])
        inputs["Emission Strength"].default_value = glow
