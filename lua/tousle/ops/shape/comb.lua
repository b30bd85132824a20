local body = require "tousle.graph.body"
local core = require "tousle.native"
local op = require "tousle.graph.op"
local util = require "tousle.util"

return op.define {
  name = "comb",
  doc = "Lay each strand along the scalp: away from a parting and the crown, or in one direction.",
  input = "hair",
  options = {
    op.parting("none"),
    op.vector("direction", { unit_length = true, doc = "Comb all hair this way instead." }),
    op.angle(
      "angle",
      {
        default = 25,
        min = -90,
        max = 180,
        field = true,
        doc = "The angle at which hair leaves the scalp.",
      }
    ),
    op.angle(
      "bend",
      {
        default = 0,
        field = true,
        doc = "How far a strand bends back towards the scalp, between root and tip.",
      }
    ),
    op.angle(
      "sweep",
      {
        default = 23,
        field = "strand",
        doc = "How much the hair near the forehead is swept backwards.",
      }
    ),
    op.angle(
      "turn",
      { default = 0, field = true, doc = "Turns the combing direction about the scalp's normal." }
    ),
    op.angle(
      "crown",
      { default = 42, min = 0, max = 90, doc = "How far behind the top the crown is." }
    ),
    op.length(
      "roughness",
      { default = 0.002, min = 0, max = 1, doc = "How far the parting wanders." }
    ),
    op.mask,
    op.seed,
  },
  prepare = function(node)
    if node.options.parting or not node.options.direction then body.need_rest(node) end
  end,
  evaluate = function(hair, options)
    return core.comb(hair, util.merge(options, { parted = options.parting and true }))
  end,
}
