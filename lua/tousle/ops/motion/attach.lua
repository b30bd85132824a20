local core = require "tousle.native"
local graph = require "tousle.graph"
local limit = require "tousle.groom.limit"
local op = require "tousle.graph.op"
local riding = require "tousle.motion.riding"

return op.define {
  name = "attach",
  doc = "Carry hair on a moving or deforming body, each strand rigidly with its root. It scales if the body does.",
  input = { "hair", "mesh" },
  role = "attach",
  poses = true,
  prepare = function(node)
    node.body = limit.body_for(node.inputs[1], node.inputs[2])
  end,
  key = riding.key,
  evaluate = function(node, seconds, keep)
    return core.attach(
      graph.data(node.inputs[1], riding.groom_time(node, seconds), keep),
      riding.roots(node, seconds),
      graph.data(node.body, seconds, keep)
    )
  end,
}
