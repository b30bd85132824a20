"""Time Blender's hair nodes on the benchmark's groom. Tested with Blender 5.2.2.

    blender -b --factory-startup -t 1 -P blender_nodes_peer.py -- [options]

Prints one JSON line (the only line starting with "{") holding wall and CPU
seconds, and the counts Blender really produced. Only dependency-graph
evaluation is timed: no scene set-up, read-back, drawing or rendering. It
checks its own output and exits with status 1 if the work was not done.
Units are metres; the scalp is the upper half of a sphere.
"""

import argparse
import json
import math
import os
import resource
import sys
import time
import traceback

import bmesh
import bpy
import numpy as np
from mathutils import kdtree

SCALP_RADIUS = 0.1
SCALP_AREA = 2 * math.pi * SCALP_RADIUS**2
HAIR_LENGTH = 0.25
HAIR_ASSETS = "procedural_hair_node_assets.blend"


class Stopwatch:
    """Collects wall and CPU (all threads) seconds of each `with` block."""

    def __init__(self):
        self.wall, self.cpu = [], []

    def __enter__(self):
        self._start = time.perf_counter(), time.process_time()

    def __exit__(self, *_):
        self.wall.append(time.perf_counter() - self._start[0])
        self.cpu.append(time.process_time() - self._start[1])

    def report(self, pick, prefix=""):
        return {prefix + "seconds": pick(self.wall), prefix + "cpu_seconds": pick(self.cpu)}


def require(condition, message):
    if not condition:
        raise RuntimeError("Blender did not do the work: " + message)


def evaluated(obj):
    """Evaluates whatever is out of date and returns obj's evaluated copy."""
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def read_positions(data):
    values = np.empty((len(data.attributes["position"].data), 3), dtype=np.float32)
    data.attributes["position"].data.foreach_get("vector", values.ravel())
    return values


def read_strands(hair):
    """Evaluated points in the object's own space, shaped (strand, point, xyz)."""
    curves = evaluated(hair).data
    require(len(curves.curves) > 0, "there is no hair")
    return read_positions(curves).reshape(len(curves.curves), -1, 3)


def distances(a, b):
    return np.linalg.norm(a - b, axis=-1)


def nearest(points, queries, count):
    """(index, distance) of each query's nearest points, shaped (query, count, 2)."""
    lookup = kdtree.KDTree(len(points))
    for index, point in enumerate(points.tolist()):
        lookup.insert(point, index)
    lookup.balance()
    return np.array([[hit[1:] for hit in lookup.find_n(query, count)] for query in queries.tolist()])


def strand_lengths(strands):
    return distances(strands[:, 1:], strands[:, :-1]).sum(axis=1)


def clear_scene():
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.hair_curves])


def add_object(name, data, parent=None):
    obj = bpy.data.objects.new(name, data)
    obj.parent = parent
    bpy.context.collection.objects.link(obj)
    return obj


def sphere_mesh(radius, segments, upper_half_only=False):
    builder = bmesh.new()
    bmesh.ops.create_uvsphere(builder, u_segments=segments, v_segments=segments // 2, radius=radius)
    if upper_half_only:
        bmesh.ops.delete(builder, geom=[v for v in builder.verts if v.co.z < -1e-4 * radius], context="VERTS")
    mesh = bpy.data.meshes.new("sphere")
    builder.to_mesh(mesh)
    return mesh


def scalp_uv(positions):
    """Stereographic projection: one island and no overlap on a hemisphere."""
    return 0.5 + 0.49 * positions[:, :2] / (SCALP_RADIUS + positions[:, 2:])


def add_scalp():
    mesh = sphere_mesh(SCALP_RADIUS, segments=64, upper_half_only=True)
    corners = read_positions(mesh)[[loop.vertex_index for loop in mesh.loops]]
    mesh.uv_layers.new(name="uv").data.foreach_set("uv", scalp_uv(corners).ravel())
    scalp = add_object("scalp", mesh)
    scalp.add_rest_position_attribute = True
    return scalp


def straight_strands(count, points):
    index = np.arange(count)
    height = 0.01 + 0.99 * (index + 0.5) / count
    turn, ring = index * math.pi * (3 - math.sqrt(5)), np.sqrt(1 - height**2)
    normals = np.stack([ring * np.cos(turn), ring * np.sin(turn), height], axis=1)
    return (normals[:, None] * (SCALP_RADIUS + np.linspace(0, HAIR_LENGTH, points))[:, None]).astype(np.float32)


def add_hair(scalp, strands):
    curves = bpy.data.hair_curves.new("hair")
    curves.add_curves([strands.shape[1]] * len(strands))
    curves.set_types(type="POLY")
    curves.attributes["position"].data.foreach_set("vector", strands.ravel())
    curves.surface, curves.surface_uv_map = scalp, "uv"
    attachment = curves.attributes.new("surface_uv_coordinate", "FLOAT2", "CURVE")
    attachment.data.foreach_set("vector", scalp_uv(strands[:, 0]).ravel())
    return add_object("hair", curves, parent=scalp)


class Nodes:
    """A geometry-nodes modifier. `then` appends a node to the chain that its geometry runs along."""

    def __init__(self, obj, surface=None):
        self.tree = bpy.data.node_groups.new(obj.name, "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            self.tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        self.geometry = self.add("NodeGroupInput").outputs[0]
        self.output = self.add("NodeGroupOutput")
        obj.modifiers.new("nodes", "NODES").node_group = self.tree
        if surface:  # the assets look for the scalp in the geometry, not in the object's settings
            self.then((HAIR_ASSETS, "Set Attachment Surface"),
                      {"Surface Object": surface, "Surface UV Map": self.attribute("uv", "FLOAT_VECTOR")})

    def add(self, kind, inputs=None, **properties):
        """Kind is a node type or (file, asset). Inputs are values or sockets, by name or index."""
        if isinstance(kind, tuple):
            if kind[1] not in bpy.data.node_groups:
                path = os.path.join(bpy.utils.system_resource("DATAFILES"), "assets", "nodes", kind[0])
                with bpy.data.libraries.load(path, link=True) as (_, wanted):
                    wanted.node_groups = [kind[1]]
            kind, properties = "Group", {"node_tree": bpy.data.node_groups[kind[1]]}
        node = self.tree.nodes.new(kind if "Node" in kind else "GeometryNode" + kind)
        for name, value in properties.items():
            setattr(node, name, value)
        for name, value in (inputs or {}).items():
            socket = node.inputs[name] if isinstance(name, int) else next(s for s in node.inputs if s.name == name)
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, socket)
            else:
                socket.default_value = value
        return node

    def then(self, kind, inputs=None, **properties):
        node = self.add(kind, {0: self.geometry, **(inputs or {})}, **properties)
        self.geometry = node.outputs[0]
        self.tree.links.new(self.geometry, self.output.inputs[0])
        return node

    def make_poly(self):
        """Interpolating and curling give Catmull-Rom curves, which cost twelve evaluated points a segment."""
        self.then("CurveSplineType", spline_type="POLY")

    def attribute(self, name, data_type):
        return self.add("InputNamedAttribute", {"Name": name}, data_type=data_type).outputs[0]

    def geometry_of(self, obj):
        return self.add("ObjectInfo", {"Object": obj}).outputs["Geometry"]

    def math(self, operation, *values):
        return self.add("ShaderNodeMath", dict(enumerate(values)), operation=operation).outputs[0]

    def vector(self, operation, *values):
        return self.add("ShaderNodeVectorMath", dict(enumerate(values)), operation=operation).outputs[0]

    def sample(self, geometry, value, index_attribute):
        inputs = {0: geometry, "Value": value, "Index": self.attribute(index_attribute, "INT")}
        return self.add("SampleIndex", inputs, data_type="FLOAT_VECTOR").outputs[0]


def style_with_assets(nodes, options):
    """Interpolates, clumps and adds noise: one octave, which is all that the asset has."""
    nodes.then((HAIR_ASSETS, "Interpolate Hair Curves"), {
        "Distribution Method": "Poisson Disk", "Density": options.hairs / SCALP_AREA, "Part by Mesh Islands": False})
    nodes.make_poly()
    # The guide map that Interpolate leaves gives clumps about 1 cm wide, with no second search.
    nodes.then((HAIR_ASSETS, "Clump Hair Curves"), {"Factor": 0.6})
    nodes.then((HAIR_ASSETS, "Hair Curves Noise"),
               {"Distance": 0.004, "Scale": 10.0, "Scale along Curve": 10.0, "Cumulative Offset": False})


def curl_with_assets(nodes):
    curl = nodes.then((HAIR_ASSETS, "Curl Hair Curves"), {"Radius": 0.005, "Frequency": 5.5, "Subdivision": 0})
    nodes.make_poly()
    return curl.inputs["Radius"]


def style_by_hand(nodes, scalp, guides, options):
    """The same steps from built-in nodes with nothing spare, and three octaves of noise."""
    spacing = 0.567 * math.sqrt(2 * SCALP_AREA / (math.sqrt(3) * options.hairs))  # as even as Tousle's roots
    roots = nodes.add("DistributePointsOnFaces", {0: nodes.geometry_of(scalp), "Distance Min": spacing,
                      "Density Max": 2.42 * options.hairs / SCALP_AREA}, distribute_method="POISSON").outputs[0]
    nodes.geometry = guides = nodes.geometry_of(guides)
    closest = nodes.then("InterpolateCurves", {"Points": roots}).outputs["Closest Index"]
    nodes.make_poly()
    along, position = nodes.add("SplineParameter").outputs["Index"], nodes.add("InputPosition").outputs[0]
    nodes.then("StoreNamedAttribute", {"Name": "guide", "Value": nodes.math("MULTIPLY_ADD", closest, 32, along)},
               data_type="INT")
    inward = nodes.vector("SUBTRACT", nodes.sample(guides, position, "guide"), position)
    noise = nodes.add("ShaderNodeTexNoise", {"Scale": 50.0, "Detail": 2.0}).outputs["Color"]
    if options.noise_on_guides:  # a lesser job: all the hairs of a clump share one noise
        noise = nodes.sample(guides, noise, "guide")
    offset = nodes.vector("MULTIPLY_ADD", noise, [0.016] * 3, [-0.008] * 3)
    offset = nodes.vector("MULTIPLY_ADD", inward, [0.6] * 3, offset)
    nodes.then("SetPosition", {"Offset": nodes.vector("MULTIPLY", offset, nodes.math("DIVIDE", along, 31))})


def curl_by_hand(nodes, guides):
    """Works out the coil on the guides alone, and gives each hair its guide's."""
    length, radius = nodes.add("SplineParameter").outputs["Length"], nodes.math("MINIMUM", 0.005, 0)
    nodes.tree.links.new(length, radius.node.inputs[1])  # no curl at the root
    coil = nodes.add("ShaderNodeVectorRotate", {
        "Vector": nodes.vector("MULTIPLY", nodes.add("InputNormal").outputs[0], radius),
        "Axis": nodes.add("InputTangent").outputs[0], "Angle": nodes.math("MULTIPLY", length, 2 * math.pi / 0.06)})
    nodes.then("SetPosition", {"Offset": nodes.sample(nodes.geometry_of(guides), coil.outputs[0], "guide")})
    return radius.node.inputs[0]


def run_groom(options):
    """Grows styled hair from guides, then edits only the curl radius."""
    build, edit = Stopwatch(), Stopwatch()
    for _ in range(options.repeats):
        clear_scene()
        scalp = add_scalp()
        hair = guides = add_hair(scalp, straight_strands(options.guides, 32))
        evaluated(guides)
        if options.by_hand:
            hair = add_object("styled", bpy.data.hair_curves.new("styled"))
            style_by_hand(nodes := Nodes(hair), scalp, guides, options)
        else:
            style_with_assets(nodes := Nodes(hair, surface=scalp), options)
        if not options.one_object:  # Blender keeps each object's result, so an edit then reruns only the curl
            styled, hair = hair, add_object("curled", bpy.data.hair_curves.new("curled"))
            nodes = Nodes(hair)
            nodes.geometry = nodes.geometry_of(styled)
        radius = curl_by_hand(nodes, guides) if options.by_hand else curl_with_assets(nodes)
        with build:
            evaluated(hair)
        before = read_strands(hair)
        radius.default_value += 0.003
        with edit:
            evaluated(hair)
        moved = distances(read_strands(hair), before).mean()
        require(moved > 1e-3, "the curl edit moved nothing")
    require(abs(len(before) / options.hairs - 1) < 0.03 and before.shape[1] == 32, f"it grew {before.shape[:2]}")
    roots, tips = (nearest(before[:, k], before[::50, k], 2)[:, 1, 1] for k in (0, -1))
    gathering = tips.mean() / roots.mean() / (1 + HAIR_LENGTH / SCALP_RADIUS)  # 1 for hair that only fans out
    require(gathering < 0.8, "the hair is not clumped")
    return {**build.report(min), **edit.report(min, "edit_"), "first_cpu_seconds": build.cpu[0],
            "hairs": len(before), "points": before.size // 3, "mean_length": strand_lengths(before).mean(),
            "min_spacing": roots.min(), "gathering": gathering, "edit_mean_move": moved}


def parse_options():
    parser = argparse.ArgumentParser(prog="blender_nodes_peer.py", description=__doc__)
    for option, default in {"hairs": 100_000, "guides": 500, "repeats": 3}.items():
        parser.add_argument("--" + option, type=int, default=default, help="default %(default)s")
    for flag in ("one-object", "by-hand", "noise-on-guides"):
        parser.add_argument("--" + flag, action="store_true")
    return parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])


def main():
    options = parse_options()
    clear_scene()
    result = {**run_groom(options), "blender": bpy.app.version_string,
              "threads": bpy.context.scene.render.threads,
              "peak_rss_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}
    for name, value in result.items():
        if isinstance(value, (float, np.floating)):
            result[name] = float(f"{value:.5g}")
    print(json.dumps(result), flush=True)


if __name__ == "__main__":
    try:
        main()
    except Exception:  # Blender would otherwise exit with status 0
        traceback.print_exc()
        sys.exit(1)
