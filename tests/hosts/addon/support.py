"""Scenes to test with, and measures that share no code with the add-on."""

import math
import os
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import bpy
import numpy
from bl_ext.user_default.tousle import live, preferences, problems
from mathutils.bvhtree import BVHTree

OUT = Path(os.environ["OUT"])
MM = 0.001


def tousle(text, **arguments):
    """Runs some Lua, in which `arg` gives the arguments."""
    script = OUT / "script.lua"
    script.write_text('local tousle = require "tousle"\nlocal arg, field = tousle.arg, tousle.field\n' + text)
    words = [f"{name}={value}" for name, value in arguments.items()]
    subprocess.run([preferences.command(), script, *words], check=True)


def once(name, text):
    """A file that some Lua writes to `arg "out"`."""
    if not (OUT / name).exists():
        tousle(text, out=OUT / name)
    return OUT / name


def swinging(name="swing.tousle", count=300, frames=6):
    """Hair on a head that turns and travels, about 8 cm a frame."""
    return once(name, f"""
        local head = tousle.mannequin()
        local guides = head:scalp {{ hairline = "round" }}:guides {{ count = 30, points = 8, length = 0.1 }}
        local hair = guides:grow {{ count = {count}, points = 12 }}:width {{ root = 0.002, tip = 0.001 }}:color {{}}
        local body = head:move {{
          translate = function(t) return {{ 2 * t, 0, 0 }} end,
          rotate = function(t) return {{ 0, 40 * math.sin(9 * t), 0 }} end,
        }}
        hair:follow(guides:attach(body):simulate {{}}):save(arg "out", {{ frames = {{ 1, {frames} }} }})""")


def as_tousle_reads(path, times):
    """The points at each time with Z up, and their widths, through Cem Yuksel's format."""
    tousle("""
        local hair, index = tousle.hair(arg "path"), 0
        for seconds in arg("times"):gmatch "%S+" do
          hair:at(tonumber(seconds)):save(arg "out" .. index .. ".hair")
          index = index + 1
        end""", path=path, times=" ".join(map(repr, times)), out=OUT / "read")
    for index in range(len(times)):
        data = (OUT / f"read{index}.hair").read_bytes()
        strands, points = struct.unpack_from("<2I", data, 4)
        numbers = numpy.frombuffer(data, "<f4", 4 * points, 128 + 2 * strands)
        yield numbers[: 3 * points].reshape(-1, 3)[:, [0, 2, 1]] * [1, -1, 1], numbers[3 * points :]


def evaluated(thing):
    return thing.evaluated_get(bpy.context.evaluated_depsgraph_get())


def values(collection, member, width=1, kind=numpy.float32):
    array = numpy.empty(len(collection) * width, kind)
    collection.foreach_get(member, array)
    return array.reshape(-1, width) if width > 1 else array


def points(thing):
    """Of evaluated curves or a mesh, in the world."""
    copy = evaluated(thing)
    matrix = numpy.array(copy.matrix_world)
    return values(copy.data.attributes["position"].data, "vector", 3) @ matrix[:3, :3].T + matrix[:3, 3]


def offsets(hair):
    return values(hair.data.curve_offset_data, "value", kind=numpy.int32)


def roots(hair):
    return points(hair)[offsets(hair)[:-1]]


def tips(hair):
    return points(hair)[offsets(hair)[1:] - 1]


def mean_length(hair):
    steps = numpy.linalg.norm(numpy.diff(points(hair), axis=0), axis=1)
    steps[offsets(hair)[1:-1] - 1] = 0
    return steps.sum() / len(hair.data.curves)


def gaps(places, mesh):
    """The distance from each of some places to a mesh's surface."""
    faces = [face.vertices[:] for face in evaluated(mesh).data.loop_triangles]
    tree = BVHTree.FromPolygons(points(mesh).tolist(), faces)
    return [tree.find_nearest(place)[3] for place in places.tolist()]


def gap(places, mesh):
    return max(gaps(places, mesh))


def add(name, data=None):
    thing = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(thing)
    return thing


def activate(thing):
    bpy.context.view_layer.update()
    bpy.context.view_layer.objects.active = thing


def mannequin(up="z", unit=1):
    path = once(f"mannequin-{up}-{unit}.obj", f'tousle.mannequin():save(arg "out", {{ up = "{up}", unit = {unit} }})')
    bpy.ops.wm.obj_import(filepath=str(path), forward_axis="Y", up_axis="Z", use_split_objects=False)
    return bpy.context.object


def rigged(up="z", unit=1):
    """The mannequin and a belt under one armature, whose one bone turns by 50 degrees in six frames."""
    head, rig = mannequin(up, unit), add("Rig", bpy.data.armatures.new("Rig"))
    activate(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Neck").tail = (0, 0.1 / unit, 0) if up == "y" else (0, 0, 0.1 / unit)
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.mesh.primitive_cube_add(size=0.05 / unit, location=-3 * rig.data.bones["Neck"].tail_local)
    belt = bpy.context.object
    belt.name = 'A "belt" # of\nf 1 2 \\'
    for part in (head, belt):
        part.parent = rig
        part.vertex_groups.new(name="Neck").add(range(len(part.data.vertices)), 1, "REPLACE")
        part.modifiers.new("Armature", "ARMATURE").object = rig
    bone = rig.pose.bones["Neck"]
    bone.rotation_mode = "XYZ"
    for frame, degrees in ((1, 0), (6, 50)):
        bone.rotation_euler = (math.radians(degrees / 5), math.radians(degrees), 0)
        bone.keyframe_insert("rotation_euler", frame=frame)
    bpy.context.scene.frame_end = 6
    return rig, head


# A style with few guides, which is quick to simulate.
TUFT = """
local tousle = require "tousle"
return tousle.style {
  name = "tuft",
  count = 200,
  options = { tousle.op.length("length", { default = 0.1, max = 0.5, doc = "How long it is." }) },
  build = function(scalp, o)
    local guides = scalp:guides { count = 40, points = 8, length = o.length }
    return guides, guides:grow { count = o.count, points = 8, split = false }:width { root = 0.002 }
  end,
}
"""


def bare_hair(character, **settings):
    """A hair object that has not been groomed yet."""
    hair = add("Hair", bpy.data.hair_curves.new("Hair"))
    hair.tousle.is_hair, hair.tousle.character, hair.tousle.preroll = True, character, 0.1
    for name, value in settings.items():
        setattr(hair.tousle, name, value)
    activate(hair)
    return hair


def status(hair):
    return problems.status_of(hair)


def let_work():
    """Does what Blender's timer does in a window, until there is no more to do."""
    deadline = time.monotonic() + 300
    while live.tick() != live.IDLE_INTERVAL:
        assert time.monotonic() < deadline


def aim_camera(at, size=48, distance=1.0):
    """Sets up a small, quick render of what is round a place, in an even white light."""
    scene = bpy.context.scene
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.location, scene.camera.rotation_euler = (at[0], at[1] - distance, at[2]), (math.pi / 2, 0, 0)
    scene.world = bpy.data.worlds.new("World")
    scene.world.color = (1, 1, 1)
    if scene.world.node_tree:
        scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 1, 1, 1)
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.render.image_settings.file_format, scene.render.image_settings.color_mode = "OPEN_EXR", "RGBA"
    scene.cycles.samples, scene.cycles.use_denoising = 16, False


def picture(path):
    image = bpy.data.images.load(str(path))
    pixels = numpy.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)
    bpy.data.images.remove(image)
    return pixels


def render():
    bpy.context.scene.render.filepath = str(OUT / "render.exr")
    bpy.ops.render.render(write_still=True)
    return picture(OUT / "render.exr")


def spread(pixels):
    """The variance of the covered pixels from side to side, in pixels squared."""
    cover = pixels[..., 3].sum(axis=0)
    across = numpy.arange(len(cover))
    return numpy.average((across - numpy.average(across, weights=cover)) ** 2, weights=cover)


class Case(unittest.TestCase):
    def setUp(self):
        bpy.ops.wm.read_homefile(use_empty=True)
        self.folder = Path(tempfile.mkdtemp(prefix="it's a \"shot\" é $x ", dir=OUT))

    @property
    def scene(self):
        return bpy.context.scene

    def go_to(self, frame):
        self.scene.frame_set(math.floor(frame), subframe=frame % 1)

    def scripted(self, character, text=TUFT, **settings):
        self.script = self.folder / "my 'hair'.lua"
        self.script.write_text(text)
        hair = bare_hair(character, source="SCRIPT", script=str(self.script), **settings)
        bpy.ops.tousle.update()
        return hair

    def imported(self, path):
        bpy.ops.tousle.import_file(filepath=str(path))
        return bpy.context.object

    def assert_near(self, actual, expected, within):
        self.assertEqual(numpy.shape(actual), numpy.shape(expected))
        self.assertLess(numpy.abs(numpy.subtract(actual, expected)).max(), within)
