-- `overlay`: steers moving dense hair out of colliders. The change is found once for each frame and
-- cached as a sparse difference, so a frame that is played again costs only its input and a copy.

local colliders = require "tousle.motion.colliders"
local core = require "tousle.native"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"

---@param node tousle.Node
---@param seconds? number
---@param hair any
---@return any
local function difference(node, seconds, hair)
  return graph.shared({ "overlay", graph.key(node, seconds) }, function()
    local fields = { margin = node.options.margin, mask = node.options.mask }
    local options = graph.realise(node, graph.sample(node, fields, seconds), seconds, false)
    local list = colliders.at(node, node.options.colliders, seconds)
    options.colliders = colliders.data(node, list, node.inputs[1], false)
    return task.await(core.overlay(hair, task.await(core.keep_out(hair, options), node)), node)
  end)
end

return op.define {
  name = "overlay",
  doc = "Steer moving hair out of the body or other colliders, keeping its length. Each frame's "
    .. "change is stored as a sparse overlay.",
  input = "hair",
  options = {
    colliders.BODY,
    colliders.list("the hair's body"),
    op.length("margin", {
      default = 0.0003,
      min = 0,
      field = true,
      doc = "The gap to leave. It narrows near the root.",
    }),
    op.mask,
  },
  prepare = function(node)
    node.options.colliders, node.options.body = colliders.chosen(node.options, node, node), nil
  end,
  key = function(node, seconds)
    return graph.key(node.inputs[1], seconds)
      .. select(2, graph.sample(node, node.options, seconds))
  end,
  evaluate = function(node, seconds)
    local hair = graph.data(node.inputs[1], seconds, false)
    return core.overlay_apply(hair, difference(node, seconds, hair))
  end,
  difference = difference, -- which a .tousle file keeps
  report = function(node, seconds)
    local hair = graph.data(node.inputs[1], seconds, false)
    local moved, bytes = core.overlay_info(difference(node, seconds, hair))
    return { moved = moved, bytes = bytes, frame_bytes = 12 * core.hair_info(hair).points }
  end,
}
