local core = require "tousle.native"
local op = require "tousle.graph.op"

return op.define {
  name = "bind",
  doc = "Tie each root to the nearest point of a scalp's mesh, as grown hair is.",
  input = { "hair", "scalp" },
  options = {
    op.boolean("snap", { default = false, doc = "Also move each root onto the surface." }),
  },
  prepare = function(node)
    node.scalp, node.body = node.inputs[2].scalp, node.inputs[2].body
  end,
  evaluate = core.bind,
}
