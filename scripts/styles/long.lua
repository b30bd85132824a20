local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_LOCK = { per = "clump" }

return tousle.style {
  name = "long",
  doc = "Long, nearly straight hair with a parting.",
  named = true,
  options = {
    op.length(
      "length",
      { default = 0.36, min = 0.05, doc = "The length of the hair from the top of the head." }
    ),
    op.parting("left"),
    op.length("wave", { default = 0.0035, min = 0, doc = "How far the lengths swing." }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local below_top = head.center[2] + head.radius - field.plane()
    local guides = scalp
      :guides { count = 1000, points = 32, length = o.length * 1.1 - below_top * 0.55, seed = o.seed }
      :comb(head.parted(o.parting))
      :drape {
        volume = field.along { { 0, 0.15 }, { 0.45, 1.05 }, { 1, 1.9 } }
          * field.noise { size = cm(2), min = mm(6), max = mm(15) },
        face = head.loose,
        front = 0.5,
      }
    local swing = field.along { { 0.15, 0 }, { 0.6, 1 }, ease = true }
    local hair = guides
      :grow { count = o.count, points = 40, seed = o.seed }
      :clump {
        name = "tufts",
        size = mm(4),
        amount = field.along { 0.1, 0.8, 0.9 } * field.random(0.4, 1),
      }
      :scraggle {
        name = "tuft_wander",
        amount = mm(field.along { 2.5, 4 }),
        size = cm(4),
        per = "clump",
      }
      :clump {
        name = "locks",
        size = mm(17),
        amount = field.along { 0, 0.5, 0.7 } * field.random(0.3, 1.2, PER_LOCK),
      }
      :curl {
        name = "wave",
        radius = swing * field.random(0.6, 1.5, PER_LOCK) * o.wave,
        pitch = cm(field.random(10, 16, PER_LOCK)),
        phase = field.noise { size = cm(6), max = 300 } + field.random(0, 120, PER_LOCK),
        flatten = 0.35,
      }
      :scraggle {
        name = "lock_wander",
        amount = mm(field.along { 4, 8, 13 }),
        lift = mm(5) * field.random(0, 1, PER_LOCK) ^ 3,
        size = cm(8),
        per = "clump",
      }
      :length { name = "ends", scale = head.ends(0.3) * field.random(0.8, 1, PER_LOCK) }
      :scraggle {
        name = "frizz",
        amount = mm(0.4 + 6 * field.random() ^ 8),
        size = cm(3),
        per = "strand",
      }
      :flyaways { amount = mm(9), lift = mm(12) }
      :width { root = mm(0.08), tip = mm(0.03), taper = 0.25, scale = head.cover(o.parting) }
      :polish {}
      :baby_hairs { length = cm(2.4) }
    return guides, hair
  end,
}
