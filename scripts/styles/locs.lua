local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_LOCK = { per = "clump" }

return tousle.style {
  name = "locs",
  doc = "Matted ropes of hair.",
  named = true,
  melanin = 0.86,
  options = {
    op.length(
      "length",
      { default = 0.32, min = 0.05, doc = "The length of the locs from the top of the head." }
    ),
    op.length("radius", { default = 0.0048, min = 0.001, doc = "The radius of one loc." }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local below_top = head.center[2] + head.radius - field.plane()
    local guides = scalp
      :guides {
        per_cm2 = 0.075 / (100 * o.radius) ^ 2,
        points = 28,
        length = (o.length - below_top * 0.5) * field.random(0.75, 1.1),
        seed = o.seed,
      }
      -- With no parting, locs fall back from the forehead and lie over each other's roots.
      :comb {
        direction = { 0, -0.3, -1 },
        flow = { 1.6 * head.across + field.random(-0.5, 0.5), -0.4, -0.7 },
        angle = field.random(32, 55),
      }
      :drape {
        volume = mm(field.random(6, 22) * field.along { 1, 1.8, 2 }),
        hold = cm(5),
        front = 0.42,
      }
      :scraggle { name = "wander", amount = mm(field.along { 4, 11 }), size = cm(5), per = "strand" }
    local lumps = field.noise { size = cm(1.2), min = 0.7, max = 1.2, per = "point" }
    local girth = field.random(0.8, 1.2, PER_LOCK) * field.along { { 0.93, 1 }, { 1, 0.55 } }
    -- New growth has not locked yet, and covers the skin between the locs.
    local growth = field.random(0, 1, { seed = 5 }):below(0.22)
    local hair = guides
      :grow { count = o.count, points = 56, split = mm(0.01), seed = o.seed }
      :clump { name = "locks", by = "guide", amount = 1 - growth }
      :length { name = "growth", to = mm(field.random(8, 20)), mask = growth }
      :curl {
        name = "twist",
        radius = lumps * girth * field.random() ^ 0.3 * o.radius * (1 - 0.6 * growth),
        pitch = field.random(0.13, 0.2) * field.length() * (1 - 2 * field.random():below(0.4)),
        phase = field.random(0, 360),
      }
      :scraggle {
        name = "frizz",
        amount = mm(1.1 + 5 * field.random() ^ 25 + 1.5 * growth),
        size = mm(4),
        per = "strand",
      }
      :width { root = mm(0.075) }
      :baby_hairs { length = cm(1.2), curl = 200 }
    return guides:paint {
      name = "thickness",
      attribute = "thickness",
      value = o.radius,
      meaning = "length",
    },
      hair
  end,
}
