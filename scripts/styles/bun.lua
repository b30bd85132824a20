local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "bun",
  doc = "Hair drawn up and coiled.",
  named = true,
  melanin = 0.75,
  options = {
    op.length("radius", { default = 0.042, min = 0.01, doc = "The radius of the bun." }),
    op.number("height", {
      default = 1,
      min = -1,
      max = 5,
      doc = "The height of the bun: 0 is level with the middle of the head.",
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
        volume = field.noise { size = cm(1.5), min = mm(2), max = mm(13) },
      }
      :bun { radius = o.radius, turns = 2.2 }
    local hair = guides
      :grow { count = o.count, points = 56, split = false, seed = o.seed }
      :clump { name = "tufts", size = mm(6), amount = field.along { { 0.02, 0 }, { 0.15, 0.45 } } }
      :scraggle {
        name = "tuft_wander",
        amount = mm(field.along { 2.4, 4 }),
        size = cm(5),
        per = "clump",
      }
      :scraggle {
        name = "frizz",
        amount = mm(0.3 + 8 * field.random() ^ 40),
        size = cm(2.5),
        per = "strand",
      }
      :wisps { length = cm(12) }
      :width { root = mm(0.08), tip = mm(0.03), taper = 0.1 }
      :polish {}
      :baby_hairs { length = cm(2.6) }
    return guides, hair
  end,
}
