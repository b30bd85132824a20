"""Scripts: their sliders, saving them, their errors, and when they may run."""

import time

import bpy
import support
from bl_ext.user_default.tousle import live
from support import MM, TUFT, gap, mean_length, roots, status

SCENE = """
local tousle = require "tousle"
local op = tousle.op
local head = tousle.mesh(tousle.arg "head", { unit = tousle.arg("unit", "auto") })
local length = tousle.arg(op.length("length", { default = 0.05, min = 0.01, max = 0.3, doc = "How long it is." }))
local line = tousle.arg(op.choice("line", { "round", "square" }, { default = "round", doc = "The hairline." }))
local note, count = tousle.arg("note", ""), tousle.arg("count", 100)
if tousle.arg("fail", false) then error(note, 0) end
io.write "a line with no end"
local guides = head:scalp { hairline = line }:guides { count = 30, points = 6, length = length * require "factor" }
return { head = head, guides = guides, hair = guides:grow { count = count, split = false } }
"""


class Scripts(support.Case):
    def with_scene(self, character):
        (self.folder / "factor.lua").write_text("return 1")
        return self.scripted(character, SCENE)

    def test_arguments_are_sliders(self):
        head = support.mannequin()
        hair = self.with_scene(head)
        self.assertEqual({key for key in hair.keys() if "." in key},
                         {"tousle." + name for name in ("length", "line", "note", "count", "fail")})
        slider = hair.id_properties_ui("tousle.length").as_dict()
        self.assertEqual((slider["min"], slider["max"], slider["description"]), (0.01, 0.3, "How long it is"))
        self.assertLess(gap(roots(hair), head), 0.1 * MM)
        before = roots(hair)[:50]
        hair["tousle.length"], hair["tousle.count"], hair["tousle.line"] = 0.2, 50, 1
        support.let_work()
        self.assertEqual(len(hair.data.curves), 50)
        self.assertAlmostEqual(mean_length(hair), 0.2, delta=5 * MM)
        self.assertGreater(abs(roots(hair) - before).max(), MM)
        bpy.ops.tousle.reset_options()
        support.let_work()
        self.assertAlmostEqual(mean_length(hair), 0.05, delta=2 * MM)

    def test_text_stays_text(self):
        hair = self.with_scene(support.mannequin())
        hair["tousle.note"], hair["tousle.fail"] = '"]] os.exit(3) --\n\\ é %s $(x)', True
        support.let_work()
        self.assertEqual(status(hair).error, hair["tousle.note"])

    def test_saving_a_script_or_its_module_updates_the_hair(self):
        hair = self.with_scene(support.mannequin())
        hair["tousle.count"] = 70
        self.script.write_text(SCENE.replace("default = 0.05", "default = 0.125"))
        support.let_work()
        self.assertEqual((hair["tousle.length"], len(hair.data.curves)), (0.125, 70))
        (self.folder / "factor.lua").write_text("return 2.0")
        support.let_work()
        self.assertAlmostEqual(mean_length(hair), 0.25, delta=10 * MM)

    def test_an_error_is_shown_and_the_hair_kept_until_it_is_mended(self):
        hair = self.scripted(support.mannequin())
        self.script.write_text(TUFT.replace("points = 8, length", "pionts = 8, length"))
        support.let_work()
        self.assertIn("my 'hair'.lua:8: guides: no option 'pionts'; did you mean 'points'?", status(hair).error)
        self.assertEqual(len(hair.data.curves), 200)
        self.script.unlink()
        support.let_work()
        self.assertIn("no such script", status(hair).error)
        self.script.write_text(TUFT.replace("200", "90"))
        support.let_work()
        self.assertEqual((status(hair).error, len(hair.data.curves)), ("", 90))

    def test_work_is_in_the_background_and_can_be_stopped(self):
        hair, began = self.scripted(support.mannequin()), self.folder / "began"
        self.script.write_text(f"io.open([[{began}]], 'w'):close() while true do end")
        deadline = time.monotonic() + 60
        while not began.exists() and time.monotonic() < deadline:
            live.tick()
        self.assertEqual(status(hair).label, "Grooming")
        bpy.ops.tousle.stop()
        support.let_work()
        self.assertEqual((status(hair).label, len(hair.data.curves)), ("", 200))
        self.script.write_text("os.exit(7)")
        support.let_work()
        self.assertIn("ended with status 7", status(hair).error)
        self.script.write_text(TUFT.replace("200", "90"))
        support.let_work()
        self.assertEqual(len(hair.data.curves), 90)

    def test_opening_a_file_runs_no_script(self):
        hair, ran = self.scripted(support.mannequin()), self.folder / "ran"
        hair["tousle.count"] = 60
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "scene.blend"))
        self.script.write_text(f"io.open([[{ran}]], 'w'):close()" + TUFT)
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "scene.blend"))
        hair = bpy.context.object
        support.let_work()
        hair["tousle.count"] = 70
        self.go_to(2)
        support.let_work()
        self.assertRaisesRegex(RuntimeError, "press Run Script", bpy.ops.tousle.simulate)
        self.assertEqual((ran.exists(), len(hair.data.curves)), (False, 200))
        bpy.ops.tousle.update()
        self.assertEqual((ran.exists(), len(hair.data.curves)), (True, 70))

    def test_a_style_is_copied_as_a_script_with_its_values(self):
        hair = support.bare_hair(support.mannequin(), style="buzz")
        hair["tousle.count"], hair["tousle.length"] = 300, 0.03
        bpy.ops.tousle.update()
        before = support.points(hair)
        bpy.ops.tousle.copy_style(filepath=str(self.folder / "mine.lua"))
        self.assertEqual(hair.tousle.source, "SCRIPT")
        self.assert_near(support.points(hair), before, 1e-9)
        self.assertRaisesRegex(RuntimeError, "is there already", bpy.ops.tousle.copy_style, filepath=hair.tousle.script)

    def test_undo_puts_back_the_hair_with_its_slider(self):
        self.scripted(support.mannequin())
        bpy.ops.ed.undo_push(message="Groomed")
        bpy.ops.ed.undo_push(message="Nothing")
        bpy.context.object["tousle.count"] = 80
        bpy.context.object.name = "Renamed"
        bpy.ops.ed.undo_push(message="Slid")
        support.let_work()
        self.assertEqual(len(bpy.context.object.data.curves), 80)
        for step, count in ((bpy.ops.ed.undo, 200), (bpy.ops.ed.redo, 80)):
            step()
            support.let_work()
            self.assertEqual((bpy.context.object["tousle.count"], len(bpy.context.object.data.curves)), (count, count))
