"""A groom's props, such as ties and beads, as meshes under the hair object. Blender's Mesh Cache plays them."""

from pathlib import Path
from typing import Any

import bpy

from . import files, material, storage
from .sending import Steps


def read(prop: dict[str, Any], cache: Path | None) -> Steps:
    """Adds its mesh to a prop of an answer's, and joins its numbered files into a point cache."""
    frames = [Path(name) for name in prop["files"]]
    prop.update(points=files.read_obj_points(frames[0]), faces=files.read_obj_faces(frames[0]), cache=cache)
    if not cache:
        return
    files.start_pc2(cache, len(prop["points"]), 0, 1, len(frames))
    for index, frame in enumerate(frames):
        files.extend_pc2(cache, files.read_obj_points(frame))
        frame.unlink()
        yield "Reading the props", index / len(frames)


def of(hair: Any) -> list[Any]:
    return [child for child in hair.children if child.tousle.is_ornament]


def remove(ornament: Any) -> None:
    mesh = ornament.data
    bpy.data.objects.remove(ornament)
    if not mesh.users:
        bpy.data.meshes.remove(mesh)


def new_material(name: str, color: list[float]) -> Any:
    made = material.new(name)
    made.diffuse_color = [*color, 1]
    for node in made.node_tree.nodes:
        if node.type == "BSDF_PRINCIPLED":
            node.inputs["Base Color"].default_value = [*color, 1]
    return made


def new_ornament(hair: Any, color: list[float]) -> Any:
    name = hair.name + " Props"
    ornament = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    ornament.tousle.is_ornament, ornament.parent = True, hair
    ornament.data.materials.append(new_material(name, color))
    for collection in hair.users_collection:
        collection.objects.link(ornament)
    return ornament


def update(hair: Any, props: list[dict[str, Any]], first_frame: int) -> None:
    """Objects are kept from one result to the next, and so are the materials that the user has given them."""
    kept = of(hair)
    for spare in kept[len(props) :]:
        remove(spare)
    for index, prop in enumerate(props):
        ornament = kept[index] if index < len(kept) else new_ornament(hair, prop.get("color", [0.5, 0.5, 0.5]))
        mesh = ornament.data
        mesh.clear_geometry()
        mesh.from_pydata(prop["points"].tolist(), [], prop["faces"])
        mesh.shade_smooth()
        for old in [each for each in ornament.modifiers if each.type == "MESH_CACHE"]:
            ornament.modifiers.remove(old)
        if prop["cache"]:
            cache = ornament.modifiers.new("Tousle Shot", "MESH_CACHE")
            ornament.modifiers.move(len(ornament.modifiers) - 1, 0)
            cache.cache_format, cache.filepath = "PC2", storage.relative(prop["cache"], bpy.data.filepath)
            cache.frame_start = first_frame
