local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_LOCK = { per = "clump" }

return tousle.style {
  name = "pixie",
  doc = "A short, tousled crop with a side-swept fringe.",
  named = true,
  melanin = 0.55,
  options = {
    op.length("length", { default = 0.085, min = 0.01, doc = "The length of the hair on top." }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local top = head.height:ramp { { -0.5, 0 }, { 0.75, 1 }, ease = true }
    local guides = scalp
      :guides {
        count = 900,
        points = 14,
        length = (0.3 + 0.7 * top) * (1 - 0.3 * head.zone.fringe) * o.length * field.random(
          0.85,
          1.15
        ),
        seed = o.seed,
      }
      :comb(head.parted(30, {
        sweep = -42 * top + 12 * (1 - top),
        turn = field.noise { size = cm(2), min = -35, max = 35 },
        roughness = mm(6),
      }))
      :drape {
        volume = field.noise { size = cm(1.8), min = mm(3), max = mm(14) }
          * field.along { 0.5, 1, 1 }
          * head.forward:ramp { { 0.4, 1 }, { 0.9, 0.55 } },
        hold = cm(5 + 9 * top),
        face = 0,
        front = false,
      }
      :roll { angle = field.noise { size = cm(2), min = -35, max = 30 }, length = cm(3) }
    local hair = guides
      :grow { count = o.count, points = 16, seed = o.seed }
      :clump {
        name = "tufts",
        size = mm(4),
        amount = field.along { 0.1, 0.8 } * field.random(0.3, 1),
      }
      :scraggle {
        name = "tuft_wander",
        amount = mm(field.along { 1.5, 3 }),
        size = cm(3),
        per = "clump",
      }
      :clump {
        name = "locks",
        size = mm(8 + 5 * top),
        amount = field.along { 0, 0.55 } * field.random(0.3, 1.2, PER_LOCK),
      }
      :scraggle {
        name = "lock_wander",
        amount = mm(field.along { 1, 7 }) * (0.3 + 0.7 * top),
        size = cm(5),
        per = "clump",
      }
      :length { name = "ends", scale = 1.15 - 0.55 * field.random() ^ 0.7 }
      :scraggle {
        name = "frizz",
        amount = mm(0.4 + 5 * field.random() ^ 4),
        size = cm(3),
        per = "strand",
      }
      :flyaways { fraction = 0.01, amount = mm(4), lift = mm(7) }
      :width { root = mm(0.085), tip = mm(0.03), taper = 0.4, scale = head.cover(30) }
      :polish { length = cm(1.5) }
      :baby_hairs { length = cm(1.4), curl = 60 }
    return guides, hair
  end,
}
