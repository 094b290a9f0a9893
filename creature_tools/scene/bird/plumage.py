"""Reads a mesh's feather cards, and gives it the attributes and the modifier that flutter them."""

from __future__ import annotations

import math
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from ...errors import WouldLoseWork
from ...motion.analysis.feather_cards import Cards, find_cards
from ...motion.math import rotations as rot
from ...motion.math.rotations import Bools, Floats
from ...storage import folded
from .. import compat, fingerprints, ownership
from ..export.stage import SHADER_ONLY
from ..geometry import meshes
from ..level.guides import collection
from .node_builder import Nodes

COLOUR, MODIFIER, _HAND = "feather", "Feathers", "Feather touch"
_ROOT, _TIP, _LIFT, _RADIUS = "feather_root", "feather_tip", "feather_lift", "radius"
_SIDES, _SWAY = ("feather_left", "feather_right"), "feather_sway"
# Each sine's size, its frequency against the first's, and how many turns of the feather's phase it takes.
_ALONG_NORMAL, _ALONG_TANGENT = ((0.7, 1, 1), (0.3, 2.3, 3)), ((0.3, 1.7, 5),)
Capsule = tuple[Any, str, Floats, Floats, float]  # what carries it: an object, or its bone; its ends there; its radius
_PRESS = 0.7  # of a tip's height over the skin: how far a touch presses it down, short of going through
_MOST_PRESS = 0.2  # of a vertex's distance from its root: more would fold the feather


class Plumage:
    """The feather cards of a mesh object, or of one of its materials."""

    def __init__(self, part: Any, material: str = "") -> None:
        self.part, mesh = part, part.data
        self.points, self.triangles = meshes.points(mesh).astype(float), meshes.triangles(mesh)
        self._skin: Any = None
        corners, uvs = meshes.corner_vertices(mesh), None
        if mesh.uv_layers:
            uvs = np.zeros((len(self.points), 2))
            uvs[corners] = meshes.read(mesh.uv_layers[0].data, "uv", 2)
        self.slots = meshes.triangle_slots(mesh)
        named = [n for n, each in enumerate(mesh.materials) if each and folded(each.name) == folded(material)]
        allowed = np.full(len(self.points), not material)
        allowed[self.triangles[np.isin(self.slots, named)]] = True
        self.cards: Cards = find_cards(self.points, self.triangles, allowed, uvs, self._from_skin)

    def _from_skin(self, is_skin: Bools, points: Floats) -> Floats:
        if len(own := self.triangles[is_skin[self.triangles[:, 0]]]):
            self._skin = BVHTree.FromPolygons(self.points.tolist(), own.tolist(), all_triangles=True)
        return rot.norm(points - self._nearest(points))

    def _nearest(self, points: Floats) -> Floats:
        if not self._skin:
            return np.broadcast_to(self.points.mean(axis=0), points.shape)
        return np.array([self._skin.find_nearest(each)[0][:] for each in points.reshape(-1, 3).tolist()]).reshape(
            points.shape
        )

    def store(self, longest: float, seed: int) -> None:
        cards, mesh = self.cards, self.part.data
        phases = np.r_[np.random.default_rng(seed).random(len(cards)), 0][cards.card]
        tips, inverse = np.unique(cards.tip[cards.card >= 0], return_inverse=True)
        normals, heights = meshes.read(mesh.vertex_normals, "vector", 3), np.zeros(len(phases))
        left, right = self.points[cards.sides]
        planes = rot.cross(self.points[cards.tip] - self.points[cards.root], left - right)
        sides = np.where(rot.dot(planes, normals[cards.tip]) < 0, cards.sides[::-1], cards.sides)
        normals = normals[tips]
        heights[cards.card >= 0] = rot.dot(self.points[tips] - self._nearest(self.points[tips]), normals)[inverse]
        lift = np.clip(_PRESS * heights * cards.along, -_MOST_PRESS * cards.from_root, _MOST_PRESS * cards.from_root)
        shown = mesh.color_attributes.active_color_name, mesh.color_attributes.default_color_name
        colour = np.c_[phases, cards.from_root / longest, cards.along, np.ones(len(phases))]
        for name, kind, values in (
            (COLOUR, "FLOAT_COLOR", colour),
            (_ROOT, "INT", cards.root),
            (_TIP, "INT", cards.tip),
            *((name, "INT", each) for name, each in zip(_SIDES, sides)),
            (_LIFT, "FLOAT", lift),
        ):
            _set_attribute(mesh, name, kind, values)
        mesh.color_attributes.active_color_name, mesh.color_attributes.default_color_name = (
            it or COLOUR for it in shown
        )
        ownership.restamp(mesh, {"vertices": len(mesh.vertices), COLOUR: _colours(mesh)})


def _set_attribute(mesh: Any, name: str, kind: str, values: Floats) -> None:
    if name in mesh.attributes:
        mesh.attributes.remove(mesh.attributes[name])
    numbers = values.astype(np.int32 if kind == "INT" else np.float32).ravel()
    mesh.attributes.new(name, kind, "POINT").data.foreach_set("color" if "COLOR" in kind else "value", numbers)


def _flutters(part: Any) -> list[Any]:
    return [it for it in part.modifiers if SHADER_ONLY in (getattr(it, "node_group", None) or ())]


def _colours(mesh: Any) -> str:
    colours = mesh.color_attributes.get(COLOUR)
    return ownership.digest(meshes.read(colours.data, "color", 4).tobytes()) if colours else ""


def require_untouched(part: Any, replace: bool) -> None:
    """Refuses to lose what the artist has done to the flutter, or an attribute of theirs that has our name."""
    mesh, changes = part.data, []
    if COLOUR in mesh.attributes and _ROOT not in mesh.attributes and not replace:
        raise WouldLoseWork(f"'{part.name}' has an attribute '{COLOUR}' of its own")
    for modifier in _flutters(part):
        tree = modifier.node_group
        now = fingerprints.of_nodes(tree)
        changes += ownership.changed(ownership.as_made(tree) or now, now)
        for socket in (each for each in tree.interface.items_tree if hasattr(each, "default_value")):
            if not ownership.is_same(socket.default_value, compat.modifier_input(modifier, socket.identifier)):
                changes.append(f"the modifier's {socket.name}")
    made = ownership.as_made(mesh) or {}
    if made.get("vertices") == len(mesh.vertices) and _colours(mesh) not in ("", made[COLOUR]):
        changes.append(f"the colours '{COLOUR}'")
    ownership.require_ours(part.name, changes, replace, "Take that back")


def _remove_nodes(group: Any) -> None:
    if not group.users:
        hands = {node.inputs[0].default_value for node in group.nodes if node.type == "OBJECT_INFO"} - {None}
        bpy.data.node_groups.remove(group)
        ours = (hand for hand in hands if hand.type == "MESH" and _RADIUS in hand.data.attributes and hand.hide_select)
        bpy.data.batch_remove([each for hand in ours for each in (hand.data, hand)])


def add_flutter(part: Any, amplitude: float, frequency: float, capsules: list[Capsule]) -> None:
    """Adds the flutter modifier last, after the skinning. One that it replaces gives its place, name and switches."""
    tree: Any = bpy.data.node_groups.new(MODIFIER, "GeometryNodeTree")
    tree[SHADER_ONLY] = True
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    for name, value in (("Amplitude", amplitude), ("Frequency", frequency)):
        tree.interface.new_socket(name, socket_type="NodeSocketFloat").default_value = value
    _add_nodes(Nodes(tree), len(part.data.vertices), _add_hand(part, capsules) if capsules else None)
    ownership.stamp(tree, fingerprints.of_nodes(tree))
    earlier, modifier = _flutters(part), part.modifiers.new(MODIFIER, "NODES")
    modifier.node_group = tree
    for old in earlier[:1]:
        group, place = old.node_group, part.modifiers.find(old.name)
        settings = {name: getattr(old, name) for name in ("name", "show_viewport", "show_render", "show_in_editmode")}
        part.modifiers.remove(old)
        _remove_nodes(group)
        for name, value in settings.items():
            setattr(modifier, name, value)
        part.modifiers.move(part.modifiers.find(modifier.name), place)
    tree.name = MODIFIER
    for hand in (node.inputs[0].default_value for node in tree.nodes if node.type == "OBJECT_INFO"):
        hand.name = hand.data.name = _HAND


def _add_nodes(nodes: Nodes, vertices: int, hand: Any) -> None:
    """A feather's sway is worked out once, at its root, since normals and sines for each vertex cost more than the
    skinning. That slow way serves where an edit or an earlier modifier has given the vertices new numbers."""
    given = nodes.add("NodeGroupInput").outputs

    def attribute(name: str, kind: str) -> Any:
        return nodes.out("GeometryNodeInputNamedAttribute", name, data_type=kind)

    def at(vertex: str, vectors: Any) -> Any:
        node = nodes.add("GeometryNodeFieldAtIndex", data_type="FLOAT_VECTOR")
        nodes.feed(node.inputs["Index"], attribute(vertex, "INT"))
        nodes.feed(node.inputs["Value"], vectors)
        return node.outputs[0]

    def wave(sines: tuple[tuple[float, float, float], ...]) -> Any:
        total: Any = 0.0
        for size, rate, turns in sines:
            angle = nodes.math("MULTIPLY_ADD", phase, math.tau * turns, nodes.math("MULTIPLY", cycles, math.tau * rate))
            total = nodes.math(
                "MULTIPLY_ADD", nodes.math("SINE", angle), nodes.math("MULTIPLY", given["Amplitude"], size), total
            )
        return total

    phase, weight, *_ = nodes.add("FunctionNodeSeparateColor", attribute(COLOUR, "FLOAT_COLOR")).outputs
    cycles = nodes.math("MULTIPLY", nodes.out("GeometryNodeInputSceneTime"), given["Frequency"])
    position, root = nodes.out("GeometryNodeInputPosition"), attribute(_ROOT, "INT")
    shaft, across = (nodes.vector("SUBTRACT", *(at(it, position) for it in ends)) for ends in ((_TIP, _ROOT), _SIDES))
    is_as_found = nodes.math("COMPARE", nodes.out("GeometryNodeAttributeDomainSize", given[0]), vertices, 0.5)
    plane = nodes.vector("NORMALIZE", nodes.vector("CROSS_PRODUCT", shaft, across))
    normal = nodes.out(
        "GeometryNodeSwitch", is_as_found, nodes.out("GeometryNodeInputNormal"), plane, input_type="VECTOR"
    )
    tangent = nodes.vector("NORMALIZE", nodes.vector("CROSS_PRODUCT", normal, shaft))
    sway = nodes.vector(
        "MULTIPLY_ADD", normal, wave(_ALONG_NORMAL), nodes.vector("SCALE", tangent, wave(_ALONG_TANGENT))
    )
    is_root = nodes.out(
        "FunctionNodeCompare", nodes.out("GeometryNodeInputIndex"), root, data_type="INT", operation="EQUAL"
    )
    mesh = nodes.out("GeometryNodeStoreNamedAttribute", given[0], is_root, _SWAY, sway, data_type="FLOAT_VECTOR")
    sway = nodes.out(
        "GeometryNodeSwitch", is_as_found, sway, at(_ROOT, attribute(_SWAY, "FLOAT_VECTOR")), input_type="VECTOR"
    )
    offset = nodes.vector("SCALE", sway, weight)
    if hand:
        pressed = nodes.vector("SCALE", normal, nodes.math("MULTIPLY", attribute(_LIFT, "FLOAT"), -1))
        touch = _touch(nodes, hand, position, root)
        offset = nodes.vector("MULTIPLY_ADD", nodes.vector("SUBTRACT", pressed, offset), touch, offset)
    nodes.add("NodeGroupOutput", nodes.out("GeometryNodeSetPosition", mesh, None, None, offset))


def _touch(nodes: Nodes, hand: Any, position: Any, root: Any) -> Any:
    """1 for all of a feather that a capsule reaches, fading out over one more radius."""
    shape = nodes.add("GeometryNodeObjectInfo", hand, transform_space="RELATIVE").outputs["Geometry"]
    distance = nodes.add("GeometryNodeProximity", shape, target_element="EDGES").outputs["Distance"]
    edge = nodes.out("GeometryNodeSampleNearest", shape, position, domain="EDGE")
    radii = nodes.out("GeometryNodeInputNamedAttribute", _RADIUS, data_type="FLOAT")
    radius = nodes.out("GeometryNodeSampleIndex", shape, radii, edge, data_type="FLOAT", domain="EDGE")
    near = nodes.out(
        "ShaderNodeMapRange", nodes.math("DIVIDE", distance, radius), 1, 2, 1, 0, interpolation_type="SMOOTHSTEP"
    )
    return nodes.math("MINIMUM", nodes.add("GeometryNodeAccumulateField", near, root).outputs["Total"], 1)


def _add_hand(part: Any, capsules: list[Capsule]) -> Any:
    """A mesh of one edge for each capsule, hooked to whatever carries it."""
    mesh = bpy.data.meshes.new(_HAND)
    mesh.from_pydata(
        [end.tolist() for each in capsules for end in each[2:4]],
        np.arange(2 * len(capsules)).reshape(-1, 2).tolist(),
        [],
    )
    scale = float(np.mean(np.abs(part.matrix_world.to_scale())))
    _set_attribute(mesh, _RADIUS, "FLOAT", np.repeat([each[4] / scale for each in capsules], 2))
    hand = bpy.data.objects.new(mesh.name, mesh)
    hand.hide_render = hand.hide_select = True
    collection().objects.link(hand)
    for number, (carrier, bone, *_) in enumerate(capsules):
        hook: Any = hand.modifiers.new(bone or carrier.name, "HOOK")
        hook.object, hook.subtarget, hook.falloff_type = carrier, bone, "NONE"
        hook.matrix_inverse = Matrix()
        hook.vertex_indices_set([2 * number, 2 * number + 1])
    return hand
