local core = require "tousle.native"
local op = require "tousle.graph.op"

return op.define {
  name = "scraggle",
  doc = "Displace the hair by smooth noise.",
  input = "hair",
  options = {
    op.length(
      "amount",
      { default = 0.002, field = true, doc = "About the furthest a point moves." }
    ),
    op.length(
      "size",
      { default = 0.02, min = 1e-6, field = true, doc = "Width of the largest feature." }
    ),
    op.integer("octaves", { default = 1, min = 1, max = 8, doc = "Layers of finer detail." }),
    op.choice("per", { "place", "strand", "clump" }, {
      default = "place",
      doc = "What wanders as one: all hair in a place, each strand (frizz), or each clump.",
    }),
    op.length("lift", { default = 0, field = true, doc = "A shift away from the body." }),
    op.mask,
    op.seed,
  },
  evaluate = core.scraggle,
}
