local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "beard",
  doc = "A full beard and moustache.",
  named = true,
  count = 24000,
  melanin = 0.75,
  features = { "beard", "moustache" },
  options = {
    op.length("length", { default = 0.028, min = 5e-4, doc = "The length at the chin." }),
  },
  build = function(scalp, o, head)
    local height = field.plane { point = head.center } / head.radius
    local fullness =
      height:ramp { { head.chin + 0.1, 1 }, { head.mouth, 0.45 }, { head.ear_top, 0.35 } }
    local guides = scalp
      :guides { count = 700, points = 8, length = fullness * o.length, seed = o.seed }
      :comb { direction = { 0, -1, 0.35 }, angle = 38, bend = 30 }
    local hair = guides
      :grow { count = o.count, points = 10, seed = o.seed }
      :length {
        name = "ends",
        scale = field.random(0.6, 1.1) * (0.45 + 0.55 * field.attribute "scalp"),
      }
      :clump { name = "tufts", size = head.mm(5), amount = field.along { 0, 0.5 } }
      :scraggle {
        name = "tuft_wander",
        amount = field.along() * fullness * o.length * 0.12,
        size = head.cm(1.2),
        per = "clump",
      }
      :scraggle {
        name = "frizz",
        amount = fullness * o.length * (0.04 + 0.12 * field.random() ^ 4),
        size = head.mm(6),
        per = "strand",
      }
      :width {
        root = head.mm(0.11),
        tip = head.mm(0.05),
        taper = 0.5,
        scale = 0.6 + 0.4 * field.attribute "scalp",
      }
    return guides, hair
  end,
}
