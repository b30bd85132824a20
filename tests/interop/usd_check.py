"""Exchanges files with OpenUSD. Usage: usd_check.py TOUSLE FOLDER"""

import os
import random
import subprocess
import sys
import unittest

from pxr import Gf, Sdf, Usd, UsdGeom, UsdUtils

TOUSLE, FOLDER = sys.argv[1:3]
POINTS = [(0, 0, 0), (0.1, 0, 0), (0, 0, 0), (0, 0.1, 0), (0, 0.2, 0), (0, 0, 0), (0, 0, 0.3)]
WIDTHS = [8e-5, 2e-5, 8e-5, 5e-5, 2e-5, 8e-5, 2e-5]


def setUpModule():
    script = os.path.join(os.path.dirname(__file__), "usd_files.lua")
    subprocess.run([TOUSLE, script, "out=" + FOLDER], check=True)


def world_points(shape, time):
    matrix = shape.ComputeLocalToWorldTransform(time)
    return [matrix.Transform(Gf.Vec3d(point)) for point in shape.GetPointsAttr().Get(time)]


class Case(unittest.TestCase):
    def assert_points(self, expected, actual, tolerance):
        self.assertEqual(len(expected), len(actual))
        for ours, theirs in zip(expected, actual):
            self.assertLess((Gf.Vec3d(ours) - Gf.Vec3d(theirs)).GetLength(), tolerance)


class Written(Case):
    def open(self, name, schema=UsdGeom.BasisCurves):
        path = os.path.join(FOLDER, name)
        subprocess.run(["usdchecker", path], check=True, stdout=subprocess.DEVNULL)
        self.stage = Usd.Stage.Open(path)
        (prim,) = self.stage.GetDefaultPrim().GetChildren()
        self.assertTrue(prim.IsA(schema))
        return schema(prim)

    def test_counts_widths_and_units(self):
        for name, unit, up in [
            ("still.usda", 1, "Y"),
            ("binary.usdc", 1, "Y"),
            ("centimetres.usda", 0.01, "Z"),
            ("blender/hair.usda", 1, "Z"),
        ]:
            with self.subTest(name):
                curves = self.open(name)
                self.assertEqual(unit, UsdGeom.GetStageMetersPerUnit(self.stage))
                self.assertEqual(up, UsdGeom.GetStageUpAxis(self.stage))
                self.assertEqual("linear", curves.GetTypeAttr().Get())
                self.assertEqual([2, 3, 2], list(curves.GetCurveVertexCountsAttr().Get()))
                turned = [(x, -z, y) if up == "Z" else (x, y, z) for x, y, z in POINTS]
                points = curves.GetPointsAttr().Get()
                self.assert_points(turned, [point * unit for point in points], 1e-7)
                widths = curves.GetWidthsAttr().Get()
                self.assertEqual("vertex", curves.GetWidthsInterpolation())
                self.assertEqual(curves.ComputeVertexDataSize(1), len(widths))
                for expected, width in zip(WIDTHS, widths):
                    self.assertAlmostEqual(expected, width * unit, delta=1e-10)
                extent = UsdGeom.Curves.ComputeExtent(points, widths)
                self.assert_points(extent, curves.GetExtentAttr().Get(), 1e-6 / unit)

    def test_primvars(self):
        primvars = UsdGeom.PrimvarsAPI(self.open("still.usda"))
        for name, expected in [
            ("id", [1, 2, 3]),
            ("lock", [7] * 3),
            ("st", [Gf.Vec2f(0.25, 0.75)] * 3),
            ("displayColor", [Gf.Vec3f(0.5, 0.25, 0.125)] * 3),
        ]:
            self.assertEqual("uniform", primvars.GetPrimvar(name).GetInterpolation())
            self.assertEqual(expected, list(primvars.GetPrimvar(name).Get()))

    def test_times_and_velocities(self):
        curves = self.open("moving.usda")
        stage = self.stage
        clock = (stage.GetTimeCodesPerSecond(), stage.GetStartTimeCode(), stage.GetEndTimeCode())
        self.assertEqual((30, 1, 3), clock)
        times = [frame + offset for frame in (1, 2, 3) for offset in (-0.25, 0, 0.25)]
        for attribute in curves.GetPointsAttr(), curves.GetVelocitiesAttr(), curves.GetExtentAttr():
            self.assertEqual(times, attribute.GetTimeSamples())
        for time in times:
            self.assert_points([(2, 0, 0)] * 7, curves.GetVelocitiesAttr().Get(time), 1e-4)
            # OpenUSD moves the points on by their velocities, as a renderer does for blur.
            blurred = curves.ComputePointsAtTime(time + 0.1, time)
            moved = [(x + 2 * (time + 0.1) / 30, y, z) for x, y, z in POINTS]
            self.assert_points(moved, blurred, 1e-6)

    def test_cubic_curves(self):
        curves = self.open("cubic.usda")
        form = [attribute.Get() for attribute in (curves.GetTypeAttr(), curves.GetBasisAttr(), curves.GetWrapAttr())]
        self.assertEqual(["cubic", "bspline", "nonperiodic"], form)
        points = curves.GetPointsAttr().Get()
        self.assertEqual([len(points)] * 2, [curves.ComputeVertexDataSize(1), len(curves.GetWidthsAttr().Get())])
        self.assertLess(len(points), 30)
        knots = [(a + 4 * b + c) / 6 for a, b, c in zip(points, points[1:], points[2:])]
        self.assertEqual(curves.ComputeVaryingDataSize(1), len(knots))
        self.assert_points([(0.01, 0, 0)], knots[:1], 1e-6)
        for x, _, z in knots:
            self.assertAlmostEqual(0.01, Gf.Vec2f(x, z).GetLength(), delta=1e-4)

    def test_mesh(self):
        mesh = self.open("body.usda", UsdGeom.Mesh)
        self.assertEqual("none", mesh.GetSubdivisionSchemeAttr().Get())
        self.assertEqual([0, 1, 2, 3], list(mesh.GetFaceVertexIndicesAttr().Get()))
        self.assertEqual(Gf.Vec2f(1, 1), UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st").Get()[2])
        self.assert_points([(0.25, 0, 0)], world_points(mesh, 3)[:1], 1e-6)

    def test_far_from_the_origin(self):
        points = world_points(self.open("far.usda"), 0)
        self.assert_points([(1e4, 0, 0), (1e4 + 0.012345, 0.1, 0)], points, 1e-6)


class Read(Case):
    def our_points(self, path, frame):
        out = os.path.join(FOLDER, "read.#.obj")
        subprocess.run([TOUSLE, "convert", path, out, f"--frames={frame}"], check=True, stdout=subprocess.DEVNULL)
        with open(out.replace("#", str(frame))) as lines:
            return [tuple(map(float, line.split()[1:])) for line in lines if line.startswith("v ")]

    def author(self, name, seed):
        """Moving curves under every kind of transform, in a random order."""
        chance = random.Random(seed)

        def vector(low, high):
            return Gf.Vec3f(*(chance.uniform(low, high) for _ in range(3)))

        def turn():
            return Gf.Rotation(Gf.Vec3d(vector(-1, 1)), chance.uniform(-170, 170))

        stage = Usd.Stage.CreateNew(os.path.join(FOLDER, name))
        UsdGeom.SetStageMetersPerUnit(stage, 1)
        root = UsdGeom.Xform.Define(stage, "/root")
        stage.SetDefaultPrim(root.GetPrim())
        curves = UsdGeom.BasisCurves.Define(stage, "/root/curves")
        curves.CreateTypeAttr("linear")
        curves.CreateCurveVertexCountsAttr([2, 3])
        kinds = [
            ("Translate", lambda: vector(-1, 1)),
            ("Scale", lambda: vector(0.5, 1.5)),
            ("RotateY", lambda: chance.uniform(-400, 400)),
            ("Orient", lambda: Gf.Quatf(turn().GetQuat())),
            ("Transform", lambda: Gf.Matrix4d(turn(), Gf.Vec3d(vector(-1, 1)))),
        ] + [("Rotate" + axes, lambda: vector(-180, 180)) for axes in ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")]
        chance.shuffle(kinds)
        for kind, value in kinds:
            operation = getattr(chance.choice([root, curves]), f"Add{kind}Op")()
            for time in 1, 9:
                operation.Set(value(), time)
        root.AddTranslateOp(opSuffix="pivot").Set(Gf.Vec3d(1, 2, 3))
        root.AddRotateXOp().Set(30)
        root.AddTranslateOp(opSuffix="pivot", isInverseOp=True)
        for time in 1, 9:
            curves.GetPointsAttr().Set([vector(-1, 1) for _ in range(5)], time)
        stage.Save()
        return stage, curves

    def test_transforms_in_text_and_binary(self):
        for seed, extension in enumerate(["usda", "usda", "usda", "usdc", "usd"]):
            stage, curves = self.author(f"theirs{seed}.{extension}", seed)
            for frame in 1, 4:
                ours = self.our_points(stage.GetRootLayer().realPath, frame)
                self.assert_points(world_points(curves, frame), ours, 1e-5)

    def test_references_and_packages(self):
        self.author("asset.usdc", 9)
        path, package = os.path.join(FOLDER, "shot.usda"), os.path.join(FOLDER, "shot.usdz")
        stage = Usd.Stage.CreateNew(path)
        stage.DefinePrim("/a").GetReferences().AddReference("./asset.usdc")
        stage.Save()
        UsdUtils.CreateNewUsdzPackage(Sdf.AssetPath(path), package)
        expected = world_points(UsdGeom.BasisCurves.Get(stage, "/a/curves"), 5)
        for file in path, package:
            self.assert_points(expected, self.our_points(file, 5), 1e-5)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
