"""Imports the files of game_files.lua into Blender, and renders one. Its argument is their folder."""

import json
import math
import sys

import bpy
import numpy

numpy.bool = bool  # this Blender's importer is older than its NumPy

folder = sys.argv[-1]
with open(folder + "/expected.json") as text:
    files = json.load(text)["files"]


def load(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)
    (hair,) = [item for item in bpy.data.objects if item.type == "MESH"]
    return hair


for wanted in files:
    hair = load(wanted["path"])
    assert len(hair.data.polygons) == wanted["triangles"], wanted
    assert len(hair.data.uv_layers) == 2, wanted
    assert sum(len(rig.bones) for rig in bpy.data.armatures) == wanted["joints"], wanted
    assert len(hair.vertex_groups) == wanted["joints"], wanted
    assert len(bpy.data.actions) == wanted.get("clips", 0), wanted
    assert {"hair_color", "hair_normal"} <= {image.name for image in bpy.data.images if image.size[0]}, wanted
    if "clips" not in wanted:
        skinned = hair.evaluated_get(bpy.context.evaluated_depsgraph_get())
        top = max((skinned.matrix_world @ vertex.co).z for vertex in skinned.data.vertices)
        assert abs(top - wanted["bounds"]["max"][1]) < 1e-5, wanted
print("Blender %s: %d files have the right counts, skins and textures" % (bpy.app.version_string, len(files)))

load(folder + "/web/hair.glb")
bpy.ops.wm.obj_import(filepath=folder + "/head.obj")
scene = bpy.context.scene
bpy.ops.object.camera_add(location=(0.75, -0.9, 0.22), rotation=(math.radians(88), 0, math.radians(40)))
scene.camera = bpy.context.object
scene.camera.data.lens = 110
bpy.ops.object.light_add(type="SUN", rotation=(math.radians(50), 0, math.radians(10)))
bpy.context.object.data.energy = 3
scene.world = bpy.data.worlds.new("grey")
scene.world.color = (0.4, 0.4, 0.45)
scene.render.engine = "CYCLES"
scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.transparent_max_bounces = 12, False, 64
scene.render.resolution_x = scene.render.resolution_y = 400
scene.render.filepath = folder + "/blender.png"
bpy.ops.render.render(write_still=True)
