local core = require "tousle.native"
local declared = require "tousle.motion.options"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.op"
local presets = require "tousle.motion.presets"
local run = require "tousle.motion.run"
local states = require "tousle.ops.state"

local options = { declared.PRESET, declared.GROUPS }
for _, list in ipairs { declared.PHYSICS, declared.SHOT } do
  for _, option in ipairs(list) do
    options[#options + 1] = option
  end
end

return op.define {
  name = "simulate",
  doc = "Simulate strands as elastic rods. The input's roots drive them, and its shape is the goal.",
  input = "hair",
  options = options,
  adapt = function(given, place)
    local resolved = presets.resolve(given, place)
    if type(resolved.from) == "string" then resolved.from = states.load(resolved.from) end
    return resolved
  end,
  poses = true,
  prepare = function(node)
    if node.options.from and node.options.preroll > 0 then
      errors.raise(node, "starts either 'from' a state or with a 'preroll'; leave one out")
    end
    node.run = run.new(node)
    node.animated, node.start = true, node.run.moments:seconds(node.run.clock.opening)
  end,
  key = function(node, seconds)
    local index, fraction = node.run:locate(seconds)
    return ("%s %.9g %s"):format(node.run:key(index), fraction, graph.key(node.inputs[1], seconds))
  end,
  evaluate = function(node, seconds)
    local index, fraction = node.run:locate(seconds)
    local state, rods = node.run:state(index)
    local hair = graph.data(node.inputs[1], seconds, false)
    return core.state_pose(rods, state, hair, { fraction = fraction })
  end,
}
