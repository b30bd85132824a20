local core = require "tousle.native"
local op = require "tousle.graph.op"

return op.define {
  name = "guides",
  doc = "Pick the strands that best stand for a dense groom, by root and by shape.",
  input = "hair",
  options = { op.integer("count", { default = 300, min = 1, max = 1e7, doc = "How many." }) },
  evaluate = core.pick_guides,
}
