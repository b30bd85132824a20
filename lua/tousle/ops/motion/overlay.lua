-- `overlay`: pushes moving dense hair out of the body. The push is found once for each frame and
-- cached as a small difference, so a frame that is played again costs only `follow` and a copy.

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
    local options = graph.realise(node, graph.sample(node, node.options, seconds), seconds, false)
    local pushed = hair
    for _, shape in ipairs(options.colliders) do
      options.collider = colliders.build(shape, node)
      pushed = task.await(core.push_out(pushed, options), node)
    end
    return task.await(core.overlay(hair, pushed), node)
  end)
end

return op.define {
  name = "overlay",
  doc = "Push moving hair out of the body, and keep each frame's push as a sparse overlay.",
  input = "hair",
  options = {
    colliders.BODY,
    colliders.list("the hair's body"),
    op.length(
      "margin",
      {
        default = 0.0003,
        min = 0,
        field = true,
        doc = "The gap to leave. It narrows near the root.",
      }
    ),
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
