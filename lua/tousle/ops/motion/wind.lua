local core = require "tousle.native"
local op = require "tousle.graph.op"
local util = require "tousle.util"
local winds = require "tousle.motion.winds"

local options = {
  op.number(
    "amount",
    { default = 1, min = 0, max = 100, field = true, doc = "How readily the hair leans." }
  ),
  op.length(
    "hold",
    { default = 0.12, min = 0, field = true, doc = "Length from the root that resists the wind." }
  ),
  op.mask,
  util.unpack(winds.OPTIONS),
}

return op.define {
  name = "wind",
  doc = "Sway hair in a wind without simulating it, keeping its lengths. Use it after `follow`.",
  input = "hair",
  options = options,
  poses = true,
  prepare = function(node)
    node.animated = true
  end,
  extra_key = function(_, seconds)
    return ("%.17g"):format(seconds)
  end,
  evaluate = function(hair, sampled, _, seconds)
    sampled.winds, sampled.seconds = winds.numbers { sampled }, seconds
    return core.wind_deform(hair, sampled)
  end,
}
