"""Writes a frame of hair into a Curves object. The points stay in Tousle's space; the object's matrix turns them."""

from typing import Any

import bpy
import numpy
from numpy.typing import NDArray

from . import material
from .meshes import read
from .player import Frame

# Blender gives some of these names a meaning of its own.
RENAMED = {"id": "strand_id", "root_uv": "surface_uv_coordinate"}
RESERVED = {"radius", "tilt", "resolution", "cyclic", "curve_type", "normal_mode", "material_index"}
FLOAT_TYPES = {1: "FLOAT", 2: "FLOAT2", 3: "FLOAT_VECTOR", 4: "FLOAT_COLOR"}
MEMBERS = {"FLOAT2": "vector", "FLOAT_VECTOR": "vector", "FLOAT_COLOR": "color"}
POLY = 1

# The oldest Blenders that we run in can add curves, but not remove them.
CAN_REMOVE = "remove_curves" in bpy.types.Curves.bl_rna.functions


def put(data: Any, name: str, kind: str, per_point: bool, values: NDArray[Any]) -> None:
    domain = "POINT" if per_point else "CURVE"
    attribute = data.attributes.get(name)
    if attribute and (attribute.data_type, attribute.domain) != (kind, domain):
        data.attributes.remove(attribute)
        attribute = None
    attribute = attribute or data.attributes.new(name, kind, domain)
    attribute.data.foreach_set(MEMBERS.get(kind, "value"), values.ravel())


def empty(hair: Any) -> None:
    old = hair.data
    if not len(old.curves):
        return
    if CAN_REMOVE:
        for name in [each.name for each in old.attributes if not each.is_required]:
            old.attributes.remove(old.attributes[name])
        old.remove_curves()
        return
    name, new = old.name, bpy.data.hair_curves.new(old.name)
    for each in old.materials:
        new.materials.append(each)
    for key, value in old.items():
        new[key] = value
    old.user_remap(new)
    bpy.data.hair_curves.remove(old)
    new.name = name


def rebuild(hair: Any, frame: Frame) -> None:
    """Replaces all of the object's curves and attributes."""
    empty(hair)
    data = hair.data
    if frame.strands:
        data.add_curves(memoryview(frame.sizes().tobytes()).cast("i"))
        # New curves are splines, which Blender would cut into twelve times as many points.
        if hasattr(data, "set_types"):
            data.set_types(type="POLY")
        else:
            put(data, "curve_type", "INT8", False, numpy.full(frame.strands, POLY, numpy.int8))
        write_attributes(data, frame)
    move(hair, frame)


def write_attributes(data: Any, frame: Frame) -> None:
    put(data, "radius", "FLOAT", True, frame.read("width", True) / 2)
    for name, (per_point, is_index, components) in frame.attributes.items():
        if name in ("position", "width", *material.INPUTS.values()) or is_index and components > 1:
            continue
        values = frame.read(name, per_point)
        if name == "color" and components == 3:
            values = numpy.pad(values, ((0, 0), (0, 1)), constant_values=1)
        kind = "INT" if is_index else FLOAT_TYPES[values.shape[1]]
        put(data, "tousle_" + name if name in RESERVED else RENAMED.get(name, name), kind, per_point, values)
    per_point, shading = material.shading(frame)
    for name, values in shading.items():
        put(data, name, FLOAT_TYPES[values.shape[1]], per_point, values)


def fits(hair: Any, frame: Frame) -> bool:
    """Whether the object has as many curves as the frame, each of as many points."""
    if (len(hair.data.curves), len(hair.data.points)) != (frame.strands, frame.points):
        return False
    if not frame.strands:
        return True
    offsets = read(hair.data.curve_offset_data, "value", numpy.int32)
    return bool(numpy.array_equal(numpy.diff(offsets), frame.sizes()))


def move(hair: Any, frame: Frame) -> None:
    """Writes only the points, of curves that fit the frame."""
    if frame.points:
        put(hair.data, "position", "FLOAT_VECTOR", True, frame.positions())
        # Only this makes Blender 4 look again at the types of the curves, and at the bounds by which it culls them.
        hair.data.add_curves([])
    hair.data.update_tag()
