local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_LOCK = { per = "clump" }

return tousle.style {
  name = "wavy",
  doc = "Long hair in loose waves.",
  named = true,
  melanin = 0.5,
  options = {
    op.length(
      "length",
      { default = 0.34, min = 0.05, doc = "The length of the hair from the top of the head." }
    ),
    op.parting("center"),
    op.length("wave", { default = 0.013, min = 0, doc = "How far the lengths swing." }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local below_top = head.center[2] + head.radius - field.plane()
    local guides = scalp
      :guides { count = 1000, points = 32, length = o.length * 1.1 - below_top * 0.5, seed = o.seed }
      :comb(head.parted(o.parting))
      :drape {
        volume = field.along { { 0, 0.15 }, { 0.5, 1.4 }, { 1, 2.4 } }
          * field.noise { size = cm(2), min = mm(7), max = mm(16) },
        face = head.loose,
        front = 0.5,
      }
    -- Waves are set by height, so that locks from different roots swing together.
    local fall = head.center[2] + head.radius - field.plane { per = "point" }
    local swing = fall:ramp { { cm(2), 0 }, { cm(15), 1 }, ease = true }
    local hair = guides
      :grow { count = o.count, points = 40, seed = o.seed }
      :clump {
        name = "tufts",
        size = mm(5),
        amount = field.along { 0.1, 0.75, 0.85 } * field.random(0.4, 1),
      }
      :scraggle {
        name = "tuft_wander",
        amount = mm(field.along { 2.5, 4 }),
        size = cm(4),
        per = "clump",
      }
      :clump {
        name = "locks",
        size = mm(22),
        amount = field.along { 0, 0.55, 0.7 } * field.random(0.5, 1.15, PER_LOCK),
      }
      :curl {
        name = "wave",
        radius = swing * field.random(0.7, 1.3, PER_LOCK) * o.wave,
        pitch = cm(field.random(10, 13, PER_LOCK)),
        phase = below_top / cm(11) * 450 + field.random(0, 90, PER_LOCK) + field.random(0, 25),
        flatten = 0.45,
      }
      :scraggle {
        name = "lock_wander",
        amount = mm(field.along { 4, 8, 12 }),
        lift = mm(6) * field.random(0, 1, PER_LOCK) ^ 3,
        size = cm(8),
        per = "clump",
      }
      :length { name = "ends", scale = head.ends(0.3) * field.random(0.75, 1, PER_LOCK) }
      :scraggle {
        name = "frizz",
        amount = mm(0.4 + 7 * field.random() ^ 7),
        size = cm(2.5),
        per = "strand",
      }
      :flyaways { amount = mm(9), lift = mm(12) }
      :width { root = mm(0.08), tip = mm(0.03), taper = 0.25, scale = head.cover(o.parting) }
      :polish {}
      :baby_hairs { length = cm(2.4) }
    local thickness = mm(2) + 0.5 * swing * o.wave
    return guides:paint {
      name = "thickness",
      attribute = "thickness",
      value = thickness,
      meaning = "length",
    },
      hair
  end,
}
