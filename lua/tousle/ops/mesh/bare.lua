local head = require "tousle.groom.head"
local op = require "tousle.graph.op"

return op.define {
  name = "bare",
  doc = "Leave out modelled hair, hats, hidden fitting shells and floors. Every vertex is kept.",
  input = "mesh",
  options = { head.tilt, head.overrides },
  expand = function(mesh, options)
    return head.bare(mesh, head.measure(mesh._node.posed and mesh:rest() or mesh, options))
  end,
}
