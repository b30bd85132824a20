local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "long",
  doc = "Long, layered hair with a parting.",
  options = {
    op.length(
      "length",
      { default = 0.36, min = 0.05, doc = "Of the hair from the top of the head." }
    ),
    op.parting("left"),
    op.length("wave", { default = 0.0035, min = 0, doc = "How far the lengths swing." }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local below_top = head.center[2] + head.radius - field.plane()
    local guides = scalp
      :guides { count = 1000, points = 32, length = o.length * 1.1 - below_top * 0.55, seed = o.seed }
      :comb { parting = o.parting, angle = 28, sweep = 14 + 170 * head.crown }
      :drape {
        volume = field.along { 1, 1.15, 1.9 }
          * field.noise { size = cm(2), min = mm(7), max = mm(13) },
        front = 0.5,
      }
    local swing = field.along { { 0.15, 0 }, { 0.6, 1 }, ease = true }
    local hair = guides
      :grow { count = o.count, points = 40, seed = o.seed }
      :clump { size = mm(4), amount = field.along { 0.25, 0.9 } * field.random(0.55, 1) }
      :scraggle { amount = mm(field.along { 1, 3 }), size = cm(4), per = "clump" }
      :clump {
        size = mm(17),
        amount = field.along { 0.1, 0.6 } * field.random(0.4, 1.2, { per = "clump" }),
      }
      :curl {
        radius = swing * field.random(0.6, 1.3, { per = "clump" }) * o.wave,
        pitch = cm(field.random(10, 14, { per = "clump" })),
        phase = field.noise { size = cm(6), max = 300 } + field.random(0, 90, { per = "clump" }),
        flatten = 0.35,
      }
      :scraggle { amount = mm(field.along { 1.2, 4, 9 }), size = cm(6), per = "clump" }
      :length { scale = (1 - 0.3 * field.random() ^ 3) * field.random(0.9, 1, { per = "clump" }) }
      :scraggle { amount = mm(0.3 + 4 * field.random() ^ 8), size = cm(2.5), per = "strand" }
      :flyaways { amount = mm(9), lift = mm(12) }
      :width { root = mm(0.08), tip = mm(0.03), taper = 0.25, scale = field.random(0.75, 1.25) }
      :polish {}
    return guides, hair
  end,
}
