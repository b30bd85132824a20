"""Simulating against Blender's animation, and keeping the result."""

import math
import os
import shutil
import subprocess
from pathlib import Path

import bpy
import numpy
import support
from bl_ext.user_default.tousle import live
from support import MM, TUFT, gap, points, roots, status, tips

WITH_BEADS = TUFT.replace("width { root = 0.002 }", "width { root = 0.002 }, guides:tie { at = 0.09, by = 'own' }")
WITH_BEADS = WITH_BEADS.replace("o.length }", "o.length }:paint { attribute = 'own', meaning = 'index', value = 1 }")


class Shots(support.Case):
    def assert_rooted(self, hair, head, frames, within=0.05 * MM):
        for frame in frames:
            self.go_to(frame)
            self.assertLess(gap(roots(hair), head), within, f"at frame {frame}")

    def test_roots_stay_on_a_travelling_scaled_character_at_another_frame_rate(self):
        self.scene.render.fps, self.scene.render.fps_base = 30, 1.001
        rig, head = support.rigged(up="y", unit=0.01)
        rig.rotation_euler, rig.scale = (math.pi / 2, 0, 2), (0.012,) * 3
        for frame, x in ((1, 5), (6, 5.3)):
            rig.location.x = x
            rig.keyframe_insert("location", frame=frame)
        self.go_to(3)
        hair = self.scripted(rig)
        self.go_to(5)
        riding = tips(hair)
        rig.name, head.name = "Another", "Name"
        bpy.ops.tousle.simulate()
        self.assertEqual(self.scene.frame_current, 5)
        lag = numpy.linalg.norm(tips(hair) - riding, axis=1)
        self.assertGreater(lag.mean(), 10 * MM)
        self.assertLess(numpy.linalg.norm(tips(hair) - roots(hair), axis=1).max(), 1.02 * hair["tousle.length"])
        self.assert_rooted(hair, head, range(1, 7))
        self.scene.render.fps = 60
        self.assert_rooted(hair, head, [4])
        bpy.ops.tousle.clear_shot()
        self.assertEqual((hair.tousle.file, hair.parent), ("", rig))
        self.assert_rooted(hair, head, [2])

    def test_shape_keys_late_frames_and_a_change_after_simulating(self):
        head = support.mannequin()
        head.shape_key_add()
        key = head.shape_key_add()
        key.data.foreach_set("co", (points(head) * [1.2, 1, 1]).ravel())
        for frame, value in ((1001, 0), (1004, 1)):
            key.value = value
            key.keyframe_insert("value", frame=frame)
        self.go_to(1001)
        hair = self.scripted(head, own_range=True, frame_start=1001, frame_end=1004, preset="")
        bpy.ops.tousle.simulate()
        hair["tousle.count"], head.location.y = 120, 4
        support.let_work()
        self.assertEqual(len(hair.data.curves), 120)
        self.assert_rooted(hair, head, [1001, 1003, 1004])

    def test_a_script_gets_the_moving_character(self):
        rig, head = support.rigged()
        for ending in ("hair", "hair:follow(guides:attach(body):simulate { preset = 'Tight' })"):
            with self.subTest(ending):
                hair = self.scripted(rig, """
                    local tousle = require "tousle"
                    local body = tousle.mesh(tousle.arg "head")
                    local guides = body:scalp { hairline = "round" }:guides { count = 20, points = 6, length = 0.05 }
                    local hair = guides:grow { count = 40, points = 6 }
                    return """ + ending)
                bpy.ops.tousle.simulate()
                self.assert_rooted(hair, head, [1, 3, 6])

    def test_hair_keeps_out_of_a_collider(self):
        head = support.mannequin()
        hair = self.scripted(head)
        top = points(head)[:, 2].max()
        bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, top + 0.7))
        press, self.scene.frame_end = bpy.context.object, 10
        for frame, height in ((1, 0.62), (8, 0.54)):
            press.location.z = top + height
            press.keyframe_insert("location", frame=frame)
        self.assertGreater(points(hair)[:, 2].max(), top + 0.08)
        hair.tousle.colliders = bpy.data.collections.new("Set")
        hair.tousle.colliders.objects.link(press)
        support.activate(hair)
        bpy.ops.tousle.simulate()
        self.go_to(10)
        self.assertLess(points(hair)[:, 2].max(), top + 0.041)

    def test_undoing_a_later_step_keeps_the_shot(self):
        hair = self.scripted(support.rigged()[0])
        bpy.ops.ed.undo_push(message="Groomed")
        hair.tousle.is_shot = True
        bpy.ops.ed.undo_push(message="Simulate")
        support.let_work()
        self.go_to(5)
        shot, expected = hair.tousle.file, points(hair)
        hair.name = "Renamed"
        bpy.ops.ed.undo_push(message="Rename")
        bpy.ops.ed.undo()
        support.let_work()
        self.go_to(5)
        self.assertEqual(bpy.data.objects["Hair"].tousle.file, shot)
        self.assert_near(points(bpy.data.objects["Hair"]), expected, 1e-9)

    def test_a_mesh_whose_vertices_change_is_refused(self):
        head = support.mannequin()
        hair, build = self.scripted(head), head.modifiers.new("Build", "BUILD")
        build.use_reverse, build.frame_start, build.frame_duration = True, 3, 2
        self.assertRaisesRegex(RuntimeError, "vertices at frame 3.5", bpy.ops.tousle.simulate)
        self.assertEqual((self.scene.frame_current, len(hair.data.curves)), (1, 200))

    def test_progress_is_shown_and_stopping_keeps_the_groom(self):
        rig, _ = support.rigged()
        hair = self.scripted(rig, TUFT.replace("count = 40", "count = 2000"), samples=1)
        self.scene.frame_end, hair.tousle.is_shot = 400, True
        while status(hair).label != "Simulating" or not status(hair).progress:
            self.assertEqual((live.tick(), status(hair).error), (live.BUSY_INTERVAL, ""))
        bpy.ops.tousle.stop()
        support.let_work()
        self.assertEqual((hair.tousle.is_shot, self.scene.frame_current, len(hair.data.curves)), (False, 1, 200))
        self.assertEqual(list(Path(bpy.app.tempdir).rglob("*.part")), [])

    def test_a_saved_file_renders_in_the_background_after_its_folder_is_moved(self):
        rig, head = support.rigged()
        hair = self.scripted(rig, WITH_BEADS)
        bpy.ops.tousle.simulate()
        self.go_to(4)
        head.hide_render, self.scene.render.use_motion_blur = True, True
        support.aim_camera(points(hair).mean(axis=0))
        expected, beads = support.render(), points(hair.children[0])
        self.go_to(1)
        self.assertGreater(abs(support.render() - expected).max(), 0.3)
        self.assertGreater(abs(points(hair.children[0]) - beads).max(), 5 * MM)
        hair.tousle.viewport_share = 10
        support.let_work()
        (self.folder / "later").mkdir()
        for name in ("first.blend", "later/second.blend"):
            bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / name))
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "copy.blend"), copy=True)
        self.assertRegex(hair.tousle.file, r"^//\.\./tousle/Hair-")
        bpy.ops.wm.read_homefile(use_empty=True)
        moved = Path(shutil.move(self.folder, str(self.folder) + " moved"))
        words = [bpy.app.binary_path, "-b", moved / "later/second.blend", "-o", support.OUT / "farm#", "-f", "3,4"]
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
        self.assert_near(support.picture(support.OUT / "farm4.exr"), expected, 1e-3)
        for name in ("first.blend", "copy.blend"):
            bpy.ops.wm.open_mainfile(filepath=str(moved / name))
            self.go_to(4)
            self.assertEqual(status(bpy.data.objects["Hair"]).playback_error, "")
            self.assert_near(points(bpy.data.objects["Hair Props"]), beads, 0.01 * MM)

    def test_shots_that_a_saved_file_uses_are_kept_and_others_removed(self):
        hair = self.scripted(support.rigged()[0], preset="")
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "scene.blend"))
        made = []
        for count in (10, 20, 30):
            hair["tousle.count"] = count
            bpy.ops.tousle.simulate()
            made.append(Path(bpy.path.abspath(hair.tousle.file)))
            if count == 10:
                bpy.ops.wm.save_mainfile()
        bpy.ops.wm.read_homefile(use_empty=True)
        self.assertEqual([path.exists() for path in made], [True, False, True])

    def test_a_real_character_sprints_and_is_rendered_with_blur(self):
        path = Path(os.environ.get("TOUSLE_DATA", "")) / "characters/mesh2motion_human.glb"
        if not path.exists() and os.environ.get("CI") != "true":
            self.skipTest("TOUSLE_DATA does not name the test data")
        bpy.ops.import_scene.gltf(filepath=str(path))
        rig, body = bpy.data.objects["Rig"], bpy.data.objects["Mannequin"]
        rig.animation_data.action = next(each for each in bpy.data.actions if each.name.startswith("Sprint_Loop"))
        if hasattr(rig.animation_data, "action_slot"):
            rig.animation_data.action_slot = rig.animation_data.action.slots[0]
        self.scene.frame_end = 8
        support.activate(body)
        bpy.ops.tousle.add_hair(style="bob", count=2000)
        hair = bpy.context.object
        hair.tousle.preroll = 0.4
        bpy.ops.tousle.simulate()
        for frame in (1, 8, 3):
            self.go_to(frame)
            # The neck is a shell of its own, which moves under the lowest roots.
            self.assertLess(numpy.percentile(support.gaps(roots(hair), body), 90), 0.05 * MM)
        body.hide_render = True
        support.aim_camera(points(hair).mean(axis=0), distance=0.7)
        sharp = support.render()
        self.scene.render.use_motion_blur, self.scene.render.motion_blur_shutter = True, 2
        before, after = (support.spread(each.transpose(1, 0, 2)) for each in (sharp, support.render()))
        self.assertGreater(after, 1.02 * before)
