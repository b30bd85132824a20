-- stiffen(sim, goal, options): a stiffer simulation, without simulating again.

local tousle = require "tousle"
local op = tousle.op

return op.define({
  name = "stiffen",
  doc = "Blend a simulation back towards its goal, and keep it out of the body.",
  input = { "hair", "hair" },
  hidden = true,
  options = {
    op.number("amount", {
      default = 0.6,
      min = 0,
      max = 1,
      field = true,
      doc = "The blend: 0 gives the simulation, and 1 the goal.",
    }),
    op.mask,
  },
  expand = function(sim, goal, o)
    return sim:blend({ goal, weight = o.amount, mask = o.mask }):confine {}
  end,
}).call
