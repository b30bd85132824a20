local core = require "tousle.native"
local op = require "tousle.graph.op"

return op.define {
  name = "guides",
  doc = "Pick guides from a dense groom: the strands that represent it best, by root "
    .. "position and shape.",
  input = "hair",
  options = {
    op.integer("count", { default = 300, min = 1, max = 1e7, doc = "The number of guides." }),
  },
  evaluate = core.pick_guides,
}
