"""Grooms, on characters as they really are in a scene."""

import math

import bpy
import numpy
import support
from support import MM, gap, mean_length, points, roots, tips


class Grooming(support.Case):
    def test_a_stock_style_with_its_props_rides_the_posed_head(self):
        rig, head = support.rigged()
        self.go_to(4)
        support.activate(head)
        bpy.ops.tousle.add_hair(style="ponytail", count=500)
        hair = bpy.context.object
        self.assertEqual((hair.type, hair.tousle.character, rig.data.pose_position), ("CURVES", rig, "POSE"))
        self.assertAlmostEqual(len(hair.data.curves), 500, delta=50)
        for frame in (4, 1, 6):
            self.go_to(frame)
            self.assertLess(gap(roots(hair), head), 0.1 * MM)
            self.assertLess(gap(points(hair.children[0]), head), 0.1)
        hair.tousle.style = "buzz"
        support.let_work()
        self.assertEqual((hair["tousle.count"], hair.children), (500, ()))
        self.assertNotIn("tousle.height", hair)
        self.assertLess(mean_length(hair), 0.03)

    def test_the_groom_does_not_depend_on_where_or_how_the_character_is_placed(self):
        plain = self.scripted(support.mannequin())
        length, own = mean_length(plain), points(plain)
        # As an FBX file comes: in centimetres and Y up, under a rig that turns and shrinks it.
        rig, head = support.rigged(up="y", unit=0.01)
        rig.rotation_euler, rig.scale, rig.parent = (math.pi / 2, 0, 0), (0.01,) * 3, support.add("Carrier")
        rig.parent.location, rig.parent.rotation_euler = (3, -2, 1), (0, 0, 2.2)
        self.go_to(5)
        hair = self.scripted(rig)
        self.assertLess(gap(roots(hair), head), 0.1 * MM)
        self.assertAlmostEqual(mean_length(hair), length, delta=1 * MM)
        before = support.values(hair.data.attributes["position"].data, "vector", 3)
        self.assert_near(before.mean(axis=0)[[0, 2, 1]] * [1, -1, 1], own.mean(axis=0), 5 * MM)
        rig.parent.location, rig.parent.rotation_euler = (-7.3, 0.1, 2), (0.3, 0, -1)
        bpy.ops.tousle.update()
        self.assert_near(support.values(hair.data.attributes["position"].data, "vector", 3), before, 1e-9)

    def test_unit_scale_a_mirror_modifiers_and_another_facing(self):
        self.scene.unit_settings.scale_length = 0.01
        head = support.mannequin(unit=0.01)
        head.data.transform(head.matrix_world.Rotation(math.pi / 2, 4, "Z"))
        head.scale.y = -1
        head.modifiers.new("Fatter", "DISPLACE").strength = 0.6
        hair = self.scripted(head)
        self.assertLess(gap(roots(hair), head), 0.01)
        self.assertAlmostEqual(mean_length(hair), 100 * hair["tousle.length"], delta=0.5)
        self.assertEqual(support.status(hair).warnings, [])
        self.assertLess(roots(hair)[:, 0].mean(), -1)  # The face is towards +X, and is bare.

    def test_a_vertex_group_says_where_fur_grows(self):
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.3)
        ball = bpy.context.object
        right = [vertex.index for vertex in ball.data.vertices if vertex.co.x > 0.1]
        ball.vertex_groups.new(name="Coat").add(right, 1, "REPLACE")
        hair = support.bare_hair(ball, style="fur", scalp="Coat")
        hair["tousle.count"] = 400
        bpy.ops.tousle.update()
        self.assertEqual(len(hair.data.curves), 400)
        self.assertGreater(roots(hair)[:, 0].min(), 0.04)
        hair.tousle.scalp = "Cot"
        self.assertRaisesRegex(RuntimeError, "'Sphere' has a vertex group named 'Cot'", bpy.ops.tousle.update)

    def test_roots_are_on_bent_faces_and_a_giant_is_told_what_to_set(self):
        bpy.ops.mesh.primitive_monkey_add(size=100)
        monkey = bpy.context.object
        hair = support.bare_hair(monkey, style="fur")
        hair["tousle.count"] = 500
        self.assertRaisesRegex(RuntimeError, "set Real Scale, under Character", bpy.ops.tousle.update)
        hair.tousle.size = 0.003
        bpy.ops.tousle.update()
        self.assertLess(gap(roots(hair), monkey), 1 * MM)

    def grown_along(self, source, ground):
        hair = support.bare_hair(ground, source="GUIDES", guides=source, fit=False)
        for name, value in {"count": 300, "frizz": 0.0, "clump": 0.0}.items():
            hair["tousle." + name] = value
        bpy.ops.tousle.update()
        self.assertLess(gap(roots(hair), ground), 0.1 * MM)
        return hair

    def ground(self):
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=20, y_subdivisions=20, size=0.4, location=(1, 2, 3))
        return bpy.context.object

    def assert_leans(self, hair, way):
        reach = tips(hair) - roots(hair)
        self.assert_near(reach.mean(axis=0), 0.95 * numpy.array(way), 0.03 * numpy.linalg.norm(way))

    def test_hair_curves_and_bevelled_curves_are_guides(self):
        ground, starts = self.ground(), [(x / 50, y / 50, 0) for x in range(1, 5) for y in range(-2, 2)]
        lines = numpy.array([[numpy.add(start, (0.03 * k, 0, 0.05 * k)) for k in range(3)] for start in starts])
        modern = support.add("Modern", bpy.data.hair_curves.new("Modern"))
        modern.data.add_curves([3] * len(lines))
        modern.data.attributes["position"].data.foreach_set("vector", lines.ravel() / 2)
        modern.scale = (2, 2, 2)
        legacy = support.add("Legacy", bpy.data.curves.new("Legacy", "CURVE"))
        legacy.data.dimensions, legacy.data.bevel_depth = "3D", 0.002
        for line in lines:
            spline = legacy.data.splines.new("BEZIER")
            spline.bezier_points.add(2)
            for point, place in zip(spline.bezier_points, line):
                point.co, point.handle_left_type, point.handle_right_type = place, "AUTO", "AUTO"
        for source in (modern, legacy):
            with self.subTest(source.name):
                source.location = ground.location
                hair = self.grown_along(source, ground)
                self.assert_leans(hair, (0.06, 0, 0.1))
                self.assertGreater(roots(hair)[:, 0].min(), 0.98)

    def test_particle_hair_is_guides(self):
        ground = self.ground()
        ground.rotation_euler.z = 1
        particles = ground.modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system.settings
        particles.type, particles.count, particles.hair_length = "HAIR", 50, 0.12
        self.assert_leans(self.grown_along(ground, ground), (0, 0, 0.12))

    def test_what_is_missing_is_named(self):
        hair = support.bare_hair(None)
        self.assertRaisesRegex(RuntimeError, "choose a character", bpy.ops.tousle.update)
        hair.tousle.character = support.add("Nobody")
        self.assertRaisesRegex(RuntimeError, "'Nobody' has no mesh", bpy.ops.tousle.update)
        hair.tousle.character, hair.tousle.style = support.mannequin(), "bobb"
        support.activate(hair)
        self.assertRaisesRegex(RuntimeError, "did you mean 'bob'", bpy.ops.tousle.update)
