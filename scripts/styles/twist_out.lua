local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_LOCK = { per = "clump" }

return tousle.style {
  name = "twist_out",
  doc = "Coily hair, set in twists and then undone into defined, springy locks.",
  named = true,
  melanin = 0.85,
  options = {
    op.length("length", { default = 0.105, min = 0.03, doc = "The length of a lock as it lies." }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local size = head.height:ramp { { -0.8, 0.65 }, { 0.4, 1 } } * (1 - 0.2 * head.zone.fringe)
    local guides = scalp
      :guides { count = 600, points = 14, length = size * o.length, seed = o.seed }
      :comb(head.parted(25, {
        angle = field.noise { size = cm(1.5), min = 40, max = 85 },
        bend = 55,
        roughness = mm(7),
        sweep = 35,
      }))
      :displace {
        name = "weight",
        direction = { 0, -1, 0 },
        amount = 0.35 * o.length * field.along() ^ 2,
      }
    local set = field.along { { 0, 0 }, { 0.4, 1 } }
    local stray = field.random() ^ 10
    local hair = guides
      :grow { count = o.count, points = 48, seed = o.seed }
      :clump { name = "locks", size = mm(13), amount = set * 0.88 * (1 - 0.8 * stray) }
      :length { name = "ends", scale = field.random(0.8, 1.05, PER_LOCK) * head.ends(0.25) }
      :scraggle {
        name = "lock_wander",
        amount = mm(field.along { 3, 10 }),
        size = cm(4),
        per = "clump",
      }
      :curl {
        name = "coil",
        radius = mm(field.random(3.8, 6, PER_LOCK)) * field.random(0.6, 1.2),
        pitch = field.random(0.18, 0.24, PER_LOCK) * o.length,
        phase = field.random(0, 360, PER_LOCK) + field.random(-28, 28) + 250 * stray,
        flatten = 0.3,
      }
      :scraggle {
        name = "frizz",
        amount = mm(2.4 - 1.8 * set + 5 * field.random() ^ 12),
        size = mm(5),
        per = "strand",
      }
      :width { root = mm(0.08), tip = mm(0.05), taper = 0.2 }
      :baby_hairs { length = cm(1.3), curl = 200 }
    return guides:paint {
      name = "thickness",
      attribute = "thickness",
      value = mm(4),
      meaning = "length",
    },
      hair
  end,
}
