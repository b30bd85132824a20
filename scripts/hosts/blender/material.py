"""A Principled Hair material from melanin. docs/rendering.md gives the mapping from Tousle's colours."""

from typing import Any

import bpy
import numpy
from numpy.typing import NDArray

from .player import Frame

# Absorption by the shader's two pigments, and how many passes' worth of it Tousle's `color` has.
BROWN, RED, PASSES = numpy.array([0.506, 0.841, 1.653]), numpy.array([0.343, 0.733, 1.924]), 3.5

# How the shader turns a tint into absorption, at its default radial roughness.
TINT_SCALE = 5.889

# For hair that has no colour.
USUAL = {"melanin": 0.65, "redness": 0.25}

# The shader's inputs, and the attributes that they read.
INPUTS = {"Melanin": "melanin", "Melanin Redness": "redness", "Tint": "tint"}


def shading(frame: Frame) -> tuple[bool, dict[str, NDArray[Any]]]:
    """Whether the shader's attributes vary along the strand, and their values, which give the hair's `color`."""
    widths = {"melanin": 1, "redness": 1, "color": 3}
    present = {name: own for name, own in frame.attributes.items() if widths.get(name) == own.components}
    per_point = any(own.per_point for own in present.values())
    count = frame.points if per_point else frame.strands
    melanin, redness = (
        frame.read(name, per_point).clip(0, 1) if name in present else numpy.full((count, 1), usual)
        for name, usual in USUAL.items()
    )
    tint = numpy.ones((count, 4))
    if "color" in present:
        whole = -numpy.log(frame.read("color", per_point).clip(1e-30, 1)) / PASSES
        pigment = BROWN + redness * (RED - BROWN)
        # A tint only darkens, so hair that is dyed lighter than its pigment has less of that.
        amount = numpy.minimum(-numpy.log((1 - melanin).clip(1e-4)), (whole / pigment).min(axis=1, keepdims=True))
        melanin = 1 - numpy.exp(-amount)
        tint[:, :3] = numpy.exp(-TINT_SCALE * numpy.sqrt((whole - amount * pigment).clip(0)))
    values = {"melanin": melanin, "redness": redness, "tint": tint}
    return per_point, {name: each.astype(numpy.float32) for name, each in values.items()}


def new(name: str) -> Any:
    material = bpy.data.materials.new(name)
    if not material.node_tree:
        material.use_nodes = True
    return material


def new_hair_material(name: str) -> Any:
    material = new(name)
    nodes, links = material.node_tree.nodes, material.node_tree.links
    nodes.clear()
    output, shader = nodes.new("ShaderNodeOutputMaterial"), nodes.new("ShaderNodeBsdfHairPrincipled")
    output.location.x, shader.model, shader.parametrization = 350, "CHIANG", "MELANIN"
    links.new(shader.outputs[0], output.inputs["Surface"])
    for row, (socket, attribute) in enumerate(INPUTS.items()):
        source = nodes.new("ShaderNodeAttribute")
        source.attribute_name, source.label, source.location = attribute, socket, (-250, 100 - 190 * row)
        links.new(source.outputs[0 if socket == "Tint" else 2], shader.inputs[socket])
    material["tousle"] = True
    return material


def dress(hair: Any, frame: Frame) -> None:
    """Gives the hair a material unless it has one, and keeps our own one's solid colour like the hair's."""
    if not hair.data.materials:
        hair.data.materials.append(new_hair_material(hair.name))
    material, color = hair.data.materials[0], frame.attributes.get("color")
    if material and material.get("tousle"):
        is_colored = color and color.components == 3 and frame.strands
        mean = frame.read("color", False).mean(axis=0) if is_colored else (0.18, 0.05, 0.002)
        # One fibre's colour is far more saturated than a head of hair, which also has highlights.
        material.diffuse_color = [*(0.015 + 0.7 * float(part) for part in mean), 1]
