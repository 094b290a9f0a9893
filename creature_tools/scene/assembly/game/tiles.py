"""Paints a material's base colour, normal, roughness, metal and emission over a box of its UV space."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ....motion.math.rotations import Floats
from ...materials import to_srgb
from ...render.images import as_bytes
from ..shading import INPUTS, Shading, finish_of, mapping_of, node_at

FLAT = np.array([0.5, 0.5, 1.0], np.float32)  # in a normal map
_EVERY_TEXEL = 1 << 20


@dataclass(frozen=True)
class Tile:
    """Bytes, bottom row first. A layer that is the same all over has one pixel."""

    colour: Floats  # sRGB, with alpha
    normal: Floats
    surface: Floats  # white, roughness and metal, as glTF packs them
    emission: Floats  # sRGB, to be multiplied by `glow`
    glow: float


class Painter(Shading):
    """Its `uv` is a row of u and a column of v."""

    def __init__(self) -> None:
        super().__init__(_EVERY_TEXEL)
        self._sampled: dict[Any, Floats] = {}

    def tile(self, material: Any, u: Floats, v: Floats, shrink: int) -> Tile:
        """Each `shrink` by `shrink` samples make a pixel."""
        uv: Any = (u[None], v[:, None])
        white = np.ones(3, np.float32)

        def layer(*parts: Floats) -> Floats:
            """The parts' channels side by side."""
            if all(each.ndim == 1 for each in parts):
                return np.concatenate(parts)[None, None]
            whole = np.concatenate([np.broadcast_to(it, (len(u) * len(v), it.shape[-1])) for it in parts], axis=1)
            whole = whole.reshape(len(v) // shrink, shrink, len(u) // shrink, shrink, -1)
            return whole.mean(axis=(1, 3)) if shrink > 1 else whole[:, 0, :, 0]

        plain = np.array(material.diffuse_color[:3] if material else 0.8 * white, np.float32)
        base, alpha, normal, rough, metal, light = plain, white, FLAT, white / 2, 0 * white, 0 * white
        finish = finish_of(material)
        if shader := finish.shader:
            values = [self.at(shader.inputs[each], None, uv) for each in INPUTS]
            base, alpha, normal, rough, metal = values[:5]
            is_mapped = (bumps := node_at(shader.inputs["Normal"])) and bumps.type == "NORMAL_MAP"
            normal, light = normal if is_mapped else FLAT, values[5] * values[6]
        elif finish.colour:
            base, rough = self.at(finish.colour, None, uv), white
            if finish.glow is not None and not finish.tints():  # no engine multiplies emission by vertex colours
                base, light = 0 * white, base * finish.glow
        elif material:
            rough, metal = white * material.roughness, white * material.metallic
        for socket, is_reversed in finish.veils:
            share = np.clip(self.at(socket, None, uv), 0, 1)
            alpha = alpha * (1 - share if is_reversed else share)
        self._sampled.clear()
        self._pixels.clear()
        colour, glow = layer(base, alpha[..., :1]), float(light.max())
        colour[..., :3] = to_srgb(colour[..., :3])
        emission = to_srgb(layer(light / glow if glow > 0 else 0 * white))
        layers = colour, layer(normal), layer(white[:1], rough[..., :1], metal[..., :1]), emission
        colour, normal, surface, emission = map(as_bytes, layers)
        return Tile(colour, normal, surface, emission, glow)

    def _texels(self, node: Any, uv: Any) -> Floats:
        if node not in self._sampled:
            pixels, (u, v), places, inside = self._pixels_of(node.image), uv, [], True
            for (a, b, shift), size in zip(mapping_of(node), pixels.shape[1::-1]):
                index = np.floor((sum(k * it for k, it in ((a, u), (b, v)) if k) + shift) * size).astype(int)
                inside = inside & (index >= 0) & (index < size) if node.extension == "CLIP" else True
                if node.extension == "MIRROR":
                    index = np.minimum(index % (2 * size), -1 - index % (2 * size) + 2 * size)
                places.append(index % size if node.extension == "REPEAT" else np.clip(index, 0, size - 1))
            x, y = places
            is_grid = x.shape == u.shape and y.shape == v.shape  # whole rows and columns are much quicker to take
            found = pixels.take(y[:, 0], axis=0).take(x[0], axis=1) if is_grid else pixels[y, x]
            found = found if inside is True else found * inside[..., None]
            found = np.broadcast_to(found, (v.size, u.size, 4))
            self._sampled[node] = found.reshape(-1, 4)
        return self._sampled[node]
