local body = require "tousle.graph.body"
local core = require "tousle.native"
local op = require "tousle.graph.op"

local OVER, prepare = body.option("over", "The body")

return op.define {
  name = "drape",
  doc = "Let combed strands fall over the body, in layers by the height of their roots.",
  input = "hair",
  options = {
    OVER,
    op.length(
      "volume",
      { default = 0.015, min = 0, field = true, doc = "How far the top layer stands off the body." }
    ),
    op.length("hold", {
      default = 0.05,
      min = 0,
      field = "strand",
      doc = "How far a strand keeps its combed direction.",
    }),
    op.number("face", {
      default = 1,
      min = 0,
      max = 2,
      field = "strand",
      doc = "How firmly hair is kept off the face.",
    }),
    op.number("front", {
      default = 0.4,
      min = 0,
      max = 1,
      field = "strand",
      optional = true,
      doc = "How much hair falls in front of the shoulders, from 0 (none) to 1 (all). With "
        .. "false it is not steered.",
    }),
    op.mask,
    op.seed,
  },
  prepare = function(node)
    body.need_rest(node)
    prepare(node)
  end,
  strandwise = true,
  evaluate = core.drape,
}
