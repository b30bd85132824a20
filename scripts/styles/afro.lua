local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "afro",
  doc = "Tight coils, picked out into a round shape.",
  melanin = 0.92,
  options = {
    op.length("length", { default = 0.062, min = 0.005, doc = "How far it stands out on top." }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local height = field.plane { point = head.center } / head.radius
    local edge = 0.55 + 0.45 * field.attribute "scalp"
    local guides = scalp:guides {
      count = 700,
      points = 8,
      length = height:ramp { { -0.9, 0.45 }, { 0.3, 1 }, ease = true } * edge * o.length,
      seed = o.seed,
    }
    local hair = guides
      :grow { count = o.count, points = 64, split = false, seed = o.seed }
      :clump { size = mm(3.6), amount = field.along { 0.2, 0.8 } * (1 - field.random() ^ 3) }
      :length {
        scale = field.random(0.85, 1.05, { per = "clump" })
          * field.noise { size = cm(1.5), min = 0.9, max = 1.08 }
          * (1 - 0.3 * field.random() ^ 3),
      }
      :scraggle { amount = mm(field.along { 1, 6 }), size = cm(1.4), per = "clump" }
      :curl {
        radius = mm(field.random(1.8, 3.2, { per = "clump" })),
        pitch = field.random(0.18, 0.23, { per = "clump" }) * o.length,
        reversal = 2.5,
        seed = o.seed,
      }
      :scraggle { amount = mm(0.5 + 3.5 * field.random() ^ 3), size = mm(3), per = "strand" }
      :width { root = mm(0.08), tip = mm(0.05), taper = 0.2, scale = edge }
    -- The guides are straight, so they are told of the coils that they stand for.
    guides = guides
      :paint({ attribute = "curl_radius", value = mm(2.5), meaning = "length" })
      :paint { attribute = "curl_pitch", value = 0.2 * o.length, meaning = "length" }
    return guides, hair
  end,
}
