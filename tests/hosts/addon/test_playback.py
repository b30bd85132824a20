"""Playing .tousle files."""

import shutil
from pathlib import Path
from unittest import mock

import bpy
import numpy
import support
from bl_ext.user_default.tousle import curves
from support import MM, points, swinging

FRAMES = [1, 2, 2.25, 2.5, 3, 0, 40]


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


class Playback(support.Case):
    def assert_plays_as_tousle(self, path):
        hair = self.imported(path)
        for frame, (expected, widths) in zip(FRAMES, support.as_tousle_reads(path, [each / 24 for each in FRAMES])):
            self.go_to(frame)
            self.assert_near(points(hair), expected, 0.01 * MM)
            self.assert_near(2 * support.values(hair.data.attributes["radius"].data, "value"), widths, 1e-9)

    def test_points_are_tousles_at_whole_and_fractional_frames(self):
        self.assert_plays_as_tousle(swinging())

    def test_points_are_tousles_for_files_of_version_1(self):
        for name in ("groom", "rounded", "attached", "following", "overlaid", "samples"):
            with self.subTest(name):
                self.assert_plays_as_tousle(Path(f"tests/fixtures/1.0.0/{name}.tousle").absolute())

    def test_bounds_travel_with_the_hair(self):
        hair = self.imported(swinging())
        for frame in (1, 6):
            self.go_to(frame)
            self.assertAlmostEqual(support.evaluated(hair).bound_box[0][0], points(hair)[:, 0].min(), delta=2 * MM)

    def test_unit_scale_frame_rate_and_offset(self):
        second, third = (each for each, _ in support.as_tousle_reads(swinging(), [2 / 24, 3 / 24]))
        self.scene.unit_settings.scale_length, self.scene.render.fps = 0.01, 48
        hair = self.imported(swinging())
        hair.name = "Renamed"
        self.go_to(4)
        self.assert_near(points(hair) / 100, second, 0.01 * MM)
        hair.tousle.timing, hair.tousle.frame_offset = "FRAMES", 100
        self.go_to(103)
        self.assert_near(points(hair) / 100, third, 0.01 * MM)

    def test_the_viewport_plays_a_share_and_renders_have_all(self):
        for can_remove in {curves.CAN_REMOVE, False}:
            with self.subTest(can_remove=can_remove), mock.patch.object(curves, "CAN_REMOVE", can_remove):
                self.setUp()
                hair = self.imported(swinging())
                support.aim_camera(points(hair).mean(axis=0))
                whole = support.render()
                hair.tousle.viewport_share = 20
                support.let_work()
                self.assertAlmostEqual(len(hair.data.curves), 60, delta=20)
                self.assert_near(support.render(), whole, 1e-3)
                support.let_work()
                self.assertLess(len(hair.data.curves), 100)
                self.assertEqual(len(bpy.data.hair_curves), 1)

    def test_cycles_blurs_by_the_distance_travelled(self):
        self.go_to(3)
        hair = self.imported(swinging())
        support.aim_camera(points(hair).mean(axis=0), size=64)
        sharp = support.spread(support.render())
        self.scene.render.use_motion_blur, self.scene.render.motion_blur_shutter = True, 2
        early, late = (each for each, _ in support.as_tousle_reads(swinging(), [2 / 24, 4 / 24]))
        # An even smear over a length adds a twelfth of its square. The picture is 0.72 m wide.
        added = ((late - early)[:, 0].mean() * 64 / 0.72) ** 2 / 12
        self.assertAlmostEqual(support.spread(support.render()) - sharp, added, delta=0.35 * added)
        self.assertEqual(self.scene.frame_current, 3)

    def test_the_material_absorbs_as_the_color_says(self):
        path = support.once("dyed.tousle", """
            local scalp = tousle.mannequin():scalp { hairline = "round" }
            scalp:guides { count = 900, points = 4, length = 0.1 }:width { root = 0.004 }
              :color { melanin = 0.4, redness = 0.8 }
              :color { melanin = 0.3, tint = { 0.2, 0.9, 1 }, mask = field.random():above(0.5) }
              :color { dye = { 0.3, 0.5, 0.95 }, mask = field.random():above(0.7) }:save(arg "out")""")
        hair = self.imported(path)
        support.aim_camera(points(hair).mean(axis=0), size=24)
        by_melanin, tree = support.render(), hair.data.materials[0].node_tree
        shader = next(node for node in tree.nodes if node.type == "BSDF_HAIR_PRINCIPLED")
        self.assertEqual(shader.parametrization, "MELANIN")
        colors = support.values(hair.data.attributes["color"].data, "color", 4)[:, :3]
        absorption = hair.data.attributes.new("absorption", "FLOAT_VECTOR", "CURVE")
        absorption.data.foreach_set("vector", (-numpy.log(colors) / 3.5).ravel())
        source = tree.nodes.new("ShaderNodeAttribute")
        source.attribute_name, shader.parametrization = "absorption", "ABSORPTION"
        tree.links.new(source.outputs["Vector"], shader.inputs["Absorption Coefficient"])
        self.assert_near(support.render().mean(axis=(0, 1)) / by_melanin.mean(axis=(0, 1)), numpy.ones(4), 0.01)

    def test_memory_does_not_grow_with_the_shot(self):
        self.imported(swinging("long.tousle", count=10000, frames=150))  # 1.4 MB of points in each frame
        for frame in range(1, 151):
            self.go_to(frame)
            if frame == 30:
                early = resident_megabytes()
        self.assertLess(resident_megabytes() - early, 10)

    def test_a_missing_or_damaged_file_is_reported_and_can_come_back(self):
        path = Path(shutil.copy(swinging(), self.folder))
        hair, whole = self.imported(path), path.read_bytes()
        first = points(hair)
        path.unlink()
        self.go_to(4)
        self.assertIn(f"{path}: No such file", support.status(hair).playback_error)
        path.write_bytes(whole[:2000])
        self.go_to(5)
        self.assertIn(str(path), support.status(hair).playback_error)
        self.assert_near(points(hair), first, 1e-9)
        self.assertRaisesRegex(RuntimeError, "swing.tousle", self.imported, path)
        self.assertEqual(len(bpy.data.objects), 1)
        path.write_bytes(whole)
        support.let_work()
        self.assertEqual(support.status(hair).playback_error, "")
        self.assertGreater((points(hair) - first)[:, 0].mean(), 0.25)
