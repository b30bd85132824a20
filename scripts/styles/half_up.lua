local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_LOCK = { per = "clump" }

return tousle.style {
  name = "half_up",
  doc = "The top tied back, and the rest left to fall in waves.",
  named = true,
  melanin = 0.48,
  options = {
    op.length("length", {
      default = 0.3,
      min = 0.1,
      doc = "The length of the loose hair, and about that of the tail.",
    }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    -- The section runs from temple to temple above the tie, so that the tied hair covers its edge.
    local line = scalp:drawn "section"
      or scalp:curves {
        {
          { around = 45, up = -5 },
          { around = 85, up = 20 },
          { around = 135, up = 36 },
          { "crown", up = -8 },
          { around = 225, up = 36 },
          { around = 275, up = 20 },
          { around = 315, up = -5 },
        },
      }
    local regions = head.halves(line)
    local tied = regions - 1
    local guides = scalp
      :guides {
        count = 1100,
        points = 40,
        length = o.length * (1 + 0.25 * head.height),
        regions = regions,
        seed = o.seed,
      }
      :comb { direction = { 0, -1, -0.3 }, angle = head.exit }
      :drape {
        volume = field.along { 1, 2, 3 } * field.noise { size = cm(2), min = mm(6), max = mm(14) },
        front = 0.6,
      }
      :gather {
        toward = { 0, 0.12, -1 },
        radius = mm(10),
        tail = o.length * 0.75,
        spread = mm(12),
        hold = cm(1.2),
        volume = field.noise { size = cm(1.5), min = mm(6), max = mm(20) },
        mask = tied,
      }
    local past = field.arc() - field.attribute("tie"):max(0)
    local free = (past * past):ramp { { cm(1) ^ 2, 0 }, { cm(5) ^ 2, 1 } }
    local tail = past:ramp { { cm(1), 0 }, { cm(14), 1 }, ease = true }
    local hair = guides
      :grow { count = o.count, points = 44, regions = regions, seed = o.seed }
      :clump {
        name = "tufts",
        size = mm(5),
        amount = field.along { { 0.02, 0 }, { 0.15, 0.4 } } + 0.4 * tail,
      }
      :scraggle {
        name = "tuft_wander",
        amount = mm(2.5 * free + 3 * tail),
        size = cm(5),
        per = "clump",
      }
      :clump { name = "locks", size = mm(22), amount = 0.55 * tail }
      :curl {
        name = "wave",
        radius = mm(field.random(7, 13, PER_LOCK)) * tail,
        pitch = cm(12),
        phase = field.random(0, 200, PER_LOCK),
        flatten = 0.3,
      }
      :cut {
        name = "ends",
        where = past - o.length * (1 - 0.4 * field.random() ^ 2) * field.random(0.75, 1, PER_LOCK),
      }
      :scraggle {
        name = "frizz",
        amount = mm(0.3 + 5 * field.random() ^ 10) * (free + tail),
        size = cm(3),
        per = "strand",
      }
      :wisps { length = cm(14) }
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
