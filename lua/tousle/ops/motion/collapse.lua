local core = require "tousle.native"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local save = require "tousle.io.save"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local MOST_SAMPLES = 24

---Times spread evenly over the frames.
---@param node tousle.Node
---@return number[]
local function times_of(node)
  local frames, times = node.options.frames, {}
  if not frames then return { node.inputs[1].start } end
  local count = math.min(frames[2] - frames[1] + 1, MOST_SAMPLES)
  for index = 0, count - 1 do
    local frame = frames[1] + math.floor((frames[2] - frames[1]) * index / math.max(count - 1, 1))
    times[index + 1] = frame / node.options.fps
  end
  return times
end

---@param node tousle.Node
---@return { hair: any, found: table }
local function measure(node)
  return graph.shared({ "collapse", graph.key(node) }, function()
    local moving = node.inputs[1]
    local poses = util.map(times_of(node), function(seconds)
      return graph.data(moving, seconds)
    end)
    local job = core.collapse(graph.data(moving), { poses = poses, size = node.options.size })
    local hair, found = task.await(job, node)
    return { hair = hair, found = found }
  end)
end

return op.define {
  name = "collapse",
  doc = "Find where a groom loses volume in motion. Returns the guides at rest, with the "
    .. "share of surrounding space that each point loses in the attribute `collapse`.",
  input = "hair",
  options = {
    save.TIMING[1],
    save.TIMING[2],
    op.length("size", {
      default = 0.015,
      min = 1e-4,
      doc = "The distance over which the density of hair is measured.",
    }),
  },
  prepare = function(node)
    node.animated, node.posed = false, false
    node.body = node.body and node.body.value:rest()._node
  end,
  key = function(node)
    local keys = util.map(times_of(node), function(seconds)
      return graph.key(node.inputs[1], seconds)
    end)
    return table.concat(keys) .. graph.key(node.inputs[1]) .. ("%.17g"):format(node.options.size)
  end,
  evaluate = function(node)
    return measure(node).hair
  end,
  report = function(node)
    local found = measure(node).found
    return { mean = found.mean, most = found["most.amount"], strand = found["most.strand"] }
  end,
}
