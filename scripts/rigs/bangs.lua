-- bangs(hair, options): pose a fringe that the groom has no controls for.

local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return op.define({
  name = "bangs",
  doc = "Group a fringe for one edit, sweep it as a whole, and then draw it into locks.",
  input = "hair",
  hidden = true,
  options = {
    op.number(
      "mask",
      { required = true, min = 0, max = 1, field = "strand", doc = "Chooses the fringe." }
    ),
    op.length(
      "length",
      { default = 0.15, min = 0, doc = "Strands longer than this are not part of the fringe." }
    ),
    op.vector("tip", {
      default = { 0.04, 0.03, 0.015 },
      unit = "m",
      animated = true,
      doc = "How far the tip of the fringe moves.",
    }),
    op.integer(
      "locks",
      { default = 9, min = 1, max = 256, doc = "The number of locks that the fringe parts into." }
    ),
    op.number(
      "taper",
      { default = 0.4, min = 0, field = true, doc = "Scales each lock's width at its tip." }
    ),
  },
  expand = function(hair, o)
    -- Groups under no parent are passed by, so only the fringe is sculpted.
    local posed = hair
      :hierarchy({ levels = 1, count = 1 })
      :ungroup({})
      :group({ mask = o.mask, id = 1 })
      :ungroup({ mask = field.arc():above(o.length) })
      :subdivide({ count = o.locks })
      :sculpt({ level = 1, tip = o.tip })
      :sculpt { level = 2, scale = 1 - field.along() + field.along() * o.taper }
    -- The blend takes the shape alone, which leaves the hair with the hierarchy that it came with.
    return hair:blend { posed, weight = 1 }
  end,
}).call
