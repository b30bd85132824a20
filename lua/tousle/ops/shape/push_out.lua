local body = require "tousle.graph.body"
local colliders = require "tousle.motion.colliders"
local core = require "tousle.native"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
local util = require "tousle.util"

return op.define {
  name = "push_out",
  doc = "Move points that are inside the body, or other colliders, to just outside.",
  input = "hair",
  options = {
    colliders.BODY,
    colliders.list("the hair's body"),
    op.length("margin", {
      default = 0.0005,
      min = 0,
      field = true,
      doc = "The gap to leave. It narrows near the root.",
    }),
    op.mask,
  },
  strandwise = function(node)
    return #node.options.colliders == 1
  end,
  prepare = function(node)
    local own = node.options.colliders == nil and not node.options.body and body.of(node)
    if own then node.options.body = colliders.of_mesh(own) end
    node.options.colliders, node.options.body = colliders.chosen(node.options, node, node), nil
  end,
  evaluate = function(hair, options, node)
    for index, shape in ipairs(options.colliders) do
      hair = core.push_out(hair, util.merge(options, { collider = colliders.build(shape, node) }))
      if index < #options.colliders then hair = task.await(hair, node) end
    end
    return hair
  end,
}
