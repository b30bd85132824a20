local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "bun",
  doc = "Hair drawn up and coiled.",
  melanin = 0.75,
  options = {
    op.length("radius", { default = 0.042, min = 0.01, doc = "Of the bun." }),
    op.number("height", {
      default = 1,
      min = -1,
      max = 5,
      doc = "Of the bun: 0 is level with the middle of the head.",
    }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local guides = scalp
      :guides { count = 1200, points = 64, seed = o.seed }
      :gather {
        toward = { 0, o.height, -1 },
        radius = mm(13),
        tail = o.radius * 9,
        volume = field.noise { size = cm(1.5), min = mm(3), max = mm(9) },
      }
      :bun { radius = o.radius, turns = 2.2 }
    local hair = guides
      :grow { count = o.count, points = 64, split = false, seed = o.seed }
      :clump { size = mm(5), amount = field.along { { 0.02, 0 }, { 0.15, 0.4 } } }
      :scraggle { amount = mm(field.along { 0.8, 2 }), size = cm(4), per = "clump" }
      :scraggle { amount = mm(0.2 + 6 * field.random() ^ 60), size = cm(2.5), per = "strand" }
      :width { root = mm(0.08), tip = mm(0.03), taper = 0.1 }
      :polish {}
    return guides, hair
  end,
}
