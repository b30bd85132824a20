local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "bob",
  doc = "A blunt cut at the jaw, turned under, with or without a fringe.",
  melanin = 0.8,
  options = {
    op.length("length", { default = 0.06, doc = "How far below the ears it ends." }),
    op.parting("left"),
    op.boolean("fringe", { default = false, doc = "Cuts the front hair at the brows." }),
  },
  build = function(scalp, o, head)
    local cm, mm, center, radius = head.cm, head.mm, head.center, head.radius
    local forward = field.plane { point = center, normal = { 0, 0, 1 } } / radius
    local across = field.plane { point = center, normal = { 1, 0, 0 } } / radius
    local fringe = o.fringe and (forward - 1.1 * across * across):above(0.3) or 0
    local jaw = center[2] + head.ear_bottom * radius - o.length
    local brow = center[2] + (head.bridge + 0.14) * radius
    local hem =
      -field.plane { point = { center[1], jaw, center[3] }, normal = { 0, 1, 0.13 }, per = "point" }
    local bangs = brow - field.plane { per = "point" }
    local guides = scalp
      :guides { count = 1200, points = 28, length = cm(36), seed = o.seed }
      :comb { parting = o.parting, angle = 28, sweep = 8 + 170 * head.crown }
    if o.fringe then
      guides = guides:comb { direction = { 0, -0.5, 1 }, angle = 15, mask = fringe }
    end
    guides = guides
      :drape {
        volume = field.noise { size = cm(2), min = mm(8), max = mm(12) }
          * field.along { 1, 1.7, 1.7 }
          * (1 - 0.45 * fringe),
        face = 1 - fringe,
        front = false,
      }
      :cut { where = hem * (1 - fringe) + bangs * fringe }
      :roll { angle = 55 - 30 * fringe, length = cm(6) }
    local hair = guides
      :grow { count = o.count, points = 32, split = cm(4), seed = o.seed }
      :clump { size = mm(4), amount = field.along { 0.25, 0.8 } * field.random(0.55, 1) }
      :scraggle { amount = mm(field.along { 0.8, 1.8 }), size = cm(4), per = "clump" }
      :clump {
        size = mm(15),
        amount = field.along { 0.1, 0.4 } * field.random(0.4, 1.2, { per = "clump" }),
      }
      :scraggle { amount = mm(field.along { 1, 2.5 }), size = cm(6), per = "clump" }
      :length { scale = (1 - 0.13 * field.random() ^ 3) * field.random(0.97, 1, { per = "clump" }) }
      :scraggle { amount = mm(0.25 + 3 * field.random() ^ 10), size = cm(2.5), per = "strand" }
      :flyaways { fraction = 0.008, amount = mm(6), lift = mm(9) }
      :width { root = mm(0.08), tip = mm(0.04), taper = 0.2, scale = field.random(0.75, 1.25) }
      :polish {}
    return guides, hair
  end,
}
