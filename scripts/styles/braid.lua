local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "braid",
  doc = "One plait down the back.",
  melanin = 0.45,
  options = {
    op.length("length", { default = 0.34, min = 0.1, doc = "Of the plait, with its loose end." }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local guides = scalp:guides { count = 1000, points = 48, seed = o.seed }:gather {
      toward = { 0, -0.25, -1 },
      radius = mm(15),
      tail = o.length,
      spread = mm(4),
      hold = cm(2.5),
      volume = field.noise { size = cm(1.5), min = mm(4), max = mm(10) },
    }
    local down = (field.arc() - field.attribute "tie") / o.length
    local hair = guides
      :grow { count = o.count, points = 64, split = false, seed = o.seed }
      :clump { size = mm(5), amount = field.along { { 0.02, 0 }, { 0.15, 0.4 } } }
      :cut { where = down - 1 + 0.1 * field.random() ^ 2 }
      :braid {
        radius = mm(
          down:ramp { { 0, 25 }, { 0.5, 21 }, { 0.76, 13 }, { 0.81, 6 }, { 0.9, 13 }, { 1, 15 } }
        ),
        pitch = cm(down:ramp { { 0, 11 }, { 0.78, 7 }, { 0.82, 60 } }),
      }
      :scraggle { amount = mm(field.along { { 0.88, 0.9 }, { 1, 9 } }), size = cm(4), per = "clump" }
      :scraggle { amount = mm(0.2 + 6 * field.random() ^ 70), size = cm(2.5), per = "strand" }
      :width { root = mm(0.08), tip = mm(0.03), taper = 0.08 }
      :polish {}
    -- The guides are one bundle, and the plait stands out beyond it.
    local beyond = mm(down:ramp { { 0, 0 }, { 0.05, 11 }, { 0.8, 7 }, { 1, 12 } })
    guides = guides
      :paint({ attribute = "bond", value = 1 })
      :paint { attribute = "thickness", value = beyond, meaning = "length" }
    return guides, hair
  end,
}
