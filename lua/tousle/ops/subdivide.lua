local limit = require "tousle.limit"
local op = require "tousle.op"

return op.define {
  name = "subdivide",
  doc = "The smooth limit surface of a cage, still or moving, as a fine mesh.",
  input = "mesh",
  options = limit.options,
  expand = limit.subdivide,
}
