"""Draws docs/images/cycles.jpg as a user of the add-on would: grooms the mannequin, turns it, and renders it.

    blender -b --factory-startup -P docs/cycles.py -- ZIP OUT.jpg [PERCENT SAMPLES]
"""

import importlib
import math
import subprocess
import sys
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

FRAME, FPS = 15, 24
TARGET = Vector((0.0, 0, 0.13))


def import_mannequin(command: Path) -> Any:
    folder = Path(bpy.app.tempdir)
    (folder / "save.lua").write_text('require("tousle").mannequin():save "mannequin.obj"')
    subprocess.run([command, "save.lua"], cwd=folder, check=True)
    bpy.ops.wm.obj_import(filepath=str(folder / "mannequin.obj"), use_split_objects=False)
    bust = bpy.context.object
    bust.data.shade_smooth()
    bust.data.materials.clear()
    bust.data.materials.append(plain_material((0.36, 0.22, 0.15)))
    return bust


def plain_material(color: tuple[float, float, float]) -> Any:
    material = bpy.data.materials.new("Plain")
    material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value, inputs["Roughness"].default_value = (*color, 1), 0.6
    return material


def turn(bust: Any) -> None:
    for frame in range(FRAME + 3):
        seconds = frame / FPS
        swing = math.sin(7 * seconds) * min(3 * seconds, 1)
        bust.rotation_euler = (math.pi / 2, math.radians(4 * swing), math.radians(62 * swing + 62))
        bust.keyframe_insert("rotation_euler", frame=frame)


def add_facing(data: Any, place: tuple[float, float, float]) -> Any:
    thing = bpy.data.objects.new(data.name, data)
    bpy.context.collection.objects.link(thing)
    thing.location = TARGET + Vector(place)
    thing.rotation_euler = Vector(place).to_track_quat("Z", "Y").to_euler()
    return thing


def light(scene: Any) -> None:
    for place, watts, size, color in [
        ((-1.1, -1.3, 1.0), 75, 1.8, (1, 0.96, 0.9)),
        ((1.2, 1.1, 0.7), 45, 1.8, (1, 0.95, 0.9)),
        ((1.5, -1.1, 0.1), 20, 2.0, (0.85, 0.92, 1)),
    ]:
        lamp = bpy.data.lights.new("Lamp", "AREA")
        lamp.energy, lamp.size, lamp.color = watts, size, color
        add_facing(lamp, place)
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.045, 0.052, 0.065, 1)


def main(archive: str, out: str, percent: str = "100", samples: str = "96") -> None:
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    for each in list(bpy.data.objects):
        bpy.data.objects.remove(each)
    scene = bpy.context.scene
    scene.frame_end, scene.render.fps = FRAME, FPS
    turn(import_mannequin(importlib.import_module("bl_ext.user_default.tousle").preferences.command()))
    bpy.ops.tousle.add_hair(style="wavy", preset="Loose", count=1000)
    hair = bpy.context.object
    hair["tousle.count"], hair["tousle.melanin"], hair["tousle.redness"] = 100000, 0.62, 0.85
    hair.tousle.preroll = 0.3
    bpy.ops.tousle.simulate()

    light(scene)
    scene.camera = add_facing(bpy.data.cameras.new("Camera"), (0.45, -1.42, 0.1))
    scene.camera.data.lens = 85
    scene.frame_set(FRAME)
    render, cycles = scene.render, scene.cycles
    render.engine, cycles.filter_width = "CYCLES", 1.8
    render.resolution_x, render.resolution_y, render.resolution_percentage = 760, 540, int(percent)
    cycles.samples, cycles.use_denoising, cycles.sample_clamp_indirect = int(samples), False, 2
    cycles.max_bounces = cycles.glossy_bounces = cycles.transmission_bounces = 10
    scene.view_settings.look = "AgX - Medium High Contrast"
    render.image_settings.file_format, render.image_settings.quality, render.filepath = "JPEG", 88, out
    bpy.ops.render.render(write_still=True)


main(*sys.argv[sys.argv.index("--") + 1 :])
