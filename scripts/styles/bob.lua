local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_LOCK = { per = "clump" }

return tousle.style {
  name = "bob",
  doc = "A blunt cut at the jaw, turned under, with or without a fringe.",
  named = true,
  melanin = 0.8,
  options = {
    op.length("length", { default = 0.06, doc = "How far below the ears it ends." }),
    op.parting("left"),
    op.boolean("fringe", { default = false, doc = "Cuts the front hair at the brows." }),
  },
  build = function(scalp, o, head)
    local cm, mm, center = head.cm, head.mm, head.center
    local jaw = center[2] + head.ear_bottom * head.radius - o.length
    local hem =
      -field.plane { point = { center[1], jaw, center[3] }, normal = { 0, 1, 0.13 }, per = "point" }
    local fringe = o.fringe and head.zone.fringe:above(0.5) or 0
    local brow = center[2] + (head.brow + 0.055) * head.radius
    local bangs = brow - field.plane { per = "point" } - mm(field.random(0, 7))
    local guides = scalp
      :guides { count = 1200, points = 28, length = cm(36), seed = o.seed }
      :comb(head.parted(o.parting))
    if o.fringe then
      guides =
        guides:comb { name = "fringe", direction = { 0, -0.5, 1 }, angle = 18, mask = fringe }
    end
    guides = guides
      :drape {
        volume = field.noise { size = cm(2), min = mm(7), max = mm(14) }
          * field.along { { 0, 0.15 }, { 0.3, 0.95 }, { 0.5, 1.7 } }
          * (1 - 0.3 * fringe),
        face = (1 - fringe) * head.loose,
        front = false,
      }
      :cut { name = "hem", where = hem * (1 - fringe) + bangs * fringe }
      :roll { angle = field.noise { size = cm(2), min = 25, max = 75 } - 25 * fringe, length = cm(6) }
    local hair = guides
      :grow { count = o.count, points = 32, split = cm(4), seed = o.seed }
      :clump {
        name = "tufts",
        size = mm(4),
        amount = field.along { 0.1, 0.7, 0.8 } * field.random(0.4, 1),
      }
      :scraggle {
        name = "tuft_wander",
        amount = mm(field.along { 2.2, 2.8 }),
        size = cm(4),
        per = "clump",
      }
      :clump {
        name = "locks",
        size = mm(15),
        amount = field.along { 0, 0.35, 0.55 } * field.random(0.3, 1.2, PER_LOCK),
      }
      :scraggle {
        name = "lock_wander",
        amount = mm(field.along { 3, 6 }),
        lift = mm(4) * field.random(0, 1, PER_LOCK) ^ 3,
        size = cm(7),
        per = "clump",
      }
      :length { name = "ends", scale = head.ends(0.13) * field.random(0.93, 1, PER_LOCK) }
      :scraggle {
        name = "frizz",
        amount = mm(0.35 + 4.5 * field.random() ^ 9),
        size = cm(3),
        per = "strand",
      }
      :flyaways { fraction = 0.008, amount = mm(6), lift = mm(9) }
      :width { root = mm(0.08), tip = mm(0.04), taper = 0.2, scale = head.cover(o.parting) }
      :polish {}
      :baby_hairs { length = cm(2.2) }
    return guides, hair
  end,
}
