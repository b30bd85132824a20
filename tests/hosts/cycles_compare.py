"""Renders the scenes of cycles_scenes.lua with Cycles' Principled Hair, and compares Tousle's pictures with them."""

import json
import math
import struct
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Vector

OUT = Path(sys.argv[-1])
JOB = json.loads((OUT / "scenes.json").read_text())
SAMPLES, BOUNCES, BLUR, LIMIT = 48, 64, 2.5, 5  # the blur is a standard deviation in pixels
EXPOSURE = 1.5  # of Tousle's tone curve


def add(name, data):
    thing = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(thing)
    return thing


def shade(data, kind):
    material = bpy.data.materials.new(kind)
    shader = material.node_tree.nodes.new(kind)
    material.node_tree.links.new(shader.outputs[0], material.node_tree.nodes["Material Output"].inputs[0])
    data.materials.clear()
    data.materials.append(material)
    return shader


def add_hair(path):
    data = path.read_bytes()
    strands, points = struct.unpack_from("<2I", data, 4)
    numbers = np.frombuffer(data, "<f4", 4 * points, 128 + 2 * strands).copy()
    curves = bpy.data.hair_curves.new("hair")
    curves.add_curves((np.frombuffer(data, "<u2", strands, 128) + 1).tolist())
    curves.attributes["position"].data.foreach_set("vector", numbers[: 3 * points])
    curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", numbers[3 * points :] / 2)
    curves.attributes.new("resolution", "INT", "CURVE").data.foreach_set("value", np.ones(strands, np.int32))
    add("hair", curves)
    shader = shade(curves, "ShaderNodeBsdfHairPrincipled")
    shader.model, shader.parametrization = "CHIANG", "MELANIN"
    return shader


def set_up(own):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine, scene.render.film_transparent, scene.render.use_persistent_data = "CYCLES", True, True
    scene.render.resolution_x = scene.render.resolution_y = JOB["size"]
    scene.render.image_settings.file_format = "OPEN_EXR"
    cycles = scene.cycles
    cycles.samples, cycles.use_denoising, cycles.use_adaptive_sampling = SAMPLES, False, False
    cycles.max_bounces = cycles.glossy_bounces = cycles.transmission_bounces = cycles.diffuse_bounces = BOUNCES
    bpy.ops.wm.obj_import(filepath=str(OUT / "head.obj"), forward_axis="Y", up_axis="Z")
    for head in bpy.context.selected_objects:
        head.data.shade_smooth()
        head.is_holdout = True
        shade(head.data, "ShaderNodeBsdfDiffuse").inputs["Color"].default_value = (*JOB["skin"], 1)
    view = own["camera"]
    back = (Vector(view["position"]) - Vector(view["target"])).normalized()
    right = Vector((0, 1, 0)).cross(back).normalized()
    turn = Matrix((right, back.cross(right), back)).transposed()
    scene.camera = add("camera", bpy.data.cameras.new("camera"))
    scene.camera.data.angle = math.radians(view["fov"])
    scene.camera.matrix_world = Matrix.Translation(view["position"]) @ turn.to_4x4()
    for lamp in JOB["lamps"]:
        around, above = math.radians(lamp["azimuth"]), math.radians(lamp["elevation"])
        toward = Vector((math.sin(around) * math.cos(above), math.sin(above), math.cos(around) * math.cos(above)))
        sun = add("sun", bpy.data.lights.new("sun", "SUN"))
        sun.data.energy = max(lamp["power"])
        sun.data.color = [part / sun.data.energy for part in lamp["power"]]
        sun.rotation_euler = (turn @ toward).to_track_quat("Z", "Y").to_euler()
    return add_hair(OUT / (own["name"] + ".hair"))


def pixels(path):
    return np.array(bpy.data.images.load(str(path)).pixels[:]).reshape(JOB["size"], JOB["size"], 4)


def blurred(picture):
    """The light of a premultiplied picture, blurred and developed as Tousle does it; and its coverage."""
    places = np.arange(JOB["size"])
    kernel = np.exp(-0.5 * ((places[:, None] - places) / BLUR) ** 2)
    kernel /= kernel.sum(axis=1, keepdims=True)
    soft = np.einsum("ay,bx,yxc->abc", kernel, kernel, picture, optimize=True)
    return 1 - np.exp(-EXPOSURE * soft[..., :3] / soft[..., 3:].clip(1e-6)), soft[..., 3]


def undeveloped(picture):
    stored, alpha = picture[..., :3], picture[..., 3:]
    shown = np.where(stored < 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)
    return np.concatenate([-np.log((1 - shown).clip(2e-3)) / EXPOSURE * alpha, alpha], axis=-1)


def lab(rgb):
    matrix = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    xyz = rgb @ (matrix / matrix.sum(axis=1, keepdims=True)).T
    x, y, z = np.where(xyz > 216 / 24389, np.cbrt(xyz), (24389 / 27 * xyz + 16) / 116).T
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def ciede2000(first, second):
    """As Sharma, Wu and Dalal (2005) give it."""
    (l1, a1, b1), (l2, a2, b2) = first, second

    def strength(chroma):
        return np.sqrt(chroma**7 / (chroma**7 + 25.0**7))

    def cos(degrees):
        return np.cos(np.radians(degrees))

    scale = 1.5 - strength((np.hypot(a1, b1) + np.hypot(a2, b2)) / 2) / 2
    c1, c2 = np.hypot(scale * a1, b1), np.hypot(scale * a2, b2)
    h1, h2 = np.degrees(np.arctan2(b1, scale * a1)), np.degrees(np.arctan2(b2, scale * a2))
    turn = (h2 - h1 + 180) % 360 - 180
    hue, chroma, grey = (h1 + turn / 2) % 360, (c1 + c2) / 2, ((l1 + l2) / 2 - 50) ** 2
    weight = 1 - 0.17 * cos(hue - 30) + 0.24 * cos(2 * hue) + 0.32 * cos(3 * hue + 6) - 0.2 * cos(4 * hue - 63)
    dl, dc = (l2 - l1) / (1 + 0.015 * grey / np.sqrt(20 + grey)), (c2 - c1) / (1 + 0.045 * chroma)
    dh = 2 * np.sqrt(c1 * c2) * cos(90 - turn / 2) / (1 + 0.015 * chroma * weight)
    twist = -2 * strength(chroma) * cos(90 - 60 * np.exp(-(((hue - 275) / 25) ** 2)))
    return np.sqrt(dl**2 + dc**2 + dh**2 + twist * dc * dh)


# Two of that paper's test pairs.
assert abs(ciede2000((50, 2.6772, -79.7751), (50, 0, -82.7485)) - 2.0425) < 1e-3
assert abs(ciede2000((50, 2.5, 0), (73, 25, -18)) - 27.1492) < 1e-3

worst = 0
for own in JOB["scenes"]:
    shader, found = set_up(own), []
    for color in JOB["colors"]:
        stem = f"{OUT}/{own['name']}_{color['name']}"
        shader.inputs["Melanin"].default_value = color["melanin"]
        shader.inputs["Melanin Redness"].default_value = color["redness"]
        bpy.context.scene.render.filepath = stem + "_cycles.exr"
        bpy.ops.render.render(write_still=True)
        theirs, coverage = blurred(pixels(stem + "_cycles.exr"))
        ours = blurred(undeveloped(pixels(stem + "_tousle.png")))[0]
        hair = coverage > 0.5
        assert hair.mean() > 0.15, "Cycles drew too little hair"
        mean = ciede2000(lab(ours[hair]), lab(theirs[hair])).mean()
        worst = max(worst, mean)
        found.append(f"{color['name']} {mean:.1f}")
    print(f"CIEDE2000 on {own['name']}: {', '.join(found)}")
assert worst < LIMIT
