local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_LOCK = { per = "clump" }

return tousle.style {
  name = "quiff",
  doc = "The front swept up and back, over tapered sides.",
  named = true,
  melanin = 0.72,
  options = {
    op.length(
      "length",
      { default = 0.08, min = 0.02, doc = "The length of the hair at the front." }
    ),
  },
  build = function(scalp, o, head)
    local cm, mm, top = head.cm, head.mm, head.zone.top
    local front = head.forward:ramp { { -0.3, 0 }, { 0.7, 1 }, ease = true } * top
    local behind = head.forward:ramp { { -0.7, 1 }, { -0.2, 0 } }
    local guides = scalp
      :guides {
        count = 1200,
        points = 14,
        length = o.length * (0.3 + 0.25 * top + 0.45 * front),
        seed = o.seed,
      }
      -- The front rises almost straight up, and arches back and a little to one side.
      :comb {
        direction = { 0, -0.55, -1 },
        flow = { -0.4 * top, 0.6 * front - 2 * behind, -top },
        angle = 14 + 10 * top + front * field.noise { size = cm(1.5), min = 45, max = 72 },
        bend = 24 + 30 * top + 75 * front,
        turn = field.noise { size = cm(1.5), min = -18, max = 18 },
      }
      :fade { height = "low", shortest = mm(4), longest = mm(18), width = cm(7) }
      :push_out { name = "clear", margin = mm(2) }
    local long = field.length() / o.length
    local hair = guides
      :grow { count = o.count, points = 14, seed = o.seed }
      :clump {
        name = "tufts",
        size = mm(3.5),
        amount = field.along { 0.1, 0.75 } * field.random(0.3, 1),
      }
      :clump {
        name = "locks",
        size = mm(5 + 8 * top),
        amount = field.along { 0, 0.6 } * long * field.random(0.3, 1.2, PER_LOCK),
      }
      :scraggle {
        name = "lock_wander",
        amount = mm(field.along { 1, 8 }) * long,
        size = cm(5),
        per = "clump",
      }
      :length { name = "ends", scale = 1.08 - 0.45 * field.random() ^ 1.5 }
      :scraggle {
        name = "frizz",
        amount = mm(0.8 + 5 * field.random() ^ 6) * long,
        size = cm(3),
        per = "strand",
      }
      :width {
        root = mm(0.09),
        tip = mm(0.04),
        taper = 0.4,
        scale = 0.6 + 0.4 * field.attribute "scalp",
      }
      :baby_hairs { length = cm(0.9), fraction = 0.2, curl = 70 }
    return guides, hair
  end,
}
