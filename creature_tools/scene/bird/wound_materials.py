"""Materials that show a creature's health: ragged feathers and blood."""

from __future__ import annotations

from typing import Any, NamedTuple

import bpy
import numpy as np

from ...motion.math import rotations as rot
from ...motion.math.rotations import Floats
from .. import fingerprints, ownership
from ..export.textures import FOR_EXPORT, TEXTURE
from ..geometry import meshes
from ..materials import new_material, pixels_of, shader_of
from ..render import raster
from ..render.images import as_bytes, png
from ..scenes import in_edit_mode
from .node_builder import Nodes

HEALTH, UV_MAP = "health", "Wounds"
HEALTHY_CUT, HURT_CUT = 0.5, 0.25  # the alpha above which a feather shows, at full health and at none
_ORIGINAL = "creature_unhurt"
_SETTINGS = ("diffuse_color", "use_backface_culling", "surface_render_method", "displacement_method", "pass_index")
_BLOOD = (0.16, 0.003, 0.004, 1)  # linear
_SIZE = 512  # pixels across the blood image: blots need no more
_WOUNDS, _LAST_WOUND = 7, 0.6  # how many open, between full health and this
_SPREAD = 0.11  # of the body's size: how far blood spreads as all health is lost
_BLOOD_EDGE, _BLOOD_OPACITY = 0.15, 0.95  # the health over which it soaks in, and how much it then covers
_BARB_REACH, _BARB_WIDTH = 14, 40  # so many of each span the mask
_BARB_LEVELS, _BARB_BIAS = (0.005, 0.9), 1.5  # where in the blurred outline barbs end; the power favours long ones
_BARB_SLANT, _BARB_KINDS = 3, 4096  # in reaches, towards the tip; and more lengths than a mask has streaks
_WHOLE_ALPHA = 0.6  # the least for a whole feather: clear of HEALTHY_CUT after filtering
_SEAM_ANGLE, _ISLAND_MARGIN = 0.9, 0.004  # radians, for little stretch; and two pixels of the blood image


def unhurt(material: Any) -> Any:
    return material and material.get(_ORIGINAL, material)


def mask_of(material: Any) -> Any:
    """The socket of the image that cuts a material's feathers out, if one does."""
    sockets = [shader_of(material).inputs["Alpha"]] if shader_of(material) else []
    for socket in sockets:
        for link in socket.links:
            if link.from_node.type == "TEX_IMAGE" and link.from_node.image and link.from_node.image.size[0]:
                return link.from_socket
            sockets += link.from_node.inputs
    return None


def _packed(name: str, pixels: Floats, space: str) -> Any:
    data = png(as_bytes(pixels[::-1]))
    image: Any = bpy.data.images.new(name, 1, 1)
    image.pack(data=data, data_len=len(data))
    ownership.stamp(image, {})
    image.source, image.alpha_mode, image.colorspace_settings.name = "FILE", "CHANNEL_PACKED", space
    return image


def packed_masks(whole: Floats, ragged: Floats | None, seed: int) -> Floats:
    """One alpha that shows the whole feather above 50%, and its stray barbs too above 25%."""
    if ragged is None:
        height, width = whole.shape
        reach, random = max(2, min(whole.shape) // _BARB_REACH), np.random.default_rng(seed)
        near = raster.blurred((whole > HEALTHY_CUT).astype(np.float32), reach)
        outward = np.abs(np.gradient(near, axis=1)) > np.abs(np.gradient(near, axis=0))
        y, x = np.indices(whole.shape)
        # Each barb is a streak out of the outline, of a length of its own.
        streak = np.where(outward, y - _BARB_SLANT * reach * (1 - near), x) // max(2, min(height, width) // _BARB_WIDTH)
        ragged = near > random.uniform(*_BARB_LEVELS, _BARB_KINDS)[streak.astype(int) % _BARB_KINDS] ** _BARB_BIAS
    return np.where(whole > HEALTHY_CUT, np.maximum(whole, _WHOLE_ALPHA), (ragged > 0.5) * (HEALTHY_CUT + HURT_CUT) / 2)


def unwrap(part: Any) -> None:
    """Gives the mesh a UV map without overlaps, called `UV_MAP`, unless it has one."""
    mesh = part.data
    if UV_MAP in mesh.uv_layers:
        return
    active, work = max(mesh.uv_layers.active_index, 0), mesh.copy()
    try:
        if not work.uv_layers:
            work.uv_layers.new()
        with in_edit_mode(work):
            bpy.ops.mesh.reveal()
            bpy.ops.mesh.select_all(action="SELECT")
            bpy.ops.uv.smart_project(angle_limit=_SEAM_ANGLE, island_margin=_ISLAND_MARGIN, correct_aspect=False)
        uvs = meshes.read(work.uv_layers[active].data, "uv", 2)
        mesh.uv_layers.new(name=UV_MAP).data.foreach_set("uv", uvs.ravel())
        mesh.uv_layers.active_index = active
    finally:
        bpy.data.meshes.remove(work)


def fill_slots(part: Any) -> None:
    """Gives a plain material to the faces that have none."""
    materials = part.data.materials
    if not materials:
        materials.append(None)
    for slot in (slot for slot, each in enumerate(list(materials)) if not each):
        materials[slot] = new_material(part.name)


class Wounds(NamedTuple):
    places: Floats
    spread: float  # how far blood spreads as all health is lost


def wounds_on(parts: list[Any], places: list[Floats], seed: int) -> Wounds:
    """`places` are those of each part's vertices, in one space."""
    corners = np.concatenate([own[meshes.triangles(part.data)] for part, own in zip(parts, places, strict=True)])
    areas = rot.norm(rot.cross(*np.diff(corners, axis=1).swapaxes(0, 1))) + rot.TINY
    picked = np.random.default_rng(seed).choice(len(areas), _WOUNDS, p=areas / areas.sum())
    return Wounds(corners[picked].mean(axis=1), _SPREAD * float(rot.norm(np.ptp(corners, axis=(0, 1)))))


def blood_image(part: Any, places: Floats, wounds: Wounds, seed: int) -> Any:
    """A new image in which each texel holds the health below which blood reaches it."""
    mesh, random = part.data, np.random.default_rng(seed)
    points = places[meshes.corner_vertices(mesh)]
    mesh.calc_loop_triangles()
    corners = meshes.triangle_corners(mesh)
    texels = meshes.read(mesh.uv_layers[UV_MAP].data, "uv", 2) * _SIZE
    # Each texel gets its own place, or on a coarse mesh a wound would have the shape of a face.
    drawn = [raster.nearest(np.c_[texels, each].astype(np.float32), corners, (_SIZE, _SIZE)) for each in points.T]
    seen, found = drawn[0][0], np.zeros((_SIZE, _SIZE), np.float32)
    on_skin = np.stack([each[seen >= 0] for _, each in drawn], axis=-1)
    healths = np.linspace(1, _LAST_WOUND, _WOUNDS) - rot.norm(on_skin[:, None] - wounds.places) / wounds.spread
    found[seen >= 0] = np.maximum(healths.max(axis=1), 0)
    for axis, way in ((0, 1), (0, -1), (1, 1), (1, -1)):  # a margin, for filtering
        found = np.where(seen < 0, np.maximum(found, np.roll(found, way, axis)), found)
    speckle = raster.blurred(random.random((_SIZE, _SIZE)).astype(np.float32), 1)
    return _packed("Blood", np.repeat(np.clip(found * (0.5 + speckle), 0, 1)[..., None], 3, axis=-1), "Non-Color")


def wounded(original: Any, rig: Any, blood: Any, alpha: Floats | None) -> Any:
    """A copy of a material that follows the armature's health. `alpha` is its new mask, if it has feathers."""
    plain = original.copy()
    if alpha is not None:
        socket = mask_of(plain)
        old, nodes = socket.node.image, Nodes(plain.node_tree, -500, -400)
        pixels = np.dstack([pixels_of(old)[..., :3], alpha])
        if socket.name != "Alpha":  # the mask is an image of its own, and its colours are of no use
            pixels[..., :3] = alpha[..., None]
        socket.node.image = _packed(f"{old.name} wounded", pixels, old.colorspace_settings.name)
        nodes.feed(shader_of(plain).inputs["Alpha"], nodes.math("ROUND", socket.node.outputs["Alpha"]))
    made = plain.copy()
    plain.name, made.name = f"{original.name} cut", f"{original.name} wounded"
    made[_ORIGINAL], made[FOR_EXPORT], made[TEXTURE] = original, plain, blood
    surface, nodes = shader_of(made), Nodes(made.node_tree, -900, -700)
    health = nodes.out("ShaderNodeValue", name=HEALTH, label=HEALTH)
    health.default_value = rig[HEALTH]
    driver = health.driver_add("default_value").driver
    driver.type, target = "AVERAGE", driver.variables.new().targets[0]
    target.id, target.data_path = rig, f'["{HEALTH}"]'
    if alpha is not None:
        cut = nodes.math("MULTIPLY_ADD", health, HEALTHY_CUT - HURT_CUT, HURT_CUT)
        nodes.feed(surface.inputs["Alpha"], nodes.math("GREATER_THAN", mask_of(made), cut))
    arrives = nodes.out("ShaderNodeTexImage", nodes.out("ShaderNodeUVMap", uv_map=UV_MAP), image=blood)
    amount = nodes.out("ShaderNodeMapRange", nodes.math("SUBTRACT", arrives, health), 0, _BLOOD_EDGE, 0, _BLOOD_OPACITY)
    colour = surface.inputs["Base Color"]
    under = colour.links[0].from_socket if colour.links else colour.default_value[:]
    nodes.feed(colour, nodes.out("ShaderNodeMix", amount, under, _BLOOD, data_type="RGBA"))
    for each in (made, plain):
        ownership.stamp(each, _facts(each))
    return made


def _images(material: Any) -> set[Any]:
    return {node.image for node in material.node_tree.nodes if node.type == "TEX_IMAGE" and node.image}


def _facts(material: Any) -> ownership.Facts:
    images = sorted(fingerprints.of_image(each) for each in _images(material) if ownership.AS_MADE in each)
    settings = ownership.plain({name: getattr(material, name) for name in _SETTINGS})
    return fingerprints.of_nodes(material.node_tree) | {"images": images, "settings": settings}


def require_untouched(material: Any, replace: bool) -> None:
    """Refuses to lose what the artist has done to the materials of an earlier run."""
    for each in filter(None, (material, material.get(FOR_EXPORT)) if material and _ORIGINAL in material else ()):
        if made := ownership.as_made(each):
            advice = f"Make such changes to '{unhurt(material).name}'"
            ownership.require_ours(each.name, ownership.changed(made, _facts(each)), replace, advice)


def _is_made(image: Any) -> bool:
    """Whether we made an image: it has our stamp or, from the first release, the settings that `_packed` gives."""
    return ownership.AS_MADE in image or (image.alpha_mode == "CHANNEL_PACKED" and not image.filepath)


def discard(material: Any) -> None:
    """Deletes the materials and images of an earlier run, once nothing uses them."""
    if material and _ORIGINAL in material and not material.users:
        both = [material, material[FOR_EXPORT]]
        images = {image for each in both for image in _images(each) if _is_made(image)}
        bpy.data.batch_remove(both)
        users = bpy.data.user_map(subset=list(images))  # Blender 4.2's own count is too high after a render
        bpy.data.batch_remove([each for each in images if not users[each]])
