local colliders = require "tousle.motion.colliders"
local core = require "tousle.native"
local declared = require "tousle.motion.options"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local presets = require "tousle.motion.presets"
local run = require "tousle.motion.run"
local states = require "tousle.ops.motion.state"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local options = { declared.PRESET, declared.GROUPS }
for _, list in ipairs { declared.PHYSICS, declared.SHOT } do
  for _, option in ipairs(list) do
    options[#options + 1] = option
  end
end

---@param source tousle.Run
---@param index integer
---@return { hair: any, found: table }
local function inspect(source, index)
  return graph.shared({ "inspect", source:key(index) }, function()
    local state, rods = source:state(index)
    local job = core.state_inspect(source:rest_shape(rods), state, source.inputs:data(rods, index))
    local hair, found = task.await(job, source.node)
    return { hair = hair, found = found }
  end)
end

local inspected = op.define {
  name = "report",
  doc = "The groom, with what the solver knows of it at a step as attributes.",
  input = "hair",
  hidden = true,
  options = { op.integer("index", { required = true, doc = "The step." }) },
  prepare = function(node)
    node.animated, node.posed = false, false
    node.body = node.body and node.body.value:rest()._node
  end,
  key = function(node)
    return node.inputs[1].run:key(node.options.index)
  end,
  evaluate = function(node)
    return inspect(node.inputs[1].run, node.options.index).hair
  end,
}

---@param node tousle.Node
---@param seconds number
---@return table
local function report(node, seconds)
  local index = node.run:locate(seconds)
  local known = inspect(node.run, index)
  local made = util.merge(known.found, { hair = inspected.call(node.value, { index = index }) })
  for _, help in ipairs { "stiffened", "supported" } do
    made[help] = {}
    for strand, amount in ipairs(core.hair_column(known.hair, help)) do
      if amount ~= 0 then table.insert(made[help], strand) end
    end
  end
  return made
end

return op.define {
  name = "simulate",
  doc = "Simulate strands as elastic rods. The input's roots drive them, and its shape is the goal.",
  input = "hair",
  options = options,
  adapt = function(given, place)
    local resolved = presets.resolve(given, place)
    local from = resolved.from --[[@as any]]
    if type(from) == "string" then resolved.from = states.load(from) end
    return resolved
  end,
  poses = true,
  prepare = function(node)
    node.run = run.new(node)
    function node.colliders(seconds)
      return colliders.at(node, node.run.inputs.colliders(seconds), seconds)
    end
    node.wetness = node.run.inputs.wetness ~= 0 and node.run.inputs.wetness or nil
    node.animated, node.start = true, node.run.inputs:seconds(node.run.clock.opening)
  end,
  key = function(node, seconds)
    local index, fraction = node.run:locate(seconds)
    return ("%s %.9g %s"):format(node.run:key(index), fraction, graph.key(node.inputs[1], seconds))
  end,
  evaluate = function(node, seconds)
    local index, fraction = node.run:locate(seconds)
    local state, rods = node.run:state(index)
    local hair = graph.data(node.inputs[1], seconds, false)
    local job = core.state_pose(rods, state, hair, { fraction = fraction })
    core.release(state)
    return job
  end,
  report = report,
}
