local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "buzz",
  doc = "Clippered hair, fading at the back and sides.",
  named = true,
  melanin = 0.85,
  options = {
    op.length("length", { default = 0.011, min = 1e-4, doc = "The length of the hair on top." }),
  },
  build = function(scalp, o, head)
    local cm, mm, edge = head.cm, head.mm, field.attribute "scalp"
    local fade = head.height:ramp { { -0.7, 0.3 }, { 0.6, 1 }, ease = true }
    local guides =
      scalp:guides { count = 800, points = 4, length = fade * o.length, seed = o.seed }:comb {
        angle = head.exit + 12,
        bend = 15,
        sweep = 0,
        whorl = -70,
        whorl_size = 0.4,
        whorl_side = -8,
      }
    local hair = guides
      :grow { count = o.count, points = 4, seed = o.seed }
      :length { name = "ends", scale = field.random(0.7, 1.1) * (0.5 + 0.5 * edge) }
      :clump { name = "tufts", size = mm(2), amount = field.along { 0, 0.3 } }
      :scraggle {
        name = "frizz",
        amount = field.along() * fade * o.length * 0.25,
        size = cm(2),
        per = "strand",
      }
      :width { root = mm(0.085), scale = 0.6 + 0.4 * edge }
      :baby_hairs { length = o.length / 2, fraction = 0.1, curl = 50 }
    return guides, hair
  end,
}
