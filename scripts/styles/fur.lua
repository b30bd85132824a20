local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "fur",
  doc = "A tufted coat with long guard hairs, lying towards the tail.",
  named = true,
  melanin = 0.42,
  anywhere = true,
  options = {
    op.length(
      "length",
      { min = 1e-5, doc = "The length of the coat; a thirtieth of the animal's size if absent." }
    ),
    op.vector(
      "direction",
      { default = { 0, -0.6, -1 }, unit_length = true, doc = "The way it lies." }
    ),
  },
  build = function(scalp, o)
    local area = scalp:stats().area
    local length, spacing = o.length or math.sqrt(area) / 30, math.sqrt(area / math.max(o.count, 1))
    local guard = field.random(0, 1, { seed = 1 }):below(0.04)
    local guides = scalp
      :guides {
        count = 2500,
        points = 6,
        length = length * field.noise { size = 3 * length, min = 0.8, max = 1.2 },
        seed = o.seed,
      }
      :comb {
        direction = o.direction,
        angle = 42,
        bend = 32,
        turn = field.noise { size = 2 * length, min = -25, max = 25 },
      }
    local hair = guides
      :grow { count = o.count, points = 8, split = false, seed = o.seed }
      :clump {
        name = "tufts",
        size = math.min(math.max(0.3 * length, 4 * spacing), length),
        amount = field.along { 0, 0.7 } * field.random(0.3, 1) * (1 - guard),
      }
      :scraggle {
        name = "tuft_wander",
        amount = field.along() * length * 0.14,
        size = length,
        per = "clump",
      }
      :length { name = "ends", scale = field.random(0.55, 1) + 0.45 * guard }
      :scraggle {
        name = "frizz",
        amount = field.along() * length * 0.1,
        size = length / 2,
        per = "strand",
      }
      :width { root = math.min(0.75 * spacing ^ 2 / length * 6, 0.2 * spacing), tip = 0, taper = 0.7 }
    return guides, hair
  end,
}
