local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "feathers",
  doc = "Overlapping contour feathers, each a shaft with barbs.",
  named = true,
  melanin = 0.45,
  anywhere = true,
  options = {
    op.length(
      "length",
      { min = 1e-5, doc = "The length of a feather; a seventh of the animal's size if absent." }
    ),
    op.vector(
      "direction",
      { default = { 0, -0.6, -1 }, unit_length = true, doc = "The way they lie." }
    ),
  },
  build = function(scalp, o)
    local area = scalp:stats().area
    local length = o.length or math.sqrt(area) / 7
    local feathers = math.max(math.min(math.floor(9 * area / length ^ 2), 20000), 1)
    local guides = scalp
      :guides {
        count = feathers,
        points = 8,
        length = length * field.random(0.85, 1.1),
        seed = o.seed,
      }
      :comb {
        direction = o.direction,
        angle = field.random(24, 32),
        bend = 42,
        turn = field.random(-9, 9),
      }
      :push_out { name = "clear", margin = 0.05 * length }
    -- A barb is a strand that runs up its shaft, and leaves it to one side at its own height.
    local leaves = field.random(0.2, 0.9, { seed = 1 })
    local barb = leaves:ramp { { 0.2, 0.22 }, { 0.5, 0.32 }, { 0.75, 0.26 }, { 0.9, 0.12 } }
    local past = (field.along() * (leaves + barb) - leaves):max(0)
    local splay = leaves:ramp { { 0.2, 0.85 }, { 0.7, 0.65 }, { 0.9, 0.1 } }
    local side = field.random(0, 1, { seed = 2 }):below(0.5)
    local hair = guides
      :grow { count = o.count, points = 14, neighbours = 1, seed = o.seed }
      :clump { name = "shafts", by = "guide", amount = 1 }
      :length { name = "ends", scale = leaves + barb }
      :wave {
        name = "vanes",
        amount = past * splay * length,
        wavelength = 1000 * length,
        phase = 90 + 180 * side,
        tilt = (1 - 2 * side) * 10,
      }
      :scraggle { name = "frizz", amount = past * 0.03 * length, size = length / 2, per = "strand" }
      :width {
        root = 1.6 * length * feathers / math.max(o.count, 20 * feathers),
        scale = field.along { 0.15, 0.5, 0.6, 0.3 },
      }
    -- Each feather has its own shade, a dark band and a pale edge.
    local band = field.along { { 0, 1.2 }, { 0.6, 1 }, { 0.8, 1.7 }, { 0.92, 0.4 } }
    o.melanin = o.melanin * band * field.random(0.75, 1.2, { per = "guide" })
    return guides, hair
  end,
}
