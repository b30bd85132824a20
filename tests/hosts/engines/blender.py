"""Compares the FBX of files.lua with its GLB in Blender, and renders a GLB as it is imported."""

import math
import sys

import bpy
import numpy

folder = sys.argv[-1]


def vertices(mesh):
    """Those that faces use, since only one of the importers keeps any others."""
    return [mesh.data.vertices[index] for index in sorted({corner.vertex_index for corner in mesh.data.loops})]


def points(mesh):
    posed = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return numpy.array([posed.matrix_world @ vertex.co for vertex in vertices(posed)])


def measure(load, path, **options):
    """The skin's weights, and the vertices at rest, in the clip, and with the morph target too."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    load(filepath=folder + path, **options)
    mesh = bpy.data.objects["hair"]
    (rig,) = bpy.data.armatures
    names = [group.name for group in mesh.vertex_groups]
    weights = [{names[hold.group]: hold.weight for hold in vertex.groups} for vertex in vertices(mesh)]
    assert len(mesh.data.uv_layers) == 2
    uvs = numpy.array(sorted(tuple(corner.uv) for corner in mesh.data.uv_layers[0].data))
    rig.pose_position = "REST"
    poses = [points(mesh)]
    rig.pose_position = "POSE"
    bpy.context.scene.frame_set(9 + round(bpy.data.actions[0].frame_range[0]))
    poses.append(points(mesh))
    mesh.data.shape_keys.key_blocks["pout"].value = 1
    poses.append(points(mesh))
    assert any(image.size[0] for image in bpy.data.images), path
    return weights, numpy.array(poses), uvs, {bone.name: bone.parent and bone.parent.name for bone in rig.bones}


weights, poses, uvs, bones = measure(bpy.ops.import_scene.gltf, "/clip.glb")
moved = numpy.linalg.norm(numpy.diff(poses, axis=0), axis=2).max(axis=1)
assert 0.02 < moved[0] < 0.2 and abs(moved[1] - 0.01) < 1e-4, moved
for name, load in ("wm.fbx_import", bpy.ops.wm.fbx_import), ("import_scene.fbx", bpy.ops.import_scene.fbx):
    found = measure(load, "/clip.fbx")
    assert found[3] == bones, (found[3], bones)
    for ours, theirs in zip(weights, found[0], strict=True):
        assert all(abs(ours.get(bone, 0) - theirs.get(bone, 0)) < 1e-5 for bone in {*ours, *theirs})
    assert abs(found[2].mean(axis=0) - uvs.mean(axis=0)).max() < 1e-5
    gap = numpy.linalg.norm(found[1] - poses, axis=2).max()
    assert gap < 1e-4, (name, abs(found[1] - poses).max(axis=1))
    print("ok: %s has the GLB's bones and weights, and its pose within %.4f mm" % (name, 1000 * gap))

bpy.ops.wm.read_factory_settings(use_empty=True)
for path in "/face.glb", "/face/hair.glb":
    bpy.ops.import_scene.gltf(filepath=folder + path)
scene = bpy.context.scene
bpy.ops.object.camera_add(location=(0.75, -0.9, 0.22), rotation=(math.radians(88), 0, math.radians(40)))
scene.camera = bpy.context.object
scene.camera.data.lens = 120
bpy.ops.object.light_add(type="SUN", rotation=(math.radians(50), 0, math.radians(10)))
bpy.context.object.data.energy = 3
scene.world = bpy.data.worlds.new("grey")
scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.4, 0.4, 0.45, 1)
scene.render.engine = "CYCLES"
scene.cycles.samples, scene.cycles.use_denoising = 16, False
scene.render.resolution_x = scene.render.resolution_y = 320
scene.render.filepath = folder + "/blender.png"
bpy.ops.render.render(write_still=True)
print("ok: Blender %s drew %s" % (bpy.app.version_string, scene.render.filepath))
