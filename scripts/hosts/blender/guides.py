"""Reads strands from hair curves, a curve object or particle hair, in that object's own space."""

from typing import Any

import bpy
import numpy
from numpy.typing import NDArray

from .meshes import read
from .problems import Problem

MOST_POINTS = 65536

# The number of points in each strand, and the points.
Strands = tuple[NDArray[Any], NDArray[Any]]


def of_hair_curves(data: Any) -> Strands:
    if not len(data.points):
        return numpy.zeros(0, int), numpy.zeros((0, 3))
    offsets = read(data.curve_offset_data, "value", numpy.int32)
    return numpy.diff(offsets), read(data.attributes["position"].data, "vector", numpy.float32, 3)


def of_curve(source: Any) -> Strands:
    """Its splines as Blender draws them, without their bevel."""
    data = source.data.copy()
    data.bevel_mode, data.bevel_depth, data.extrude, data.dimensions = "ROUND", 0, 0, "3D"
    bare = bpy.data.objects.new("Guides", data)
    try:
        mesh = bare.to_mesh()
        edges = read(mesh.edges, "vertices", numpy.int32, 2)
        goes_on = numpy.zeros(len(mesh.vertices), bool)
        goes_on[edges.min(axis=1)[numpy.abs(edges[:, 0] - edges[:, 1]) == 1]] = True
        return numpy.diff(numpy.flatnonzero(~goes_on), prepend=-1), read(mesh.vertices, "co", numpy.float32, 3)
    finally:
        bpy.data.objects.remove(bare)
        bpy.data.curves.remove(data)


def of_particles(emitter: Any) -> Strands:
    """The parents of every hair system that is shown."""
    strands = [
        [key.co_object(emitter, modifier, particle)[:] for key in particle.hair_keys]
        for modifier in emitter.modifiers
        if modifier.type == "PARTICLE_SYSTEM" and modifier.show_viewport
        if modifier.particle_system.settings.type == "HAIR"
        for particle in modifier.particle_system.particles
    ]
    points = numpy.array([point for strand in strands for point in strand]).reshape(-1, 3)
    return numpy.array([len(strand) for strand in strands], int), points


def strands_of(source: Any) -> Strands:
    copy = source.evaluated_get(bpy.context.evaluated_depsgraph_get())
    if source.type == "CURVE":
        sizes, points = of_curve(source)
    else:
        sizes, points = of_hair_curves(copy.data) if source.type == "CURVES" else of_particles(copy)
    usable = sizes >= 2
    if not usable.any():
        raise Problem(f"{source.name!r} has no curves or particle hair to use as guides")
    if sizes.max() > MOST_POINTS:
        raise Problem(f"{source.name!r} has a curve of {sizes.max()} points; a guide may have {MOST_POINTS}")
    return sizes[usable], points[numpy.repeat(usable, sizes)]
