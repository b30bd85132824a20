-- rigged_goal(still, options): a goal for the solver, blended from still and rigged hair.

local tousle = require "tousle"
local op = tousle.op

local anything = op.type("table", function(_, value)
  return value
end)

return op.define({
  name = "rigged_goal",
  doc = "Make a goal for the solver that follows a chain of joints, blended in by `weight`.",
  input = "hair",
  hidden = true,
  options = {
    anything("joints", { required = true, doc = "The chain, as for `pose`." }),
    op.number("weight", {
      default = 1,
      min = 0,
      max = 1,
      field = true,
      doc = "The blend: 0 gives the groom, and 1 the rigged hair.",
    }),
    op.mask,
  },
  expand = function(still, o)
    return still:blend { still:pose { joints = o.joints }, weight = o.weight, mask = o.mask }
  end,
}).call
