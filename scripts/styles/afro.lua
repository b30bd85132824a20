local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_LOCK = { per = "clump" }

return tousle.style {
  name = "afro",
  doc = "Tight coils, picked out into a round shape.",
  named = true,
  melanin = 0.92,
  options = {
    op.length("length", { default = 0.062, min = 0.005, doc = "How far it stands out on top." }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local edge = 0.55 + 0.45 * field.attribute "scalp"
    local guides = scalp:guides {
      count = 700,
      points = 8,
      length = head.height:ramp { { -0.9, 0.45 }, { 0.3, 1 }, ease = true }
        * edge
        * (1 - 0.3 * head.forward:max(0) ^ 2)
        * o.length,
      seed = o.seed,
    }
    for _, tool in ipairs { "parting", "flow" } do
      local lines = scalp:drawn(tool)
      if lines then -- the coils lean over beside them
        local angle = field.distance(lines):ramp { { 0, 55 }, { cm(5), 90 }, ease = true }
        guides = guides:comb { name = tool, angle = angle, mask = angle:below(90), drawn = true }
      end
    end
    local hair = guides
      :grow { count = o.count, points = 40, split = false, seed = o.seed }
      :clump {
        name = "tufts",
        size = mm(4.2),
        amount = field.along { 0, 0.9 } * (1 - field.random() ^ 3),
      }
      :length {
        name = "ends",
        scale = field.random(0.82, 1.05, PER_LOCK)
          * field.noise { size = cm(2), octaves = 2, min = 0.82, max = 1.14 }
          * (1 - 0.3 * field.random() ^ 3)
          * field.attribute("scalp"):ramp { { 0.2, 0.3 }, { 0.95, 1 } },
      }
      :scraggle {
        name = "tuft_wander",
        amount = mm(field.along { 1, 7 }),
        size = cm(1.4),
        per = "clump",
      }
      :curl {
        name = "coil",
        radius = mm(field.random(1.8, 3.4, PER_LOCK)),
        pitch = field.random(0.18, 0.23, PER_LOCK) * o.length,
        reversal = 2.5,
        seed = o.seed,
      }
      -- Near the scalp, hairs have not yet fallen into step with their coil.
      :scraggle {
        name = "frizz",
        amount = mm(field.along { 2, 0.4, 0.4 } + 3.5 * field.random() ^ 4),
        size = mm(3),
        per = "strand",
      }
      :width { root = mm(0.08), tip = mm(0.05), taper = 0.2, scale = edge }
      :baby_hairs { length = cm(1), curl = 200, fraction = 0.25 }
    -- The guides are straight, so they are told of the coils that they stand for.
    guides = guides
      :paint { name = "curl_radius", attribute = "curl_radius", value = mm(2.5), meaning = "length" }
      :paint {
        name = "curl_pitch",
        attribute = "curl_pitch",
        value = 0.2 * o.length,
        meaning = "length",
      }
    return guides, hair
  end,
}
