"""What the recipe `blender` exports."""

import support
from support import MM, OUT, points


class Recipe(support.Case):
    def test_a_still_and_a_shot_open_upright_and_at_their_size(self):
        support.tousle("""
            local floor = tousle.mesh { points = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 0, -1 } }, faces = { { 1, 2, 3 } } }
            local hair = tousle.hair { { { 0.1, 0, -0.2 }, { 0.1, 0.3, -0.2 } } }
            local body = floor:move { translate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 2.4, 0, 0 } } }
            tousle.export(hair, { recipe = "blender", out = arg "out" .. "/still" })
            tousle.export(hair:attach(body), { recipe = "blender", out = arg "out" .. "/shot", frames = { 1, 4 } })
            """, out=OUT / "recipe")
        still, shot = (self.imported(OUT / "recipe" / name / "hair.tousle") for name in ("still", "shot"))
        self.go_to(3)
        self.assert_near(points(still), [(0.1, 0.2, 0), (0.1, 0.2, 0.3)], 0.01 * MM)
        self.assert_near(points(shot), [(0.4, 0.2, 0), (0.4, 0.2, 0.3)], 0.01 * MM)
