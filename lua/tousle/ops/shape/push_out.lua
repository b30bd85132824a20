local body = require "tousle.graph.body"
local core = require "tousle.native"
local op = require "tousle.graph.op"

local BODY, prepare = body.option("body", "The mesh to stay out of")

return op.define {
  name = "push_out",
  doc = "Move points that are inside the body to just outside it.",
  input = "hair",
  options = {
    BODY,
    op.length(
      "margin",
      { default = 0.0005, min = 0, field = true, doc = "The gap to leave, less near the root." }
    ),
    op.mask,
  },
  prepare = prepare,
  evaluate = core.push_out,
}
