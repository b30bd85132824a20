"""Reads a character's meshes as Blender evaluates them, with their modifiers and shape keys."""

import contextlib
from typing import Any, Iterator

import bpy
import numpy
from numpy.typing import NDArray

from .files import Surface
from .problems import Problem


def read(collection: Any, member: str, kind: Any, width: int = 1) -> NDArray[Any]:
    values: NDArray[Any] = numpy.empty(len(collection) * width, kind)
    collection.foreach_get(member, values)
    return values.reshape(-1, width) if width > 1 else values


def transformed(points: NDArray[Any], matrix: Any) -> NDArray[Any]:
    rows = numpy.array(matrix, numpy.float64)
    return numpy.array(points @ rows[:3, :3].T + rows[:3, 3])


def by_uid(uid: int) -> Any:
    """An object, found again after anything that may have made Python's reference to it stale."""
    for each in bpy.data.objects:
        if each.session_uid == uid:
            return each
    raise Problem("an object was deleted while it was in use")


def armature_of(mesh: Any) -> Any:
    return next((each.object for each in mesh.modifiers if each.type == "ARMATURE" and each.object), None)


def whole_character(picked: Any) -> Any:
    """The armature that a mesh belongs to, so that the body and clothes come with a head."""
    carrier = picked.parent if picked.parent and picked.parent.type == "ARMATURE" else None
    return armature_of(picked) or carrier or picked if picked.type == "MESH" else picked


def is_evaluated(mesh: Any) -> bool:
    return bool(mesh.type == "MESH" and mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()).is_evaluated)


def family_of(character: Any) -> list[Any]:
    """An object, all that are under it, and all that it deforms."""
    under = {character, *character.children_recursive}
    return [each for each in bpy.context.view_layer.objects if each and (each in under or armature_of(each) in under)]


def parts_of(character: Any) -> list[Any]:
    """The character's meshes that would be rendered, in an order that renaming keeps."""
    bpy.context.view_layer.update()
    family = family_of(character)
    shapes = {bone.custom_shape for each in family if each.pose for bone in each.pose.bones}
    found = [
        each
        for each in filter(is_evaluated, family)
        if each == character or not (each.hide_render or each in shapes or each.tousle.is_ornament)
    ]
    if not found:
        raise Problem(f"{character.name!r} has no mesh that is enabled in the viewport and in renders")
    return sorted(found, key=lambda each: (-len(each.data.vertices), -len(each.data.polygons)))


@contextlib.contextmanager
def at_rest(objects: list[Any]) -> Iterator[None]:
    """Puts the armatures that move some objects into their rest position."""
    movers = [armature_of(each) for each in objects]
    for each in objects:
        while each:
            movers.append(each)
            each = each.parent
    posed = {each.data for each in movers if each and each.type == "ARMATURE" and each.data.pose_position == "POSE"}
    try:
        for armature in posed:
            armature.pose_position = "REST"
        bpy.context.view_layer.update()
        yield
    finally:
        for armature in posed:
            armature.pose_position = "POSE"
        bpy.context.view_layer.update()


@contextlib.contextmanager
def evaluated(part: Any) -> Iterator[Any]:
    copy = part.evaluated_get(bpy.context.evaluated_depsgraph_get())
    try:
        yield copy.to_mesh()
    finally:
        copy.to_mesh_clear()


def points_of(mesh: Any, matrix: Any) -> NDArray[Any]:
    return transformed(read(mesh.vertices, "co", numpy.float32, 3), matrix)


def weights_of(part: Any, mesh: Any, name: str) -> NDArray[Any]:
    weights = numpy.zeros(len(mesh.vertices))
    group = part.vertex_groups.find(name)
    for vertex in mesh.vertices if group >= 0 else ():
        for member in vertex.groups:
            if member.group == group:
                weights[vertex.index] = member.weight
    return weights


def surface_of(part: Any, matrix: Any, group: str = "") -> Surface:
    """As Blender's own triangles, since a bent face can be cut in more than one way."""
    with evaluated(part) as mesh:
        order = -1 if matrix.is_negative else 1
        names = [slot.name or "None" for slot in part.material_slots] or ["None"]
        slots = read(mesh.loop_triangles, "material_index", numpy.int32).clip(0, len(names) - 1)
        uvs = next((layer for layer in mesh.uv_layers if layer.active_render), None)
        return Surface(
            name=part.name,
            points=points_of(mesh, matrix),
            triangles=read(mesh.loop_triangles, "loops", numpy.int32, 3)[:, ::order],
            corners=read(mesh.loops, "vertex_index", numpy.int32),
            uvs=read(uvs.uv, "vector", numpy.float32, 2) if uvs else None,
            materials=[names[slot] for slot in slots.tolist()],
            weights=weights_of(part, mesh, group) if group else None,
        )
