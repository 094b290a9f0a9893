"""Gives a mesh a texture in a file of its own, or vertex colours."""

import bpy
import numpy as np


def add_texture(part, path):
    made = bpy.data.images.new("Made", 2, 2)
    made.filepath_raw, made.file_format = str(path), "PNG"
    made.save()
    bpy.data.images.remove(made)
    material = bpy.data.materials.new("Skin")
    if not material.node_tree:
        material.use_nodes = True
    tree = material.node_tree
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(str(path))
    tree.links.new(node.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    part.data.materials.append(material)
    part.data.uv_layers.new()
    return node.image


def add_vertex_colours(part, layer, colours, material=None, feeds=("Color",)):
    """One RGBA for all vertices, or one each. The material takes its base colour from "Color", and "Alpha" as such."""
    if layer not in part.data.color_attributes:
        values = np.broadcast_to(np.float32(colours), (len(part.data.vertices), 4)).ravel()
        part.data.color_attributes.new(layer, "FLOAT_COLOR", "POINT").data.foreach_set("color", values)
    tree = (material or part.active_material).node_tree
    (node := tree.nodes.new("ShaderNodeVertexColor")).layer_name = layer
    for each in feeds:
        tree.links.new(node.outputs[each], tree.nodes["Principled BSDF"].inputs[each.replace("Color", "Base Color")])
