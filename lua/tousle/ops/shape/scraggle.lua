local core = require "tousle.native"
local op = require "tousle.graph.op"

return op.define {
  name = "scraggle",
  doc = "Displace the hair by smooth noise.",
  input = "hair",
  options = {
    op.length(
      "amount",
      { default = 0.002, field = true, doc = "Roughly the furthest that a point moves." }
    ),
    op.length(
      "size",
      { default = 0.02, min = 1e-6, field = true, doc = "Width of the largest feature." }
    ),
    op.integer("octaves", {
      default = 1,
      min = 1,
      max = 8,
      doc = "The number of layers of noise, each finer than the last.",
    }),
    op.choice("per", { "place", "strand", "clump" }, {
      default = "place",
      doc = "What shares the same noise: all hair in one place, each strand (which gives "
        .. "frizz), or each clump.",
    }),
    op.length("lift", { default = 0, field = true, doc = "A shift away from the body." }),
    op.mask,
    op.seed,
  },
  strandwise = true,
  evaluate = core.scraggle,
}
