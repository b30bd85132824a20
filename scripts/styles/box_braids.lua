local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local PER_BOX = { per = "region" }

return tousle.style {
  name = "box_braids",
  doc = "Many thin plaits from square sections, with beads.",
  named = true,
  melanin = 0.88,
  count = 60000,
  options = {
    op.length(
      "length",
      { default = 0.3, min = 0.05, doc = "The length of the braids from the top of the head." }
    ),
    op.length("radius", { default = 0.0052, min = 0.002, doc = "The radius of one braid." }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local below_top = head.center[2] + head.radius - field.plane()
    -- Partings from front to back, and from ear to ear, cut the scalp into boxes.
    local step, rows, columns = 165 * o.radius / cm(6), {}, {}
    for side = -math.floor(66 / step) * step, 67, step do
      rows[#rows + 1] = {}
      for up = 0, 240, 40 do
        table.insert(rows[#rows], { side = side, up = up })
      end
    end
    for up = 30, 230, step do
      columns[#columns + 1] = {
        { side = -80, up = up },
        { side = -40, up = up },
        { up = up },
        { side = 40, up = up },
        { side = 80, up = up },
      }
    end
    local boxes = field.section(
      scalp:curves { name = "rows", through = rows, points = 16 },
      scalp:curves { name = "columns", through = columns, points = 12 }
    )
    boxes = head.sectioned(boxes)
    local guides = scalp
      :guides {
        count = 700,
        regions = boxes,
        points = 28,
        length = (o.length - below_top * 0.6) * field.random(0.9, 1.05, PER_BOX),
        seed = o.seed,
      }
      :comb {
        flow = { head.across:ramp { { -0.01, -1 }, { 0.01, 1 } } * (1 + head.forward), -0.5, -0.6 },
        angle = 50,
      }
      :drape {
        volume = mm(field.random(7, 17, PER_BOX) * field.along { 1, 1.7, 1.9 }),
        hold = cm(4),
        front = 0.45,
      }
      :clump { name = "boxes", by = "region", amount = 0.93 }
      :scraggle { name = "wander", amount = mm(field.along { 2, 7 }), size = cm(8), per = "clump" }
    -- Short new growth softens the partings.
    local growth = field.random(0, 1, { seed = 5 }):below(0.14)
    local hair = guides
      :grow { count = o.count, points = 72, regions = boxes, seed = o.seed }
      :clump { name = "sections", by = "region", amount = 0.9 * (1 - growth) }
      :length { name = "growth", to = mm(field.random(4, 9)), mask = growth }
      :braid {
        by = "region",
        start = mm(9),
        radius = o.radius * field.along { 1.1, 1, 0.75 },
        pitch = math.max(5.5 * o.radius, o.length / 11),
      }
      :scraggle {
        name = "frizz",
        amount = mm(0.3 + 3 * field.random() ^ 60),
        size = mm(6),
        per = "strand",
      }
      :width { root = mm(0.09) }
      :baby_hairs { length = cm(1.3), curl = 170, fraction = 0.5 }
    guides = guides:paint {
      name = "thickness",
      attribute = "thickness",
      value = o.radius,
      meaning = "length",
    }
    local bead = tousle
      .lathe({
        profile = { { 0, 1 }, { 0.8, 1 }, { 1.1, 0.4 }, { 1.1, -0.4 }, { 0.8, -1 }, { 0, -1 } },
        sides = 12,
      })
      :tint { color = { 0.3, 0.15, 0.035 } }
    local beads = guides:instances {
      name = "beads",
      model = bead,
      scale = 1.1 * o.radius,
      at = field.length() - cm(3),
      count = 2,
      spacing = 2.2 * o.radius,
      by = "region",
      mask = field.random(0, 1, PER_BOX):below(0.25),
    }
    return guides, hair, beads
  end,
}
