local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_LOCK = { per = "clump" }

return tousle.style {
  name = "layered",
  doc = "Long layers that flick out, with curtain bangs.",
  named = true,
  melanin = 0.6,
  options = {
    op.length(
      "length",
      { default = 0.3, min = 0.08, doc = "The length of the hair on top of the head." }
    ),
    op.angle("elevation", { default = 68, min = 0, max = 180, doc = "As for `cut_layers`." }),
    op.choice(
      "fringe",
      { "curtain", "blunt", "arched", "wispy", "side" },
      { default = "curtain", optional = true, doc = "Its shape, or false for none." }
    ),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local parting = o.fringe == "side" and 22 or 0
    -- Layers are shortest beside the face.
    local framing = head.forward:ramp { { -0.1, 1 }, { 0.7, 0.68 } }
    local guides = scalp
      :guides { count = 1200, points = 30, length = 1.4 * o.length, seed = o.seed }
      :cut_layers { length = o.length * framing, elevation = o.elevation, texture = 0.12 }
      :comb(head.parted(parting, { sweep = 15 - 45 * head.forward:max(0) }))
      :drape {
        volume = field.along { { 0, 0.15 }, { 0.55, 1.2 }, { 1, 2.1 } }
          * field.noise { size = cm(2), min = mm(7), max = mm(17) },
        face = o.fringe and 0.4 or head.loose,
        front = 0.5,
      }
      :roll { angle = field.noise { size = cm(3), min = -35, max = 70 }, length = cm(7) }
    if o.fringe then
      guides =
        guides:fringe { shape = o.fringe, length = mm(6), volume = mm(field.along { 6, 12, 3 }) }
    end
    local long = field.length():ramp { { cm(6), 0.3 }, { cm(20), 1 } }
    local hair = guides
      :grow { count = o.count, points = 36, split = cm(5), seed = o.seed }
      :clump {
        name = "tufts",
        size = mm(4),
        amount = field.along { 0.1, 0.75, 0.9 } * field.random(0.4, 1),
      }
      :scraggle {
        name = "tuft_wander",
        amount = mm(field.along { 2.5, 4 }),
        size = cm(4),
        per = "clump",
      }
      :clump {
        name = "locks",
        size = mm(20) * long,
        amount = field.along { 0, 0.45, 0.7 } * field.random(0.3, 1.2, PER_LOCK),
      }
      :scraggle {
        name = "lock_wander",
        amount = mm(field.along { 4, 9, 16 }) * long,
        lift = mm(6) * long * field.random(0, 1, PER_LOCK) ^ 3,
        size = cm(8),
        per = "clump",
      }
      :length { name = "ends", scale = head.ends(0.28) * field.random(0.88, 1.03, PER_LOCK) }
      :scraggle {
        name = "frizz",
        amount = mm(0.4 + 6 * field.random() ^ 8),
        size = cm(3),
        per = "strand",
      }
      :flyaways { amount = mm(8) * long, lift = mm(11) * long }
      :width { root = mm(0.08), tip = mm(0.03), taper = 0.25, scale = head.cover(parting) }
      :baby_hairs { length = cm(2.4) }
    return guides, hair
  end,
}
