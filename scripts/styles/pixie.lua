local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "pixie",
  doc = "A short, tousled crop with a side-swept fringe.",
  melanin = 0.55,
  options = { op.length("length", { default = 0.085, min = 0.01, doc = "Of the hair on top." }) },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local height = field.plane { point = head.center } / head.radius
    local forward = field.plane { point = head.center, normal = { 0, 0, 1 } } / head.radius
    local top = height:ramp { { -0.5, 0 }, { 0.75, 1 }, ease = true }
    local guides = scalp
      :guides {
        count = 900,
        points = 14,
        length = (0.3 + 0.7 * top) * o.length * field.random(0.85, 1.15),
        seed = o.seed,
      }
      :comb {
        parting = 30,
        angle = 24,
        sweep = -32 * top + 12 * (1 - top),
        turn = field.noise { size = cm(3), min = -28, max = 28 },
      }
      :drape {
        volume = field.noise { size = cm(1.8), min = mm(4), max = mm(22) }
          * forward:ramp { { 0.4, 1 }, { 0.9, 0.55 } },
        hold = cm(5 + 9 * top),
        face = 0,
        front = false,
      }
      :roll { angle = field.noise { size = cm(2), min = -45, max = 30 }, length = cm(3) }
    local hair = guides
      :grow { count = o.count, points = 16, seed = o.seed }
      :clump { size = mm(4), amount = field.along { 0.2, 0.85 } * field.random(0.5, 1) }
      :scraggle { amount = mm(field.along { 0.5, 2 }), size = cm(3), per = "clump" }
      :clump {
        size = mm(14),
        amount = field.along { 0, 0.65 } * field.random(0.5, 1.2, { per = "clump" }),
      }
      :scraggle { amount = mm(field.along { 0, 6 }) * (0.3 + 0.7 * top), size = cm(5), per = "clump" }
      :length { scale = 1.15 - 0.55 * field.random() ^ 0.7 }
      :scraggle { amount = mm(0.2 + 4 * field.random() ^ 5), size = cm(2), per = "strand" }
      :flyaways { fraction = 0.01, amount = mm(4), lift = mm(7) }
      :width { root = mm(0.085), tip = mm(0.03), taper = 0.4 }
      :polish { length = cm(1.5) }
    return guides, hair
  end,
}
