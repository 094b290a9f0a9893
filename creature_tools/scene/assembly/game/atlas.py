"""Packs the materials of characters into an atlas, with one opaque material and one transparent."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....motion.math.rotations import Floats, Ints
from ....storage import listed
from ...geometry import meshes
from ...materials import new_material, shader_of, to_linear, to_srgb
from ...render.images import as_bytes
from ..loading import part_cache
from ..loading.sharing import SOURCE_NAME
from ..shading import finish_of, mapping_of, tints_of
from .atlas_material import TINTS, Layers, wire
from .materials import packed_image
from .tiles import Painter, Tile

LARGEST = 4096  # pixels a side
_BLOCK = 32  # pixels: tiles lie on this grid, so no pixel of the first five mip levels has two tiles in it
_GUTTER = 16  # pixels of a tile's own texture around what is used, for filtering at those levels
_MOST_SAMPLES = 8192  # a side, of a texture that repeats many times
_SNAP = 16  # a tile's box is rounded out to this many parts of its texture, so that like characters share it
_UV = "UVMap"
_SHARED_INPUTS = ("Specular IOR Level", "IOR")  # the atlas has those of its first material


@dataclass(frozen=True)
class Patch:
    """The part of a material that is used. One of plain colours has no `density`."""

    box: tuple[float, float, float, float] = (0, 0, 0, 0)  # least u and v, most u and v
    density: tuple[float, float] = (0, 0)  # texels to a unit of u and of v

    def __or__(self, other: Patch) -> Patch:
        (a, b, c, d), (e, f, g, h) = self.box, other.box
        return replace(self, box=(min(a, e), min(b, f), max(c, g), max(d, h)))

    def size(self, shrink: int) -> Ints:
        """In pixels, with its gutter."""
        inner = np.subtract(self.box[2:], self.box[:2]) * self.density / shrink
        return np.ceil((inner + 2 * _GUTTER) / _BLOCK).astype(int) * _BLOCK


@dataclass
class _Unwrapped:
    """A mesh's corners, each with its material and its place on that."""

    mesh: Any
    materials: list[Any]
    slots: Ints
    uv: Floats
    tints: Floats | None  # the vertex colours that its materials use
    patches: dict[Any, Patch]

    def fading(self) -> list[Any]:
        """The materials that its vertex colours make transparent."""
        slots = () if self.tints is None else np.unique(self.slots[self.tints[:, 3] < 1]).tolist()
        return [self.materials[each] for each in slots]


class _Plan(NamedTuple):
    """By material."""

    patches: Mapping[Any, Patch]
    shrinks: Mapping[Any, int]  # how many texels make a pixel, each way
    size: tuple[int, int]
    corners: Mapping[Any, Ints]


def pack(characters: Sequence[Sequence[Any]], one_channel_images: bool) -> list[str]:
    """Each character is a list of objects with meshes of their own. As many as fit share one atlas.

    FBX needs `one_channel_images` for roughness and metal. Returns warnings.
    """
    unwrapped = [[_unwrapped(each.data) for each in parts] for parts in characters]
    materials = dict.fromkeys(it for parts in unwrapped for each in parts for it in each.patches)
    _pack(unwrapped, one_channel_images)
    return list(dict.fromkeys(filter(None, map(_loss_in, materials))))


def _loss_in(material: Any) -> str:
    names = sorted({each.label or each.name for each in finish_of(material).unfollowed()})
    if not names:
        return ""
    return (
        f"The material '{material.get(SOURCE_NAME, material.name)}' looks different when merged: the atlas does not "
        f"follow {listed(names)} in its nodes. Bake it to textures."
    )


def _pack(characters: list[list[_Unwrapped]], one_channel_images: bool) -> None:
    patches: dict[Any, Patch] = {}
    for material, patch in (it for parts in characters for each in parts for it in each.patches.items()):
        patches[material] = patches.get(material, patch) | patch
    patches = dict(sorted(patches.items(), key=lambda each: each[0].name if each[0] else ""))
    shrinks = dict.fromkeys(patches, 1)
    while patches and max(_layout({it: patches[it].size(shrinks[it]) for it in patches})[0]) > LARGEST:
        if len(characters) > 1:
            characters = sorted(characters, key=lambda parts: sorted(str(it) for each in parts for it in each.patches))
            for half in (characters[: len(characters) // 2], characters[len(characters) // 2 :]):
                _pack(half, one_channel_images)
            return
        largest = max(patches, key=lambda it: patches[it].size(shrinks[it]).max())
        if patches[largest].size(shrinks[largest]).max() <= 2 * _BLOCK:
            break  # thousands of materials, which only a larger atlas holds
        shrinks[largest] *= 2
    if patches:
        plan = _Plan(patches, shrinks, *_layout({it: patches[it].size(shrinks[it]) for it in patches}))
        is_tinted = any(each.tints is not None for parts in characters for each in parts)
        fading = {it for parts in characters for each in parts for it in each.fading()}
        materials = _materials(plan, is_tinted, fading, one_channel_images)
        for each in (each for parts in characters for each in parts):
            _rewrap(each, plan, materials, is_tinted)


def _unwrapped(mesh: Any) -> _Unwrapped:
    materials = list(mesh.materials) or [None]
    counts = meshes.read(mesh.polygons, "loop_total", 1, np.int32)[:, 0]
    found = _Unwrapped(mesh, materials, meshes.corner_slots(mesh), np.zeros((len(mesh.loops), 2)), None, {})
    for slot in np.unique(found.slots).tolist():
        own, nodes = found.slots == slot, finish_of(materials[slot]).nodes()
        images, patch = [it for it in nodes if it.type == "TEX_IMAGE" and it.image and it.image.size[0]], Patch()
        if images:
            uv = _uv_of(mesh, nodes)
            if all(it.extension == "REPEAT" and np.allclose(mapping_of(it), np.eye(3)[:2]) for it in images):
                uv -= np.repeat(
                    np.floor(np.add.reduceat(uv, counts.cumsum() - counts) / counts[:, None]), counts, axis=0
                )
            found.uv[own], patch = uv[own], _patch(uv[own], images)
        found.patches[materials[slot]] = found.patches.get(materials[slot], patch) | patch
        if (tints := tints_of(mesh, materials[slot])) is not None:
            found.tints = np.where(own[:, None], tints, 1 if found.tints is None else found.tints)
    return found


def _uv_of(mesh: Any, nodes: Sequence[Any]) -> Floats:
    named = (mesh.uv_layers.get(each.uv_map) for each in nodes if each.type == "UVMAP")
    layer = next(filter(None, named), None) or next((each for each in mesh.uv_layers if each.active_render), None)
    return (
        np.nan_to_num(meshes.read(layer.uv, "vector", 2), posinf=0, neginf=0)
        if layer
        else np.zeros((len(mesh.loops), 2))
    )


def _patch(uv: Floats, images: Sequence[Any]) -> Patch:
    density = np.max([np.abs(mapping_of(each)[:, :2]).T @ each.image.size[:] for each in images], axis=0)
    low, high = np.floor(uv.min(axis=0) * _SNAP) / _SNAP, np.floor(uv.max(axis=0) * _SNAP + 1) / _SNAP
    return Patch(tuple(np.r_[low, high].tolist()), tuple(np.maximum(density, 1).tolist()))


def _layout(sizes: Mapping[Any, Ints]) -> tuple[tuple[int, int], dict[Any, Ints]]:
    """The atlas's size and each tile's corner. Tiles drop onto a skyline, the tallest first, at a few widths."""
    widest, area = max(int(each[0]) for each in sizes.values()), sum(float(each.prod()) for each in sizes.values())
    trials = []
    for width in {max(widest, int(area**0.5 * each) // _BLOCK * _BLOCK) for each in (1, 1.1, 1.25, 1.5, 2)}:
        skyline, corners = np.zeros(width // _BLOCK, int), {}
        for key, size in sorted(sizes.items(), key=lambda each: -each[1][1]):
            floors = np.lib.stride_tricks.sliding_window_view(skyline, size[0] // _BLOCK).max(axis=1)
            corners[key] = np.array([(left := int(floors.argmin())) * _BLOCK, floors[left]])
            skyline[left : left + size[0] // _BLOCK] = floors[left] + size[1]
        trials.append(((int(np.flatnonzero(skyline)[-1] + 1) * _BLOCK, int(skyline.max())), corners))
    return min(trials, key=lambda each: (max(each[0]) > LARGEST, each[0][0] * each[0][1] * max(each[0]), each[0]))


def _rewrap(part: _Unwrapped, plan: _Plan, materials: Mapping[Any, Any], is_tinted: bool) -> None:
    patches, shrinks, size, corners = plan
    mesh, uv, slots = part.mesh, np.zeros_like(part.uv), np.zeros_like(part.slots)
    used = list(dict.fromkeys(materials[each] for each in part.patches))
    for slot in np.unique(part.slots).tolist():
        own, material = part.slots == slot, part.materials[slot]
        inside = (part.uv[own] - patches[material].box[:2]) * patches[material].density / shrinks[material]
        uv[own], slots[own] = (corners[material] + _GUTTER + inside) / size, used.index(materials[material])
    for layers in (mesh.uv_layers, mesh.color_attributes):
        for name in layers.keys():  # noqa: SIM118
            layers.remove(layers[name])
    mesh.uv_layers.new(name=_UV).uv.foreach_set("vector", uv.astype(np.float32).ravel())
    if is_tinted:
        tints = np.ones((len(uv), 4)) if part.tints is None else part.tints
        mesh.color_attributes.new(TINTS, "FLOAT_COLOR", "CORNER").data.foreach_set("color", tints.astype("f4").ravel())
        mesh.color_attributes.default_color_name = mesh.color_attributes.active_color_name = TINTS
    mesh.materials.clear()
    for each in used:
        mesh.materials.append(each)
    mesh.polygons.foreach_set("material_index", slots[meshes.read(mesh.polygons, "loop_start", 1, np.int32)[:, 0]])
    mesh.update()


def _tile(painter: Painter, material: Any, patch: Patch, shrink: int) -> Tile:
    size = patch.size(shrink) if any(patch.density) else np.ones(2, int)
    samples = min(shrink, max(1, _MOST_SAMPLES // int(size.max())))
    u, v = (
        start + ((np.arange(count * samples) + 0.5) / samples - _GUTTER) * shrink / (density or 1)
        for start, count, density in zip(patch.box, size, patch.density)
    )
    return painter.tile(material, u, v, samples)


def _materials(plan: _Plan, is_tinted: bool, fading: set[Any], one_channel_images: bool) -> dict[Any, Any]:
    """The atlas's material for each of the old ones."""
    (patches, shrinks, size, corners), painter = plan, Painter()
    tiles = {it: _tile(painter, it, patch, shrinks[it]) for it, patch in patches.items()}
    glow = max(each.glow for each in tiles.values())
    fades = sorted(each.name for each in fading)
    key = part_cache.key_of(
        [(it and (it.name, it.get(part_cache.KEY)), patch) for it, patch in patches.items()], is_tinted, *fades
    )
    name = f"Atlas {key[:4]}"

    def picture(layers: Sequence[Floats], title: str, is_data: bool = True) -> Any:
        """An image, or the one colour that it would have."""
        first = layers[0][0, 0]
        if all((each == first).all() for each in layers):
            return first / 255 if is_data else np.r_[to_linear(first[:3] / 255), first[3:] / 255]
        pixels = np.tile(first, (size[1], size[0], 1))
        for (material, patch), layer in zip(patches.items(), layers):
            (left, bottom), (width, height) = corners[material], patch.size(shrinks[material])
            pixels[bottom : bottom + height, left : left + width] = layer
        pixels = pixels if pixels.shape[2] > 1 else pixels.repeat(3, axis=2)
        return packed_image(pixels[::-1], f"{key} {title}", f"{name} {title}", is_data)

    own = list(tiles.values())
    is_clear = {it: it in fading or bool(tile.colour[..., 3].min() < 255) for it, tile in tiles.items()}
    channels = 4 if any(is_clear.values()) else 3
    colour = picture([each.colour[..., :channels] for each in own], "colour", False)
    normal = picture([each.normal for each in own], "normal")
    lights = [as_bytes(to_srgb(to_linear(each.emission / 255) * each.glow / (glow or 1))) for each in own]
    emission = picture(lights, "emission", False)
    if one_channel_images:
        surface = [
            picture([each.surface[..., at : at + 1] for each in own], it) for at, it in ((1, "roughness"), (2, "metal"))
        ]
    else:
        surface = [picture([each.surface for each in own], "surface")]
    made = {}
    for clear in set(is_clear.values()):
        members = [it for it in tiles if is_clear[it] == clear]
        made[clear] = material = new_material(name)
        material.use_backface_culling = all(each and each.use_backface_culling for each in members)
        is_cut_out = all(it not in fading and np.isin(tiles[it].colour[..., 3], (0, 255)).all() for it in members)
        layers = Layers(colour, normal, surface, emission, glow, is_tinted, clear and bool(fading))
        wire(material, layers, clear, is_cut_out)
        for field in _SHARED_INPUTS if (model := finish_of(members[0]).shader) else ():
            shader_of(material).inputs[field].default_value = model.inputs[field].default_value
        part_cache.keep_variation(bpy.data.materials, material, f"{key} {clear}", name + " transparent" * clear)
    return {it: made[is_clear[it]] for it in tiles}
