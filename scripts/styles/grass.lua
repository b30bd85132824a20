local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "grass",
  doc = "Tufts of arching blades.",
  named = true,
  melanin = false,
  anywhere = true,
  options = { op.length("length", { default = 0.12, min = 1e-4, doc = "The length of a blade." }) },
  build = function(scalp, o)
    local patches = field.noise { size = 2 * o.length, octaves = 2, seed = 1 }
    local guides = scalp
      :guides { count = 1000, points = 8, length = o.length * (0.6 + 0.7 * patches), seed = o.seed }
      :comb { direction = { 1, 0, 0.3 }, angle = 86, bend = 14 }
    local dry = (field.random() ^ 6 + 0.5 * field.along() * (1 - patches)):min(1)
    local hair = guides
      :grow { count = o.count, points = 8, split = false, seed = o.seed }
      :clump { name = "tufts", size = 0.35 * o.length, amount = field.along { 0, -0.5 } }
      :length { name = "ends", scale = field.random(0.45, 1.2) }
      :rotate {
        name = "arch",
        axis = { 0, 0, 1 },
        angle = field.along { 0.2, 1 } * 75 * field.random(0, 1) ^ 2,
      }
      :rotate { name = "spin", angle = field.random(0, 360) }
      :width { root = o.length / 60, tip = 0, taper = 0.6, scale = field.random(0.6, 1.2) }
      :paint {
        attribute = "color",
        value = { 0.13 + 0.3 * dry, 0.3 + 0.08 * dry, 0.025 + 0.06 * dry },
      }
    return guides, hair
  end,
}
