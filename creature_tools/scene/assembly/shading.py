"""Follows a material's nodes from its output as a render does, for the atlas and for pictures."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ...motion.math.rotations import Floats
from ..geometry import meshes
from ..links import trees_in
from ..materials import Colours, shader_of

INPUTS = ("Base Color", "Alpha", "Normal", "Roughness", "Metallic", "Emission Color", "Emission Strength")
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
_RAMP_STEPS = 1024
_MATH = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "LESS_THAN": np.less,
    "GREATER_THAN": np.greater,
    "ROUND": lambda value, _: np.floor(value + 0.5),
}
_BLENDS = {
    **{each: _MATH[each] for each in ("ADD", "SUBTRACT", "MULTIPLY")},
    "MIX": lambda _, b: b,
    "DARKEN": np.minimum,
    "LIGHTEN": np.maximum,
    "DIFFERENCE": lambda a, b: np.abs(a - b),
    "SCREEN": lambda a, b: a + b - a * b,
    "OVERLAY": lambda a, b: np.where(a < 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b)),
}
_LEAVES = ("TEX_IMAGE", "RGB", "VALUE", "UVMAP", "MAPPING", "VERTEX_COLOR", "ATTRIBUTE", "LIGHT_PATH")


@dataclass
class Finish:
    """What a material's output shows."""

    shader: Any = None  # its Principled BSDF, if it shows one
    colour: Any = None  # the input with its colour. With none, the viewport's counts
    glow: float | None = None  # the strength of an unlit one
    veils: list[tuple[Any, bool]] = field(default_factory=list)  # a mix's factor, and whether 1 is the clear side
    lost: list[Any] = field(default_factory=list)  # shaders that are only guessed at

    def nodes(self) -> list[Any]:
        """Those that feed it."""
        return _behind(self._inputs())

    def _inputs(self) -> list[Any]:
        own = [self.shader.inputs[each] for each in INPUTS] if self.shader else [self.colour] * bool(self.colour)
        return [*own, *(each for each, _ in self.veils)]

    def tints(self) -> list[Any]:
        """The nodes that bring vertex colours into its colour."""
        return list(filter(_is_tint, _behind([self.colour] * bool(self.colour))))

    def fades(self) -> list[Any]:
        """The nodes whose vertex alpha its own is multiplied by."""
        sockets = [each for each, is_reversed in self.veils if not is_reversed]
        sockets += [self.shader.inputs["Alpha"]] if self.shader else []
        return [it.node for each in sockets for it in _factors(each) if _is_tint(it.node) and it.name == "Alpha"]

    def multipliers(self) -> tuple[list[Any], list[Any]]:
        """The nodes whose vertex colours an engine takes for its colour, and for its alpha. A mask is not one."""
        factors = [it.node for it in _factors(self.colour) if it.name != "Alpha"] if self.colour else []
        groups = [each for each in factors if each.type == "GROUP" and each.node_tree]
        factors += [it for each in groups for tree in trees_in(each.node_tree) for it in tree.nodes]
        factors += _behind(it for each in groups for it in each.inputs)
        sockets = [each for each, _ in self.veils] + ([self.shader.inputs["Alpha"]] if self.shader else [])
        outputs = map(_output_at, [*sockets, *(it for each in _behind(sockets) for it in each.inputs)])
        alphas = [each.node for each in outputs if each and each.name == "Alpha"]
        return list(filter(_is_tint, factors)), list(filter(_is_tint, alphas))

    def unfollowed(self) -> list[Any]:
        """The nodes whose effect is not worked out."""
        nodes, fades = self.nodes(), self.fades()
        plain = _factors(self.colour) if self.colour and self.glow is None else []
        links = [link for each in nodes for socket in each.inputs for link in socket.links]
        links += [link for socket in self._inputs() for link in socket.links]
        tints = [
            it.from_node
            for it in links
            if _is_tint(it.from_node)
            and (it.from_node not in fades if it.from_socket.name == "Alpha" else it.from_socket not in plain)
        ]
        return [*self.lost, *tints, *(each for each in nodes if not _is_followed(each))]


def has_nodes(material: Any) -> bool:
    """Before Blender 5, a material keeps nodes that are switched off."""
    return bool(material and material.node_tree) and (bpy.app.version >= (5, 0) or material.use_nodes)


def finish_of(material: Any) -> Finish:
    if not has_nodes(material):
        return Finish()
    found, output = Finish(), material.node_tree.get_output_node("EEVEE")
    socket = output and output.inputs[0]
    node = node_at(socket) if socket else None
    while node and node.type in ("MIX_SHADER", "ADD_SHADER"):
        share, sides = node.inputs[0], node.inputs[-2:]
        is_clear = [bool(it := node_at(each)) and it.type == "BSDF_TRANSPARENT" for each in sides]
        if node.type == "MIX_SHADER" and any(is_clear):
            found.veils.append((share, is_clear[1]))
            socket = sides[is_clear[0]]
        else:
            found.lost.append(node)
            leans = node.type == "MIX_SHADER" and not share.is_linked and share.default_value > 0.5
            socket = sides[leans or is_clear[0]]
        node = node_at(socket)
    if not (node := node or shader_of(material)):
        return found
    if node.type == "BSDF_PRINCIPLED":
        found.shader, found.colour = node, node.inputs["Base Color"]
    elif (source := _output_at(socket)) and source.type != "SHADER":
        found.colour, found.glow = socket, 1
    else:
        colours = sorted((each for each in node.inputs if each.type == "RGBA"), key=lambda each: not each.is_linked)
        found.colour = next(iter(colours), None)
        if node.type in ("EMISSION", "BACKGROUND"):
            found.glow = node.inputs[1].default_value
        elif node.type != "BSDF_DIFFUSE":
            found.lost.append(node)
    return found


def shown_shader(material: Any) -> Any:
    """The Principled BSDF that reaches the output, or else any."""
    return finish_of(material).shader or shader_of(material)


def tints_of(mesh: Any, material: Any) -> Floats | None:
    """(corners, 4): the vertex colours that the material's colour and alpha are multiplied by."""
    if not mesh.color_attributes:
        return None
    finish = finish_of(material)
    names = layer_of(mesh, finish.tints()), layer_of(mesh, finish.fades())
    return corner_colours(mesh, *names) if any(names) else None


def layer_of(mesh: Any, nodes: Iterable[Any]) -> str:
    """The first of the mesh's colour attributes that `nodes` read, or empty."""
    default = mesh.color_attributes.default_color_name
    names = (it.attribute_name if it.type == "ATTRIBUTE" else it.layer_name or default for it in nodes)
    return next((each for each in names if each in mesh.color_attributes), "")


def corner_colours(mesh: Any, colour: str, alpha: str) -> Floats:
    """(corners, 4) from the colour attributes of these names, and 1 where there is none."""
    found = np.ones((len(mesh.loops), 4), np.float32)
    for name, channels in ((colour, slice(3)), (alpha, slice(3, 4))):
        if layer := mesh.color_attributes.get(name):
            values = meshes.read(layer.data, "color", 4)[:, channels]
            found[:, channels] = values if layer.domain == "CORNER" else values[meshes.corner_vertices(mesh)]
    return found


def triangle_tints(mesh: Any, materials: Iterable[Any]) -> Floats:
    """(triangles, 4) to multiply their paint by."""
    found = np.ones((len(mesh.loop_triangles), 4), np.float32)
    for slot, material in enumerate(materials):
        if (tints := tints_of(mesh, material)) is not None:
            own = meshes.triangle_slots(mesh) == slot
            found[own, :3] = tints[meshes.triangle_corners(mesh)[own], :3].mean(axis=1)
    return found


def mapping_of(image: Any) -> Floats:
    """(2, 3): from UV to where an Image Texture node looks."""
    node = image.inputs[0].links[0].from_node if image.inputs[0].is_linked else None
    if not node or node.type != "MAPPING":
        return np.eye(3)[:2]
    shift, turn, scale = (np.array(each.default_value) for each in node.inputs[1:4])
    cos, sin = np.cos(turn[2]), np.sin(turn[2])
    matrix = np.array(
        [[cos * scale[0], -sin * scale[1], shift[0]], [sin * scale[0], cos * scale[1], shift[1]], [0, 0, 1]]
    )
    return (np.linalg.pinv(matrix) if node.vector_type == "TEXTURE" else matrix)[:2]


class Shading(Colours):
    """Vertex colours count as white: they are multiplied in afterwards."""

    def paint(self, material: Any, wearer: Any, uv: Floats) -> Floats:
        finish = finish_of(material)
        if not material or (finish.shader and finish.shader == shader_of(material)):
            return super().paint(material, wearer, uv)
        colour = np.array(material.diffuse_color[:3])
        colour = self.at(finish.colour, wearer, uv, colour) if finish.colour else colour
        return np.c_[np.broadcast_to(colour, (len(uv), 3)), np.zeros(len(uv))].astype(np.float32)

    def at(self, socket: Any, wearer: Any, uv: Any, unknown: Any = (1, 1, 1)) -> Floats:
        if not socket.is_linked:
            return super().at(socket, wearer, uv, unknown)
        output = socket.links[0].from_socket
        node = output.node
        if node.mute or node.type == "REROUTE":
            through = _passed_on(output)
            value = self.at(through, wearer, uv, unknown) if through and through.type != "SHADER" else np.ones(3)
        elif _is_tint(node):
            value = np.ones(3, np.float32)
        elif node.type in _LEAVES or node.type == "TEX_COORD" or not _is_followed(node):
            value = super().at(socket, wearer, uv, unknown)
        else:
            given = [self.at(each, wearer, uv, unknown) for each in node.inputs if each.enabled]
            value = _result(node, output, given).astype(np.float32, copy=False)
        return _grey(value) if socket.type == "VALUE" and output.type == "RGBA" else value

    def _texels(self, node: Any, uv: Floats) -> Floats:
        mapping = mapping_of(node)
        return super()._texels(node, uv @ mapping[:, :2].T + mapping[:, 2] if node.inputs[0].is_linked else uv)


def _result(node: Any, output: Any, given: list[Floats]) -> Floats:
    """Each value is (3,) or (n, 3), a number too."""
    first = given[0]
    match node.type:
        case "SEPARATE_COLOR":
            return np.broadcast_to(first[..., list(node.outputs).index(output), None], first.shape)
        case "MATH":
            value = _MATH[node.operation](first, given[-1])
            return np.clip(value, 0, 1) if node.use_clamp else value
        case "MIX" | "MIX_RGB":
            share, (a, b) = np.clip(first, 0, 1), given[1:3]
            blended = _BLENDS[node.blend_type if output.type == "RGBA" else "MIX"](a, b)
            return blended if share.ndim == 1 and share.min() == 1 else a + share * (blended - a)
        case "INVERT":
            return given[1] + first * (1 - 2 * given[1])
        case "GAMMA":
            return np.maximum(first, 0) ** given[1]
        case "BRIGHTCONTRAST":
            return np.maximum((1 + given[2]) * first + given[1] - given[2] / 2, 0)
        case "RGBTOBW":
            return _grey(first)
        case "HUE_SAT":
            return given[4] + given[3] * (_shifted(given[4], *given[:3]) - given[4])
        case "VALTORGB":
            table = np.array([node.color_ramp.evaluate(each)[:] for each in np.linspace(0, 1, _RAMP_STEPS)], np.float32)
            table = table[:, :3] if output.type == "RGBA" else table[:, [3, 3, 3]]
            return table[np.rint(np.clip(first[..., 0], 0, 1) * (_RAMP_STEPS - 1)).astype(int)]
        case _:  # a Normal Map
            if np.all(first == 1):
                return given[1]
            way = (2 * given[1] - 1) * np.where([True, True, False], first, 1)
            return (way / np.maximum(np.linalg.norm(way, axis=-1, keepdims=True), 1e-6) + 1) / 2


def _is_followed(node: Any) -> bool:
    if node.mute:
        return True
    match node.type:
        case "MATH":
            return node.operation in _MATH
        case "MIX" | "MIX_RGB":
            return node.blend_type in _BLENDS and getattr(node, "data_type", "RGBA") in ("RGBA", "FLOAT")
        case "SEPARATE_COLOR":
            return node.mode == "RGB"
        case "TEX_COORD":
            return all(each.name == "UV" for each in node.outputs if each.is_linked)
        case kind:
            others = ("REROUTE", "INVERT", "GAMMA", "BRIGHTCONTRAST", "RGBTOBW", "HUE_SAT", "VALTORGB", "NORMAL_MAP")
            return kind in (*_LEAVES, *others)


def _grey(colour: Floats) -> Floats:
    return np.broadcast_to((colour @ _LUMINANCE)[..., None], colour.shape)


def _shifted(colour: Floats, hue: Floats, saturation: Floats, value: Floats) -> Floats:
    high, span = colour.max(axis=-1, keepdims=True), np.ptp(colour, axis=-1, keepdims=True)
    sixths = (np.roll(colour, -1, axis=-1) - np.roll(colour, 1, axis=-1)) / np.maximum(span, 1e-9) + (0, 2, 4)
    turn = np.take_along_axis(sixths, colour.argmax(axis=-1)[..., None], axis=-1) + 6 * (hue - 0.5)
    place, depth = (turn + np.array([5, 3, 1])) % 6, np.clip(span / np.maximum(high, 1e-9) * saturation, 0, 1)
    return high * value * (1 - depth * np.clip(np.minimum(place, 4 - place), 0, 1))


def _is_tint(node: Any) -> bool:
    return node.type == "VERTEX_COLOR" or (node.type == "ATTRIBUTE" and node.attribute_type == "GEOMETRY")


def _factors(socket: Any) -> list[Any]:
    """The outputs whose product an input is."""
    if not (output := _output_at(socket)) or (socket.type, output.type) == ("VALUE", "RGBA"):
        return []
    if (node := output.node).type == "MATH" and node.operation == "MULTIPLY":
        return _factors(node.inputs[0]) + _factors(node.inputs[1])
    if node.type not in ("MIX", "MIX_RGB") or node.blend_type != "MULTIPLY":
        return [output]
    share, a, b = (each for each in node.inputs if each.enabled)
    return _factors(a) + (_factors(b) if not share.is_linked and share.default_value == 1 else [])


def _passed_on(output: Any) -> Any:
    """The input that a reroute or a muted node gives out."""
    node = output.node
    links = (each.from_socket for each in node.internal_links if each.to_socket == output)
    return node.inputs[0] if node.type == "REROUTE" else next(links, None)


def _output_at(socket: Any) -> Any:
    while socket and socket.is_linked:
        output = socket.links[0].from_socket
        if not output.node.mute and output.node.type != "REROUTE":
            return output
        socket = _passed_on(output)
    return None


def node_at(socket: Any) -> Any:
    """The one that feeds an input, beyond reroutes and muted nodes."""
    return output.node if (output := _output_at(socket)) else None


def _behind(sockets: Iterable[Any]) -> list[Any]:
    waiting, found = list(sockets), []
    while waiting:
        if (node := node_at(waiting.pop())) and node not in found:
            found.append(node)
            waiting += node.inputs
    return found
