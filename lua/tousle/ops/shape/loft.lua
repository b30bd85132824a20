local core = require "tousle.native"
local op = require "tousle.graph.op"

return op.define {
  name = "loft",
  doc = "Lift the hair from the scalp, keeping its length.",
  input = "hair",
  options = {
    op.angle("angle", {
      default = 10,
      min = -90,
      max = 90,
      field = true,
      doc = "How far each segment turns outward; negative flattens.",
    }),
    op.mask,
    op.seed,
  },
  strandwise = true,
  evaluate = core.loft,
}
