local core = require "tousle.native"
local op = require "tousle.graph.op"

return op.define {
  name = "length",
  doc = "Cut each strand, or grow it straight on, keeping its number of points.",
  input = "hair",
  options = {
    op.number("scale", { default = 1, min = 0, field = "strand", doc = "Multiplies the length." }),
    op.length("add", { default = 0, field = "strand", doc = "A length to add after scaling." }),
    op.length("to", { min = 0, field = "strand", doc = "Replaces the length, before scaling." }),
    op.number("mask", { default = 1, min = 0, max = 1, field = "strand", doc = op.mask.doc }),
    op.seed,
  },
  strandwise = true,
  evaluate = core.length,
}
