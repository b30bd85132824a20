local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_LOCK = { per = "clump" }

return tousle.style {
  name = "ponytail",
  doc = "Hair drawn back into one tie.",
  named = true,
  melanin = 0.35,
  options = {
    op.length("length", { default = 0.26, min = 0.02, doc = "The length of the tail." }),
    op.number("height", {
      default = 0.55,
      min = -1,
      max = 5,
      doc = "The height of the tie: 0 is level with the middle of the head.",
    }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local guides = scalp:guides { count = 1000, points = 40, seed = o.seed }:gather {
      toward = { 0, o.height, -1 },
      radius = mm(13),
      tail = o.length,
      spread = mm(field.along { { 0.7, 20 }, { 1, 10 } }),
      hold = cm(7),
      volume = field.noise { size = cm(1.5), min = mm(2), max = mm(12) },
    }
    local past = field.arc() - field.attribute "tie"
    local free = (past * past):ramp { { cm(1) ^ 2, 0 }, { cm(5) ^ 2, 1 } }
    local tail = past:ramp { { cm(1), 0 }, { cm(14), 1 }, ease = true }
    local hair = guides
      :grow { count = o.count, points = 48, split = false, seed = o.seed }
      :clump {
        name = "tufts",
        size = mm(6),
        amount = field.along { { 0.02, 0 }, { 0.15, 0.45 } } + 0.35 * tail,
      }
      :scraggle {
        name = "tuft_wander",
        amount = mm(2.6 * free + 4 * tail),
        size = cm(5),
        per = "clump",
      }
      :clump { name = "locks", size = mm(25), amount = 0.45 * tail }
      :curl {
        name = "wave",
        radius = mm(8) * tail,
        pitch = cm(16),
        phase = field.random(0, 200, PER_LOCK),
      }
      :cut {
        name = "ends",
        where = past - o.length * (1 - 0.5 * field.random() ^ 2) * field.random(0.75, 1, PER_LOCK),
      }
      :scraggle {
        name = "frizz",
        amount = mm(0.3 + 4 * field.random() ^ 10) * (free + tail),
        size = cm(3),
        per = "strand",
      }
      :flyaways { fraction = 0.006, amount = mm(8) * free, lift = mm(8) * free }
      :wisps { length = cm(11) }
      :width { root = mm(0.08), tip = mm(0.03), taper = 0.2 }
      :polish {}
      :baby_hairs { length = cm(2.6) }
    return guides, hair, guides:tie { radius = mm(13) }
  end,
}
