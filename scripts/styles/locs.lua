local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "locs",
  doc = "Matted ropes of hair.",
  melanin = 0.86,
  options = {
    op.length(
      "length",
      { default = 0.32, min = 0.05, doc = "Of the locs from the top of the head." }
    ),
    op.length("radius", { default = 0.0048, min = 0.001, doc = "Of one loc." }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local below_top = head.center[2] + head.radius - field.plane()
    local guides = scalp
      :guides {
        per_cm2 = 0.075 / (100 * o.radius) ^ 2,
        points = 28,
        length = (o.length - below_top * 0.5) * field.random(0.85, 1.1),
        seed = o.seed,
      }
      :comb { parting = "center", angle = 48, sweep = 35, roughness = 0 }
      :drape {
        volume = mm(field.random(8, 18) * field.along { 1, 2, 2 }),
        hold = cm(4),
        front = 0.42,
      }
      :scraggle { amount = mm(field.along { 2, 9 }), size = cm(5), per = "strand" }
    local lumps = field.noise { size = cm(1.2), min = 0.75, max = 1.15, per = "point" }
    local hair = guides
      :grow { count = o.count, points = 64, split = mm(0.01), seed = o.seed }
      :clump { by = "guide", amount = 1 }
      :curl {
        radius = lumps * field.random() ^ 0.3 * field.along { { 0.93, 1 }, { 1, 0.55 } } * o.radius,
        pitch = field.random(0.17, 0.24) * o.length * (1 - 2 * field.random():below(0.35)),
        phase = field.random(0, 360),
      }
      :scraggle { amount = mm(0.9 + 4 * field.random() ^ 30), size = mm(4), per = "strand" }
      :width { root = mm(0.075) }
    return guides:paint { attribute = "thickness", value = o.radius, meaning = "length" }, hair
  end,
}
