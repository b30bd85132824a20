-- ponytail(sim, options): the same swing, higher and fuller.

local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return op.define({
  name = "ponytail",
  doc = "Lift a tail and swell it, from its tie outwards.",
  input = "hair",
  hidden = true,
  options = {
    op.vector(
      "lift",
      { default = { 0, 0.08, -0.06 }, unit = "m", animated = true, doc = "How far the tip moves." }
    ),
    op.number(
      "fullness",
      { default = 1.6, min = 0, field = true, doc = "Scales the tail's width." }
    ),
    op.number(
      "from",
      { default = 0.35, min = 0, max = 0.95, doc = "The fraction of the length before the tie." }
    ),
    op.mask,
  },
  expand = function(sim, o)
    -- Strands reach the tie at different distances, and `gather` notes each one's.
    local past = field.arc() - field.attribute("tie", { default = 0 })
    return sim:offset {
      tip = o.lift,
      scale = o.fullness,
      from = o.from,
      keep_length = true,
      abreast = true,
      mask = past:ramp { { -0.02, 0 }, { 0.02, 1 }, ease = true } * o.mask,
    }
  end,
}).call
