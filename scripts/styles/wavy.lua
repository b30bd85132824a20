local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "wavy",
  doc = "Long hair in loose waves.",
  melanin = 0.5,
  options = {
    op.length(
      "length",
      { default = 0.34, min = 0.05, doc = "Of the hair from the top of the head." }
    ),
    op.parting("center"),
    op.length("wave", { default = 0.013, min = 0, doc = "How far the lengths swing." }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local below_top = head.center[2] + head.radius - field.plane()
    local guides = scalp
      :guides { count = 1000, points = 32, length = o.length * 1.1 - below_top * 0.5, seed = o.seed }
      :comb { parting = o.parting, angle = 30, sweep = 12 + 170 * head.crown }
      :drape {
        volume = field.along { 1, 1.6, 2.4 }
          * field.noise { size = cm(2), min = mm(8), max = mm(14) },
        front = 0.5,
      }
    -- Waves are set by height, so that locks from different roots swing together.
    local fall = head.center[2] + head.radius - field.plane { per = "point" }
    local swing = fall:ramp { { cm(3), 0 }, { cm(16), 1 }, ease = true }
    local hair = guides
      :grow { count = o.count, points = 40, seed = o.seed }
      :clump { size = mm(5), amount = field.along { 0.25, 0.85 } * field.random(0.55, 1) }
      :scraggle { amount = mm(field.along { 1, 3 }), size = cm(4), per = "clump" }
      :clump {
        size = mm(24),
        amount = field.along { 0.05, 0.5, 0.7 } * field.random(0.6, 1.15, { per = "clump" }),
      }
      :curl {
        radius = swing * field.random(0.8, 1.3, { per = "clump" }) * o.wave,
        pitch = cm(field.random(10.5, 12, { per = "clump" })),
        phase = below_top / cm(11) * 450 + field.random(0, 70, { per = "clump" }),
        flatten = 0.45,
      }
      :scraggle { amount = mm(field.along { 1.2, 4, 9 }), size = cm(7), per = "clump" }
      :length { scale = (1 - 0.3 * field.random() ^ 3) * field.random(0.85, 1, { per = "clump" }) }
      :scraggle { amount = mm(0.3 + 5 * field.random() ^ 7), size = cm(2.5), per = "strand" }
      :flyaways { amount = mm(9), lift = mm(12) }
      :width { root = mm(0.08), tip = mm(0.03), taper = 0.25, scale = field.random(0.75, 1.25) }
      :polish {}
    local thickness = mm(2) + 0.5 * swing * o.wave
    return guides:paint { attribute = "thickness", value = thickness, meaning = "length" }, hair
  end,
}
