local core = require "tousle.native"
local field = require "tousle.field"
local op = require "tousle.graph.op"

return op.define {
  name = "clump",
  doc = "Draw strands together into locks. Clumps of different sizes nest.",
  input = "hair",
  options = {
    op.length("size", {
      default = 0.015,
      min = 1e-5,
      max = 1e3,
      field = "strand",
      includes = "number in m",
      doc = "Width of a clump at the roots.",
    }),
    op.number("amount", {
      default = field.along { 0.2, 0.8 },
      min = -2,
      max = 1,
      field = true,
      doc = "How far points go towards the centre strand; 0.2 rising to 0.8 if absent.",
    }),
    op.text("by", { doc = "An index attribute, such as 'guide', whose groups are the clumps." }),
    op.mask,
    op.seed,
  },
  evaluate = core.clump,
}
