local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "ringlets",
  doc = "Springy corkscrew curls to the shoulders.",
  melanin = 0.55,
  options = {
    op.length("length", { default = 0.28, min = 0.05, doc = "Of the curls as they hang." }),
    op.length("radius", { default = 0.011, min = 0.001, doc = "Of a curl." }),
    op.parting("left"),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local below_top = head.center[2] + head.radius - field.plane()
    local guides = scalp
      :guides { count = 700, points = 24, length = o.length * 1.1 - below_top * 0.7, seed = o.seed }
      :comb { parting = o.parting, angle = 30, sweep = 23 + 150 * head.crown }
      :drape {
        volume = mm(field.along { 6, 34, 62 })
          * field.noise { size = cm(1.5), min = 0.35, max = 1.3 },
        front = 0.4,
      }
    local wound = field.arc():ramp { { cm(1.5), 0.1 }, { cm(9), 1 }, ease = true }
    local hair = guides
      :grow { count = o.count, points = 68, seed = o.seed }
      :clump {
        size = mm(19),
        amount = wound
          * field.random(0.85, 0.93, { per = "clump" })
          * (1 - 0.7 * field.random() ^ 12),
      }
      :scraggle { amount = mm(field.along { 3, 12, 24 }), size = cm(7), per = "clump" }
      :length { scale = field.random(0.5, 1.05, { per = "clump" }) * (1 - 0.25 * field.random() ^ 3) }
      :curl {
        radius = wound * field.random(0.8, 1.2, { per = "clump" }) * o.radius,
        pitch = field.random(4, 5, { per = "clump" }) * o.radius * (1 - 2 * field
          .random(0, 1, { per = "clump" })
          :below(0.4)),
        seed = o.seed,
      }
      :scraggle { amount = mm(0.4 + 9 * field.random() ^ 25), size = cm(1.3), per = "strand" }
      :width { root = mm(0.08), tip = mm(0.035), taper = 0.2 }
      :polish {}
    -- The guides are straight, so they are told of the curls that they stand for.
    guides = guides
      :paint({ attribute = "curl_radius", value = wound * o.radius, meaning = "length" })
      :paint({ attribute = "curl_pitch", value = 4.5 * o.radius, meaning = "length" })
      :paint { attribute = "thickness", value = wound * o.radius, meaning = "length" }
    return guides, hair
  end,
}
