"""Imports a folder of Tousle's hair into Unreal Engine 5, and builds its material.

Run it in the editor, with Tools > Execute Python Script. It reads the hair.json beside it, and makes
its assets in /Game/Hair, under the name of the folder. Running it again replaces them.
"""

import json
import re
from pathlib import Path
from typing import Any

import unreal

FOLDER = Path(__file__).resolve().parent
ABOUT: dict[str, Any] = json.loads((FOLDER / "hair.json").read_text(encoding="utf-8"))
DESTINATION = "/Game/Hair/" + re.sub(r"\W", "_", FOLDER.name)

# Unreal's own hair shading takes the direction to the root in place of a normal. Its texture space has
# green pointing down the picture, and it turns the whole vector over on the back of a card.
TANGENT = "return Side * normalize(float3(0.5 - Flow.x, Flow.y - 0.5, 0.3 * (Data.z - 0.5)));"
COLOR = "return Color * Tint * lerp(float3(1, 1, 1), Vertex, Share);"


def configure(target: Any, **properties: Any) -> Any:
    for name, value in properties.items():
        target.set_editor_property(name, value)
    return target


def asset_name(prefix: str, name: str) -> str:
    return prefix + re.sub(r"\W", "_", name)


def import_file(file: str, prefix: str, options: Any = None) -> Any:
    name = asset_name(prefix, Path(file).stem)
    task = configure(unreal.AssetImportTask(), filename=str((FOLDER / file).resolve()), options=options)
    configure(task, destination_path=DESTINATION, destination_name=name, automated=True, replace_existing=True)
    unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks([task])
    asset = unreal.EditorAssetLibrary.load_asset(f"{DESTINATION}/{name}")
    if not asset:
        raise RuntimeError(f"Unreal could not import {file}")
    return asset


def import_mesh(file: str, skeleton: Any = None) -> Any:
    skinned = ABOUT["skinned"]
    kind = unreal.FBXImportType.FBXIT_SKELETAL_MESH if skinned else unreal.FBXImportType.FBXIT_STATIC_MESH
    options = configure(unreal.FbxImportUI(), automated_import_should_detect_type=False, mesh_type_to_import=kind)
    configure(options, import_mesh=True, import_as_skeletal=skinned, import_animations=skinned, skeleton=skeleton)
    configure(options, import_materials=False, import_textures=False, create_physics_asset=False)
    data = options.get_editor_property("skeletal_mesh_import_data" if skinned else "static_mesh_import_data")
    configure(
        data,
        convert_scene_unit=True,
        normal_import_method=unreal.FBXNormalImportMethod.FBXNIM_IMPORT_NORMALS_AND_TANGENTS,
        vertex_color_import_option=unreal.VertexColorImportOption.REPLACE,
    )
    if skinned:
        configure(data, import_morph_targets=True)
    else:
        configure(data, combine_meshes=True, generate_lightmap_u_vs=False)
    return import_file(file, "SK_" if skinned else "SM_", options)


class Graph:
    """The nodes of one material."""

    def __init__(self, material: Any) -> None:
        self.material = material
        self.count = 0

    def node(self, kind: Any, column: int = 2, **properties: Any) -> Any:
        self.count += 1
        library = unreal.MaterialEditingLibrary
        made = library.create_material_expression(self.material, kind, -400 * column, 140 * self.count)
        return configure(made, **properties)

    def vector(self, name: str, value: list[float]) -> Any:
        color = unreal.LinearColor(value[0], value[1], value[2], 0.0)
        return self.node(unreal.MaterialExpressionVectorParameter, parameter_name=name, default_value=color)

    def scalar(self, name: str, value: float) -> Any:
        return self.node(unreal.MaterialExpressionScalarParameter, parameter_name=name, default_value=value)

    def code(self, text: str, **inputs: tuple[Any, str]) -> Any:
        """A Custom node. Each input is a node and the name of one of its outputs."""
        pins = [configure(unreal.CustomInput(), input_name=name) for name in inputs]
        output = unreal.CustomMaterialOutputType.CMOT_FLOAT3
        made = self.node(unreal.MaterialExpressionCustom, 1, code=text, inputs=pins, output_type=output)
        for name, (source, pin) in inputs.items():
            unreal.MaterialEditingLibrary.connect_material_expressions(source, pin, made, name)
        return made

    def turned(self, source: Any, start: Any, end: Any) -> Any:
        made = self.node(unreal.MaterialExpressionTransform, 1, transform_source_type=start, transform_type=end)
        unreal.MaterialEditingLibrary.connect_material_expressions(source, "", made, "")
        return made

    def output(self, target: Any, source: Any, pin: str = "") -> None:
        unreal.MaterialEditingLibrary.connect_material_property(source, pin, target)


def add_sway(graph: Graph) -> None:
    # A Custom node can declare functions only as the members of a struct.
    functions = (FOLDER / "hair.ush").read_text(encoding="utf-8").replace("#pragma once", "")
    call = "TousleOffset(Position, Normal, Tangent, Data, float4(Push, Turn), float4(Wave, Noise))"
    start, end = unreal.MaterialVectorCoordTransformSource, unreal.MaterialVectorCoordTransform
    tangent = graph.node(unreal.MaterialExpressionVertexTangentWS)
    push, wave = graph.vector("Push", [0, 0, 0]), graph.vector("Wave", [0, 0, 0])
    offset = graph.code(
        "struct Tousle {\n" + functions + "\n};\nTousle hair;\nreturn hair." + call + ";",
        Position=(graph.node(unreal.MaterialExpressionPreSkinnedPosition), ""),
        Normal=(graph.node(unreal.MaterialExpressionPreSkinnedNormal), ""),
        Tangent=(graph.turned(tangent, start.TRANSFORMSOURCE_WORLD, end.TRANSFORM_LOCAL), ""),
        Data=(graph.node(unreal.MaterialExpressionTextureCoordinate, coordinate_index=1), ""),
        Push=(push, ""),
        Turn=(push, "A"),
        Wave=(wave, ""),
        Noise=(wave, "A"),
    )
    moved = graph.turned(offset, start.TRANSFORMSOURCE_LOCAL, end.TRANSFORM_WORLD)
    graph.output(unreal.MaterialProperty.MP_WORLD_POSITION_OFFSET, moved)


def build_material(surface: dict[str, Any], textures: dict[str, Any]) -> Any:
    name = asset_name("M_", surface["mesh"])
    if unreal.EditorAssetLibrary.does_asset_exist(f"{DESTINATION}/{name}"):
        material: Any = unreal.EditorAssetLibrary.load_asset(f"{DESTINATION}/{name}")
        unreal.MaterialEditingLibrary.delete_all_material_expressions(material)
    else:
        tools = unreal.AssetToolsHelpers.get_asset_tools()
        material = tools.create_asset(name, DESTINATION, unreal.Material, unreal.MaterialFactoryNew())
    configure(material, blend_mode=unreal.BlendMode.BLEND_MASKED, shading_model=unreal.MaterialShadingModel.MSM_HAIR)
    configure(material, two_sided=True, dither_opacity_mask=True, opacity_mask_clip_value=0.333)
    configure(material, used_with_skeletal_mesh=True, used_with_morph_targets=True)

    graph, kinds, maps = Graph(material), unreal.MaterialSamplerType, {}
    for sheet, texture in textures.items():
        kind = kinds.SAMPLERTYPE_COLOR if sheet == "color" else kinds.SAMPLERTYPE_LINEAR_COLOR
        sample = unreal.MaterialExpressionTextureSampleParameter2D
        maps[sheet] = graph.node(sample, parameter_name=sheet, texture=texture, sampler_type=kind)
    color = graph.code(
        COLOR,
        Color=(maps["color"], "RGB"),
        Tint=(graph.vector("Tint", surface["tint"]), ""),
        Vertex=(graph.node(unreal.MaterialExpressionVertexColor), ""),
        Share=(graph.scalar("VertexColors", float(surface["colors"])), ""),
    )
    side = graph.node(unreal.MaterialExpressionTwoSidedSign)
    tangent = graph.code(TANGENT, Side=(side, ""), Flow=(maps["flow"], "RGB"), Data=(maps["data"], "RGB"))
    slots = unreal.MaterialProperty
    graph.output(slots.MP_BASE_COLOR, color)
    graph.output(slots.MP_OPACITY_MASK, maps["color"], "A")
    graph.output(slots.MP_NORMAL, tangent)
    graph.output(slots.MP_AMBIENT_OCCLUSION, maps["data"], "A")
    graph.output(slots.MP_METALLIC, graph.scalar("Scatter", 0.6))  # as the hair model names that slot
    graph.output(slots.MP_ROUGHNESS, graph.scalar("Roughness", 0.35))
    add_sway(graph)
    unreal.MaterialEditingLibrary.recompile_material(material)
    return material


def assign(mesh: Any, materials: dict[str, Any]) -> None:
    """Each slot has the name of one of the hair's meshes."""
    name = "materials" if ABOUT["skinned"] else "static_materials"
    slots = list(mesh.get_editor_property(name))
    for slot in slots:
        wanted = str(slot.get_editor_property("material_slot_name"))
        configure(slot, material_interface=materials.get(wanted, next(iter(materials.values()))))
    mesh.set_editor_property(name, slots)


def main() -> None:
    textures = {}
    for sheet in "color", "flow", "data":
        texture = import_file(ABOUT["maps"][sheet], "T_")
        packing = unreal.TextureCompressionSettings.TC_BC7
        textures[sheet] = configure(texture, srgb=sheet == "color", compression_settings=packing)
    mesh = import_mesh(ABOUT["levels"][0]["fbx"])
    kind = unreal.SkeletalMeshEditorSubsystem if ABOUT["skinned"] else unreal.StaticMeshEditorSubsystem
    editor: Any = unreal.get_editor_subsystem(kind)
    for index, level in enumerate(ABOUT["levels"][1:], 1):
        if editor.import_lod(mesh, index, str((FOLDER / level["fbx"]).resolve())) != index:
            raise RuntimeError(f"Unreal could not import {level['fbx']}")
    assign(mesh, {surface["mesh"]: build_material(surface, textures) for surface in ABOUT["materials"]})
    for prop in ABOUT["props"]:
        import_mesh(prop["fbx"], mesh.get_editor_property("skeleton") if ABOUT["skinned"] else None)
    unreal.EditorAssetLibrary.save_directory(DESTINATION)
    unreal.log(f"The hair is in {DESTINATION}")


if __name__ == "__main__":
    main()
