local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "braid",
  doc = "One plait down the back.",
  named = true,
  melanin = 0.45,
  options = {
    op.length(
      "length",
      { default = 0.34, min = 0.1, doc = "The length of the plait, with its loose end." }
    ),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local guides = scalp:guides { count = 1000, points = 48, seed = o.seed }:gather {
      toward = { 0, -0.25, -1 },
      radius = mm(15),
      tail = o.length,
      spread = mm(4),
      hold = cm(2.5),
      volume = field.noise { size = cm(1.5), min = mm(3), max = mm(13) },
    }
    local down = (field.arc() - field.attribute "tie") / o.length
    local loose = down:ramp { { -0.15, 2.6 }, { 0, 1 }, { 0.76, 1 }, { 0.81, 0 }, { 1, 9 } }
    local hair = guides
      :grow { count = o.count, points = 56, split = false, seed = o.seed }
      :clump { name = "tufts", size = mm(6), amount = field.along { { 0.02, 0 }, { 0.15, 0.45 } } }
      :cut { name = "ends", where = down - 1 + 0.1 * field.random() ^ 2 }
      :braid {
        radius = mm(
          down:ramp { { 0, 25 }, { 0.5, 21 }, { 0.76, 13 }, { 0.81, 6 }, { 0.9, 13 }, { 1, 15 } }
        ),
        pitch = cm(down:ramp { { 0, 11 }, { 0.78, 7 }, { 0.82, 60 } }),
      }
      :scraggle { name = "tuft_wander", amount = mm(loose), size = cm(4), per = "clump" }
      :scraggle {
        name = "frizz",
        amount = mm(0.3 + 7 * field.random() ^ 40),
        size = cm(2.5),
        per = "strand",
      }
      :wisps { length = cm(13) }
      :width { root = mm(0.08), tip = mm(0.03), taper = 0.08 }
      :polish {}
      :baby_hairs { length = cm(2.6) }
    -- The guides are one bundle, and the plait stands out beyond it.
    local beyond = mm(down:ramp { { 0, 0 }, { 0.05, 11 }, { 0.8, 7 }, { 1, 12 } })
    guides =
      guides
        :paint { name = "bond", attribute = "bond", value = 1 }
        :paint { name = "thickness", attribute = "thickness", value = beyond, meaning = "length" }
    return guides, hair, guides:tie { radius = mm(11), at = field.attribute "tie" + 0.8 * o.length }
  end,
}
