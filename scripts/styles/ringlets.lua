local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_LOCK = { per = "clump" }

return tousle.style {
  name = "ringlets",
  doc = "Springy corkscrew curls to the shoulders.",
  named = true,
  melanin = 0.55,
  options = {
    op.length(
      "length",
      { default = 0.28, min = 0.05, doc = "The length of the curls as they hang." }
    ),
    op.length("radius", { default = 0.011, min = 0.001, doc = "The radius of a curl." }),
    op.parting("left"),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local below_top = head.center[2] + head.radius - field.plane()
    local guides = scalp
      :guides { count = 700, points = 24, length = o.length * 1.1 - below_top * 0.7, seed = o.seed }
      :comb(head.parted(o.parting))
      :drape {
        volume = mm(field.along { 4, 32, 58 })
          * field.noise { size = cm(1.5), min = 0.35, max = 1.3 },
        front = 0.4,
      }
    local wound = field.arc():ramp { { cm(1), 0.1 }, { cm(7), 1 }, ease = true }
    local hand = 1 - 2 * field.random(0, 1, PER_LOCK):below(0.4)
    local size = field.random(0.75, 1.2, PER_LOCK) * o.radius
    local stray = field.random() ^ 20
    local hair = guides
      :grow { count = o.count, points = 56, seed = o.seed }
      :clump { name = "locks", size = mm(21), amount = wound * 0.95 * (1 - 0.6 * stray) }
      :scraggle {
        name = "lock_wander",
        amount = mm(field.along { 6, 15, 26 }),
        lift = mm(field.along { 0, 18 }) * field.random(0, 1, PER_LOCK) ^ 2,
        size = cm(7),
        per = "clump",
      }
      :length { name = "ends", scale = field.random(0.5, 1.05, PER_LOCK) * head.ends(0.25) }
      -- Each hair has its own radius and phase, which makes the lock round and not a ribbon. Its
      -- weight stretches the curl near the root.
      :curl {
        radius = wound * size * field.random(0.75, 1.1) * field.along { 1.1, 1, 0.7 },
        pitch = hand * size * field.along { 5.8, 4.4, 3.3 },
        phase = field.random(0, 360, PER_LOCK)
          + field.random(-15, 15)
          + field.random(-9, 9)
          + 120 * stray,
      }
      :scraggle {
        name = "frizz",
        amount = mm(0.5 + 9 * field.random() ^ 30),
        size = cm(1.5),
        per = "strand",
      }
      :width { root = mm(0.08), tip = mm(0.035), taper = 0.2, scale = head.cover(o.parting) }
      :polish {}
      :baby_hairs { length = cm(2.6), curl = 170 }
    -- The guides are straight, so they are told of the curls that they stand for.
    guides = guides
      :paint {
        name = "curl_radius",
        attribute = "curl_radius",
        value = wound * o.radius,
        meaning = "length",
      }
      :paint {
        name = "curl_pitch",
        attribute = "curl_pitch",
        value = 4.5 * o.radius,
        meaning = "length",
      }
      :paint {
        name = "thickness",
        attribute = "thickness",
        value = wound * o.radius,
        meaning = "length",
      }
    return guides, hair
  end,
}
