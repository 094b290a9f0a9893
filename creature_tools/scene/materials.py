"""Reads materials, and works out their colour from its nodes: images, mixes and object properties."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ..motion.math.rotations import Floats

_PLAIN = (0.7, 0.7, 0.7, 1)  # linear: a face with no material
_SHADER_DEFAULT = 0.8  # the grey of a new Principled BSDF


def shader_of(material: Any) -> Any:
    """The material's Principled BSDF, or None."""
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None)


def new_material(name: str) -> Any:
    """With a Principled BSDF, which Blender before 5.0 adds only when asked."""
    material: Any = bpy.data.materials.new(name)
    if material.node_tree is None:
        material.use_nodes = True
    return material


def pixels_of(image: Any) -> Floats:
    """(height, width, channels), bottom row first."""
    pixels = np.empty((image.size[1], image.size[0], image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


def to_linear(srgb: Floats) -> Floats:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((np.maximum(srgb, 0) + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Floats) -> Floats:
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


_LINEAR_BYTES = to_linear(np.arange(256) / 255).astype(np.float32)


class Colours:
    """Reads each image once, thinned to about `detail` pixels across."""

    def __init__(self, detail: int) -> None:
        self.detail = detail
        self._pixels: dict[Any, Floats] = {}

    def paint(self, material: Any, wearer: Any, uv: Floats) -> Floats:
        """(n, 4) to draw at `uv` (n, 2): linear red, green and blue, and 1 where it glows."""
        colour, glows = np.array(material.diffuse_color if material else _PLAIN)[:3], False
        if shader := shader_of(material):
            base, light, strength = (shader.inputs[it] for it in ("Base Color", "Emission Color", "Emission Strength"))
            if glows := not light.is_linked and strength.default_value * max(light.default_value[:3]) >= 1:
                colour = light.default_value[:3]
            # Scripts often set only the viewport's colour, and leave the shader at its default.
            elif base.is_linked or not np.allclose(base.default_value[:3], _SHADER_DEFAULT):
                colour = self.at(base, wearer, uv, colour)
        return np.c_[np.broadcast_to(colour, (len(uv), 3)), np.full(len(uv), glows)].astype(np.float32)

    def at(self, socket: Any, wearer: Any, uv: Floats, unknown: Any = (1, 1, 1)) -> Floats:
        """(n, 3) or (3,): the linear colour at an input. A node that makes a colour of its own gives `unknown`."""
        if not socket.is_linked:
            return np.resize(np.array(socket.default_value, np.float32), 4)[:3]
        output = socket.links[0].from_socket
        node, channels = output.node, [3, 3, 3] if output.name == "Alpha" else [0, 1, 2]
        if node.type == "TEX_IMAGE" and node.image and self._pixels_of(node.image).size:
            return self._texels(node, uv)[:, channels]
        if node.type == "ATTRIBUTE" and node.attribute_type == "OBJECT":
            return np.resize(np.array(wearer.get(node.attribute_name, 0) if wearer else 0, np.float32), 4)[channels]
        if node.type in ("RGB", "VALUE"):
            return np.resize(np.array(output.default_value, np.float32), 4)[:3]
        if node.type == "MIX_RGB" or (node.type == "MIX" and node.data_type == "RGBA"):
            share, a, b = (
                self.at(node.inputs[each], wearer, uv, unknown)
                for each in ((0, 6, 7) if node.type == "MIX" else (0, 1, 2))
            )
            return a + share * ({"MULTIPLY": a * b, "ADD": a + b}.get(node.blend_type, b) - a)
        # Any other node is taken to pass its colour on.
        colours = sorted((each for each in node.inputs if each.type == "RGBA"), key=lambda each: not each.is_linked)
        return self.at(colours[0], wearer, uv, unknown) if colours else np.array(unknown, np.float32)

    def key_of(self, image: Any) -> Any:
        return image

    def _pixels_of(self, image: Any) -> Floats:
        if (key := self.key_of(image)) not in self._pixels:
            self._pixels[key] = self._thinned(image)
        return self._pixels[key]

    def _thinned(self, image: Any) -> Floats:
        """Linear, with alpha. Empty for an image that cannot be read."""
        if not image.size[0]:
            return np.zeros((0, 0, 4), np.float32)
        pixels, step = pixels_of(image), max(1, max(image.size) // self.detail)
        pixels = np.ascontiguousarray(pixels[step // 2 :: step, step // 2 :: step])
        pixels = pixels if image.channels == 4 else pixels[..., np.minimum(range(4), image.channels - 1)]
        if not image.is_float and not image.colorspace_settings.is_data:
            pixels[..., :3] = _LINEAR_BYTES[(pixels[..., :3] * 255 + 0.5).astype(np.uint8)]
        return pixels

    def _texels(self, node: Any, uv: Floats) -> Floats:
        pixels = self._pixels_of(node.image)
        x, y = np.floor(np.nan_to_num(uv) * pixels.shape[1::-1]).astype(int).T
        texels = pixels[y % pixels.shape[0], x % pixels.shape[1]]
        return texels * ((uv >= 0) & (uv <= 1)).all(axis=1, keepdims=True) if node.extension == "CLIP" else texels
