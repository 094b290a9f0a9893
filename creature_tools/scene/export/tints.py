"""The vertex colours that an engine multiplies each material of a mesh by.

Blender's glTF exporter gives all of a mesh's materials those of the first that has any, and often drops alpha.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..assembly.shading import corner_colours, finish_of, layer_of
from ..geometry import meshes

_TINTS = "_CREATURE_TINTS"  # as a custom attribute it goes out whole, where 4.2 drops a further colour's alpha


def add_tints(mesh: Any, always: bool) -> bool:
    """Adds an active attribute with each face's own tint. Unless `always`, only where glTF would be wrong without."""
    if not mesh.color_attributes:
        return False
    materials, slots = list(mesh.materials) or [None], meshes.corner_slots(mesh)
    layers = {slot: _layers(mesh, materials[slot]) for slot in np.unique(slots).tolist()}
    is_even = len(set(layers.values())) == 1 and all(alpha in ("", colour) for colour, alpha in layers.values())
    if is_even and not always:
        return False
    tints = np.ones((len(slots), 4), np.float32)
    for slot, names in layers.items():
        tints[slots == slot] = corner_colours(mesh, *names)[slots == slot]
    mesh.color_attributes.new(_TINTS, "FLOAT_COLOR", "CORNER").data.foreach_set("color", tints.ravel())
    mesh.color_attributes.active_color_name = _TINTS
    return True


def use_tints(attributes: dict[str, int]) -> None:
    """Makes them the first vertex colours of a glTF primitive, which are those that an engine shows."""
    custom = {name: attributes.pop(name) for name in list(attributes) if name.startswith(("_", "KHR_"))}
    if _TINTS in custom:
        last = f"COLOR_{sum(name.startswith('COLOR_') for name in attributes) - 1}"  # the tints once more
        attributes[last], attributes["COLOR_0"] = attributes["COLOR_0"], custom[_TINTS]


def _layers(mesh: Any, material: Any) -> tuple[str, str]:
    """The names of those for its colour and its alpha. Faces with no material go out with the default one."""
    if not material:
        return (mesh.color_attributes.default_color_name,) * 2
    colours, alphas = finish_of(material).multipliers()
    return layer_of(mesh, colours), layer_of(mesh, alphas)
