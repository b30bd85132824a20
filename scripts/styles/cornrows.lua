local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "cornrows",
  doc = "Plaits that lie on the scalp, from the hairline to the nape.",
  named = true,
  melanin = 0.9,
  options = {
    op.integer("rows", { default = 9, min = 2, max = 24, doc = "Number of plaits." }),
    op.length("length", { default = 0.06, min = 0, doc = "How far they hang below the nape." }),
  },
  build = function(scalp, o, head)
    local cm, mm, rows = head.cm, head.mm, {}
    -- Each row fans out from the hairline, passes over the head, and closes in again at the nape.
    for row = 1, o.rows do
      local side = (2 * row - 1) / o.rows - 1
      local out = math.abs(side)
      rows[row] = {
        { side = 60 * side, up = 36 - 30 * out ^ 2 },
        { side = 76 * side, up = 75 },
        { side = 77 * side, up = 125 },
        { side = 64 * side, up = 180 },
        { side = 40 * side, up = 226 },
      }
    end
    local plait = {
      along = scalp:drawn "flow" or scalp:curves { through = rows },
      radius = cm(7.8) / o.rows,
      tail = o.length,
      length = cm(field.random(7, 15)),
    }
    local guides = scalp:guides { count = 700, points = 40, seed = o.seed }:feed_in(plait)
    local hair = scalp
      :guides { name = "grow", count = o.count, points = 48, seed = o.seed }
      :feed_in(plait)
      :scraggle {
        name = "frizz",
        amount = mm(0.35 + 3.5 * field.random() ^ 50),
        size = mm(5),
        per = "strand",
      }
      :width { root = mm(0.075), scale = 0.6 + 0.4 * field.attribute "scalp" }
      :baby_hairs { length = cm(1.3), curl = 170, fraction = 0.5 }
    return guides, hair
  end,
}
