local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "buzz",
  doc = "Clippered hair, fading at the back and sides.",
  melanin = 0.85,
  options = { op.length("length", { default = 0.011, min = 1e-4, doc = "Of the hair on top." }) },
  build = function(scalp, o, head)
    local height = field.plane { point = head.center } / head.radius
    local fade = height:ramp { { -0.7, 0.3 }, { 0.6, 1 }, ease = true }
    local guides = scalp
      :guides { count = 800, points = 4, length = fade * o.length, seed = o.seed }
      :comb { angle = 38, bend = 15, sweep = 0 }
    local hair = guides
      :grow { count = o.count, points = 4, seed = o.seed }
      :length { scale = field.random(0.7, 1.1) * (0.5 + 0.5 * field.attribute "scalp") }
      :clump { size = head.mm(3), amount = field.along { 0, 0.25 } }
      :scraggle { amount = field.along() * fade * o.length * 0.22, size = head.cm(2), per = "strand" }
      :width { root = head.mm(0.085), scale = 0.6 + 0.4 * field.attribute "scalp" }
    return guides, hair
  end,
}
