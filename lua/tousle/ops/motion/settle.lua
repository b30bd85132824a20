local core = require "tousle.native"
local declared = require "tousle.motion.options"
local op = require "tousle.graph.op"
local presets = require "tousle.motion.presets"
local util = require "tousle.util"

local SECONDS = op.seconds(
  "seconds",
  { default = 3, min = 0, max = 1000, doc = "How long to let the hair fall." }
)

local settled = op.define {
  name = "settle",
  doc = "A moment of a simulation, as a groom.",
  input = "hair",
  hidden = true,
  options = { SECONDS },
  prepare = function(node)
    node.animated, node.posed = false, false
  end,
  retime = function(node)
    return node.options.seconds
  end,
  evaluate = core.posed_keep,
}

-- Nothing holds the style unless asked to, and the damping is that which settles long hair soonest.
local FALLING = { hold_shape = false, goal = false, damping = 10 }

return op.define {
  name = "settle",
  doc = "Let the groom fall on its body at rest, and return it as a new groom. Takes the options of `simulate`.",
  input = "hair",
  options = { SECONDS, declared.PRESET, declared.GROUPS, util.unpack(declared.PHYSICS) },
  adapt = function(given, place)
    given = util.merge(FALLING, given)
    local resolved = presets.resolve(given, place)
    resolved.preset = given
    return resolved
  end,
  expand = function(hair, options)
    local given = util.merge(options.preset)
    given.seconds = nil
    local groom = hair._node.posed and hair:rest() or hair
    return settled.call(groom:simulate(given), { seconds = options.seconds })
  end,
}
