local core = require "tousle.native"
local op = require "tousle.op"

return op.define {
  name = "pick_guides",
  doc = "Pick the strands that best stand for a dense groom, by root and by shape.",
  input = "hair",
  hidden = true,
  options = { op.integer("count", { default = 300, min = 1, max = 1e7, doc = "How many." }) },
  evaluate = core.pick_guides,
}
