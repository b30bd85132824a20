-- `follow` for a mesh.

local core = require "tousle.native"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"

return op.define {
  name = "follow",
  doc = "Move a mesh, such as a collar or a pelt, with the guides that run through it.",
  input = { "mesh", "hair" },
  options = {
    op.integer("neighbours", {
      default = 6,
      min = 1,
      max = 8,
      doc = "The number of guide points that move each vertex. More give a smoother result.",
    }),
  },
  example = function(fixtures)
    return { fixtures.mesh, fixtures.moving }
  end,
  poses = true,
  key = function(node, seconds)
    local mesh, guides = node.inputs[1], node.inputs[2]
    return table.concat {
      graph.key(mesh),
      graph.key(guides),
      graph.key(guides, seconds),
      node.options.neighbours,
    }
  end,
  evaluate = function(node, seconds, keep)
    local guides = node.inputs[2]
    return core.mesh_follow(graph.data(guides, seconds, keep), {
      mesh = graph.data(node.inputs[1]),
      rest = graph.data(guides),
      neighbours = node.options.neighbours,
    })
  end,
}
