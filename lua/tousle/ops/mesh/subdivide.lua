local limit = require "tousle.groom.limit"
local op = require "tousle.graph.op"

return op.define {
  name = "subdivide",
  doc = "The smooth limit surface of a cage, still or moving, as a fine mesh.",
  input = "mesh",
  options = limit.options,
  expand = limit.subdivide,
}
