local core = require "tousle.native"
local op = require "tousle.graph.op"

return op.define {
  name = "lod",
  doc = "A level of detail: an even share of the strands, widened to cover as much as all did. "
    .. "Every frame keeps the same strands, and a larger share keeps those too.",
  input = "hair",
  options = {
    op.number(
      "share",
      { default = 0.25, min = 1e-6, max = 1, doc = "The share of the strands to keep." }
    ),
  },
  evaluate = core.thin,
}
