"""Opens .tousle files through the USD plug-in. Usage: usd_plugin_check.py TOUSLE FOLDER"""

import json
import os
import resource
import shutil
import subprocess
import sys
import unittest

from pxr import Gf, Sdf, Tf, Usd, UsdGeom

TOUSLE, FOLDER = sys.argv[1:3]
EXPECTED = {}


def setUpModule():
    script = os.path.join(os.path.dirname(__file__), "usd_plugin_files.lua")
    subprocess.run([TOUSLE, script, "out=" + FOLDER], check=True)
    with open(os.path.join(FOLDER, "expected.json")) as text:
        EXPECTED.update(json.load(text))


def shot(name):
    return os.path.join(FOLDER, name + ".tousle")


class Plugin(unittest.TestCase):
    def reference(self, path, arguments=None, offset=Sdf.LayerOffset()):
        """The curves of a file that a stage references, at the file's own rate."""
        asset = Sdf.Layer.CreateIdentifier(os.path.abspath(path), arguments or {})
        layer = Sdf.Layer.FindOrOpen(asset)
        self.stage = Usd.Stage.CreateInMemory()
        self.stage.SetTimeCodesPerSecond(layer.timeCodesPerSecond)
        self.stage.DefinePrim("/Hair").GetReferences().AddReference(asset, offset)
        return UsdGeom.BasisCurves.Get(self.stage, "/Hair/hair")

    def assert_points(self, expected, actual, tolerance):
        self.assertEqual(len(expected), len(actual))
        self.assertLess(max((Gf.Vec3d(a) - Gf.Vec3d(b)).GetLength() for a, b in zip(expected, actual)), tolerance)

    def test_points_widths_and_extent_at_whole_and_fractional_frames(self):
        for name, file in EXPECTED.items():
            curves = self.reference(file["path"])
            for ours in file["frames"]:
                with self.subTest(name, frame=ours["frame"]):
                    time = ours["frame"]
                    points, widths = curves.GetPointsAttr().Get(time), curves.GetWidthsAttr().Get(time)
                    matrix = curves.ComputeLocalToWorldTransform(time)
                    self.assert_points(ours["points"], [matrix.Transform(Gf.Vec3d(p)) for p in points], 1e-6)
                    self.assertEqual(len(points), sum(curves.GetCurveVertexCountsAttr().Get(time)))
                    self.assertEqual("linear", curves.GetTypeAttr().Get())
                    self.assertEqual("vertex", curves.GetWidthsInterpolation())
                    self.assertLess(max(abs(a - b) for a, b in zip(ours["widths"], widths, strict=True)), 1e-10)
                    extent = UsdGeom.Curves.ComputeExtent(points, widths)
                    self.assert_points(extent, curves.GetExtentAttr().Get(time), 1e-6)

    def test_primvars(self):
        for name in "following", "dense":
            curves, ours = self.reference(shot(name)), EXPECTED[name]["frames"][4]
            primvars, attributes = UsdGeom.PrimvarsAPI(curves), ours["attributes"]
            for primvar in primvars.GetAuthoredPrimvars():
                size = {"uniform": 300, "vertex": len(ours["points"])}[primvar.GetInterpolation()]
                self.assertEqual(size, len(primvar.Get(2.7)), primvar.GetName())
            self.assertEqual(ours["id"], primvars.GetPrimvar("id").Get(2.7)[0])
            self.assertEqual(0, primvars.GetPrimvar("_st").Get(2.7)[0])
            for theirs, own in ("displayColor", "color"), ("st", "root_uv"), ("flow", "flow"):
                wanted = attributes[own][0] if isinstance(attributes[own][0], list) else attributes[own]
                for a, b in zip(wanted, primvars.GetPrimvar(theirs).Get(2.7)[0], strict=True):
                    self.assertAlmostEqual(a, b, delta=1e-6)
            self.assertEqual(name == "dense", primvars.GetPrimvar("displayColor").ValueMightBeTimeVarying())
        self.assertAlmostEqual(2.7 / 24, primvars.GetPrimvar("wet").Get(2.7)[0], delta=1e-6)

    def test_times(self):
        stage = Usd.Stage.Open(shot("shutter"))
        self.assertEqual((30, 1, 4), (stage.GetTimeCodesPerSecond(), stage.GetStartTimeCode(), stage.GetEndTimeCode()))
        self.assertEqual((1, "Y"), (UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage)))
        times = [frame + offset for frame in (1, 2, 3, 4) for offset in (-0.25, 0.25)]
        self.assertEqual(times, stage.GetAttributeAtPath("/Groom/hair.points").GetTimeSamples())
        self.assertEqual(0, self.reference(shot("still")).GetPointsAttr().GetNumTimeSamples())
        later = self.reference(shot("following"), offset=Sdf.LayerOffset(100))
        self.assert_points(EXPECTED["following"]["frames"][4]["points"], later.GetPointsAttr().Get(102.7), 1e-6)

    def test_velocities_carry_the_points_as_a_renderer_does(self):
        curves = self.reference(shot("following"))
        before, now, after = (curves.GetPointsAttr().Get(time) for time in (1, 2, 3))
        slopes = [(b - a) * 12 for a, b in zip(before, after)]
        self.assertGreater(max(slope.GetLength() for slope in slopes), 0.3)
        self.assert_points(slopes, curves.GetVelocitiesAttr().Get(2), 1e-4)
        moved = [point + slope * (0.2 / 24) for point, slope in zip(now, slopes)]
        self.assert_points(moved, curves.ComputePointsAtTime(2.2, 2), 1e-6)
        self.assert_points(curves.GetPointsAttr().Get(2.7), curves.ComputePointsAtTime(2.7, 2.7), 1e-6)
        self.assertFalse(self.reference(shot("following"), {"velocities": "0"}).GetVelocitiesAttr().HasValue())

    def test_a_share_is_widened(self):
        curves, ours = self.reference(shot("following"), {"share": "0.25"}), EXPECTED["following"]["frames"][4]
        points = curves.GetPointsAttr().Get(2.7)
        self.assertEqual(75, len(curves.GetCurveVertexCountsAttr().Get(2.7)))
        self.assert_points(ours["points"][: len(points)], points, 1e-5)
        self.assertAlmostEqual(4 * ours["widths"][0], curves.GetWidthsAttr().Get(2.7)[0], delta=1e-9)

    def test_it_passes_usdchecker_and_flattens(self):
        flat = os.path.join(FOLDER, "flat.usdc")
        subprocess.run(["usdcat", "--flatten", shot("following"), "-o", flat], check=True)
        subprocess.run(["usdchecker", flat], check=True, stdout=subprocess.DEVNULL)
        stage = Usd.Stage.Open(flat)
        points = stage.GetAttributeAtPath("/Groom/hair.points")
        self.assert_points(EXPECTED["following"]["frames"][3]["points"], points.Get(2), 1e-6)
        self.assertIn("points.timeSamples", Sdf.Layer.FindOrOpen(EXPECTED["old_attached"]["path"]).ExportToString())

    def test_bad_files_and_arguments_are_errors(self):
        for arguments, message in ({"share": "2"}, "at most 1"), ({"shear": "1"}, "shear"), ({"share": "x"}, "share=x"):
            with self.assertRaisesRegex(Tf.ErrorException, message):
                self.reference(shot("following"), arguments)
        with open(shot("dense"), "rb") as file:
            whole = file.read()
        with open(shot("short"), "wb") as file:
            file.write(whole[:-100])
        with self.assertRaisesRegex(Tf.ErrorException, "short.tousle: ends at byte"):
            self.reference(shot("short"))
        with open(shot("damaged"), "wb") as file:
            file.write(whole[:-9000] + b"damage" + whole[-8994:])
        # Only the last frame is damaged, and nothing reads it until it is asked for.
        points = self.reference(shot("damaged")).GetPointsAttr()
        self.assert_points(EXPECTED["dense"]["frames"][3]["points"], points.Get(2), 1e-6)
        with self.assertRaisesRegex(Tf.ErrorException, "damaged.tousle: is damaged"):
            points.Get(4)

    def test_reloading_reads_the_new_file(self):
        shutil.copy(shot("still"), shot("changing"))
        points = self.reference(shot("changing")).GetPointsAttr()
        os.replace(shutil.copy(shot("following"), shot("new")), shot("changing"))
        Sdf.Layer.Find(shot("changing")).Reload(force=True)
        self.assert_points(EXPECTED["following"]["frames"][3]["points"], points.Get(2), 1e-6)

    def test_memory_does_not_grow_over_the_shot(self):
        def play(frames):
            for frame in frames:
                size = len(curves.GetPointsAttr().Get(frame)) * 12
                curves.GetVelocitiesAttr().Get(frame)
            with open("/proc/self/statm") as use:
                return size, int(use.read().split()[1]) * resource.getpagesize()

        curves = self.reference(shot("long"))
        size, early = play(range(1, 11))
        self.assertLess(play(range(11, 121))[1] - early, 2 * size)

    def test_usdrecord_draws_it(self):
        picture = os.path.join(FOLDER, "hair.#.png")
        subprocess.run(
            ["xvfb-run", "-a", "usdrecord", "--imageWidth", "320", "--frames", "5", shot("long"), picture],
            check=True, stdout=subprocess.DEVNULL)
        from PySide6.QtGui import QImage

        image = QImage(picture.replace("#", "5"))
        pixels = [image.pixelColor(x, y) for x in range(0, image.width(), 4) for y in range(0, image.height(), 4)]
        hair = [color for color in pixels if color.alpha() > 128]
        self.assertGreater(len(hair), len(pixels) / 20)
        self.assertGreater(sum(color.red() for color in hair), 1.2 * sum(color.blue() for color in hair))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
