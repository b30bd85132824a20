local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "eyebrows",
  doc = "Both brows, rising at the nose and sweeping outward.",
  named = true,
  count = 1500,
  melanin = 0.82,
  features = { "eyebrows" },
  options = { op.length("length", { default = 0.008, min = 5e-4, doc = "The length of a hair." }) },
  build = function(scalp, o, head)
    local across = field.plane { point = head.center, normal = { 1, 0, 0 } } / head.radius
    local side = 1 - 2 * across:below(0)
    local outward = (across * side):ramp { { 0.1, 15 }, { 0.22, 62 }, { 0.4, 85 }, { 0.6, 118 } }
    local guides = scalp:guides { count = 160, points = 6, length = o.length, seed = o.seed }:comb {
      direction = { 0, 1, 0 },
      angle = 20,
      bend = 25,
      turn = -side * (outward + field.along { -12, 14 }),
    }
    local hair = guides
      :grow { count = o.count, points = 6, seed = o.seed }
      :length {
        name = "ends",
        scale = field.random(0.55, 1.1) * (0.6 + 0.4 * field.attribute "scalp"),
      }
      :scraggle {
        name = "frizz",
        amount = field.along() * o.length * 0.14,
        size = head.cm(1.5),
        per = "strand",
      }
      :width { root = head.mm(0.085), tip = head.mm(0.015), taper = 0.7 }
    return guides, hair
  end,
}
