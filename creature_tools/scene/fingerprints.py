"""Facts about objects, meshes, node trees and images, for `ownership` to compare."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

import numpy as np

from .geometry import meshes
from .geometry.weights import weight_table
from .ownership import Facts, digest, is_our_property, plain, settings_of
from .rigs import read_numbers

_MOST_GROUPS = 1 << 20
_ATTRIBUTE_FIELDS = ("vector", "color", "value")
_LAID_OUT = ("name", "label", "location", "location_absolute", "width", "height", "hide", "parent", "color")


def of_object(thing: Any) -> Facts:
    """What is animated is left out, since it changes with the frame."""
    data = thing.animation_data
    is_moving = bool(data and (data.action or data.nla_tracks or data.drivers))
    return {
        "place": None if is_moving else plain(thing.matrix_basis),
        "shape": digest(*(points.astype(np.float32).tobytes() for points in _points(thing.data))),
        "modifiers": [each.type for each in thing.modifiers],
        "constraints": [each.type for each in thing.constraints],
        "materials": [plain(each.material) for each in thing.material_slots],
        "properties": digest(artists_properties(thing)),
    }


def artists_properties(owner: Any) -> dict[str, Any]:
    """Cycles adds its own without an artist's doing."""
    return {name: value for name, value in owner.items() if not (is_our_property(name) or name.startswith("cycles"))}


def _points(data: Any) -> list[Any]:
    found = [read_numbers(data.vertices, "co", 3)] if hasattr(data, "vertices") else []
    for spline in getattr(data, "splines", ()):
        found.append(read_numbers(spline.points, "co", 4))
        found += [read_numbers(spline.bezier_points, name, 3) for name in ("co", "handle_left", "handle_right")]
    return found


def of_mesh(mesh: Any, but_groups: Container[int] = (), weights: Any = None) -> Facts:
    """Selection and the values of shape keys do not count. Slow, since weights are read a vertex at a time.

    Whoever has just read its `weight_table` passes that as `weights`.
    """
    weights = weight_table(mesh) if weights is None else weights
    weights = weights[[each not in but_groups for each in weights[:, 1].tolist()]] if but_groups else weights
    layers = ((each.name, _values(each)) for each in mesh.attributes if not each.name.startswith((".", "position")))
    blocks = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
    animated = (each.animation_data for each in (mesh, mesh.shape_keys) if each and each.animation_data)
    return {
        "vertices": digest(meshes.points(mesh).astype(float).tobytes()),
        "faces": digest(meshes.corner_vertices(mesh).tobytes()),
        "weights": digest(weights[np.argsort(weights[:, 0] * _MOST_GROUPS + weights[:, 1], kind="stable")].tobytes()),
        # Edit Mode reorders attributes, and drops some if they are all zero.
        "attributes": sorted(digest(name, values.tobytes()) for name, values in layers if values.any()),
        "shape keys": [digest(each.name, read_numbers(each.data, "co", 3).tobytes()) for each in blocks],
        "drivers": sum(len(each.drivers) for each in animated),
        "properties": digest(artists_properties(mesh)),
    }


def _values(attribute: Any) -> Any:
    if not attribute.data or attribute.data_type == "STRING":
        return np.zeros(0)
    fields = attribute.data[0].bl_rna.properties
    field = next(fields[name] for name in _ATTRIBUTE_FIELDS if name in fields)
    if attribute.data_type == "INT16_2D":  # custom normals: Blender converts to another type one item at a time
        return read_numbers(attribute.data, "value", 2, kind=np.int16).astype(np.int32)
    kind = {"BOOLEAN": bool, "INT": np.int32}.get(field.type, np.float32)
    return read_numbers(attribute.data, field.identifier, field.array_length or 1, kind=kind)


def of_nodes(tree: Any) -> Facts:
    """Where nodes lie does not count, nor what the data that they point to is called."""

    def values(settings: dict[str, Any]) -> Facts:
        return {
            name: plain(it) for name, it in settings.items() if not (name.startswith("bl_") or hasattr(it, "users"))
        }

    def inputs(node: Any) -> Facts:
        free = (each for each in node.inputs if not each.is_linked and hasattr(each, "default_value"))
        return values({each.identifier: each.default_value for each in free})

    return {
        "nodes": sorted(node.name for node in tree.nodes),
        "links": sorted([each.from_node.name, each.to_node.name] for each in tree.links),
        "node settings": {node.name: values(settings_of(node, _LAID_OUT)) | inputs(node) for node in tree.nodes},
    }


def of_image(image: Any) -> str:
    """For a packed one."""
    return "painted" if image.is_dirty or not image.packed_file else digest(image.packed_file.data)
