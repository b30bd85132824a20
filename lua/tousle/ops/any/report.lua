-- `report`: what an operator has found out while it worked. An operator offers one by having a
-- `report` function of its node and a time.

local errors = require "tousle.errors"
local readings = require "tousle.graph.readings"
local run = require "tousle.motion.run"

readings.define(
  "hair",
  "report()",
  "What `simulate`, `overlay`, `collapse` or `repair` found, as in `sim:at(2):report()`.",
  function(_, place, value)
    local node, seconds = run.source(value)
    if not node.op.report then
      errors.raise(
        place,
        "works on the result of simulate, overlay, collapse or repair, not of %s",
        node.label
      )
    end
    return node.op.report(node, seconds)
  end
)

return {}
