local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_LOCK = { per = "clump" }

return tousle.style {
  name = "pigtails",
  doc = "Hair parted down the middle, and tied in two bunches.",
  named = true,
  melanin = 0.55,
  options = {
    op.length("length", { default = 0.22, min = 0.02, doc = "The length of the tails." }),
    op.number("height", {
      default = 0.4,
      min = -1,
      max = 5,
      doc = "The height of the ties: 0 is level with the middle of the head.",
    }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local parting = scalp:drawn "parting"
      or scalp:curves { { "forehead", "top", "crown", "back", "nape" } }
    local side = head.halves(parting)
    local regions = head.sectioned(side)
    local guides = scalp:guides { count = 1000, points = 36, regions = regions, seed = o.seed }
    for region, x in ipairs { 1, -1 } do
      guides = guides:gather {
        toward = { x, o.height, -0.6 },
        radius = mm(10),
        tail = o.length,
        spread = mm(field.along { { 0.7, 17 }, { 1, 9 } }),
        hold = cm(4.5),
        volume = field.noise { size = cm(1.5), min = mm(2), max = mm(11) },
        mask = 1 - (side - region) ^ 2,
      }
    end
    local past = field.arc() - field.attribute "tie"
    local free = (past * past):ramp { { cm(1) ^ 2, 0 }, { cm(4) ^ 2, 1 } }
    local tail = past:ramp { { cm(1), 0 }, { cm(12), 1 }, ease = true }
    local hair = guides
      :grow { count = o.count, points = 40, split = false, regions = regions, seed = o.seed }
      :clump {
        name = "tufts",
        size = mm(6),
        amount = field.along { { 0.03, 0 }, { 0.2, 0.4 } } + 0.4 * tail,
      }
      :scraggle {
        name = "tuft_wander",
        amount = mm(2.4 * free + 4 * tail),
        size = cm(5),
        per = "clump",
      }
      :clump { name = "locks", size = mm(25), amount = 0.45 * tail }
      :curl {
        name = "wave",
        radius = mm(8) * tail,
        pitch = cm(14),
        phase = field.random(0, 200, PER_LOCK),
      }
      :cut {
        name = "ends",
        where = past - o.length * (1 - 0.5 * field.random() ^ 2) * field.random(0.75, 1, PER_LOCK),
      }
      :scraggle {
        name = "frizz",
        amount = mm(0.3 + 5 * field.random() ^ 12) * (free + tail),
        size = cm(3),
        per = "strand",
      }
      :wisps { length = cm(10) }
      :width {
        root = mm(0.085),
        tip = mm(0.03),
        taper = 0.2,
        scale = 0.6 + 0.4 * field.attribute "scalp",
      }
      :baby_hairs { length = cm(2.6) }
    return guides, hair, guides:tie { radius = mm(10) }
  end,
}
