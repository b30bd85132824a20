local body = require "tousle.graph.body"
local core = require "tousle.native"
local drawing = require "tousle.groom.drawing"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local terms = require "tousle.field.terms"
local util = require "tousle.util"

return op.define {
  name = "comb",
  doc = "Lay each strand along the scalp: away from a parting and the crown, or in one direction.",
  input = "hair",
  options = {
    op.parting("none"),
    op.vector("direction", { unit_length = true, doc = "Comb all hair this way instead." }),
    op.angle("angle", {
      default = 25,
      min = -90,
      max = 180,
      field = true,
      doc = "The angle at which hair leaves the scalp.",
    }),
    op.angle("bend", {
      default = 0,
      field = true,
      doc = "How far a strand bends back towards the scalp, between root and tip.",
    }),
    op.angle("sweep", {
      default = 23,
      field = "strand",
      doc = "How much the hair near the forehead is swept backwards.",
    }),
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
    op.angle("whorl", {
      default = 130,
      min = -180,
      max = 180,
      doc = "How far hair spirals at the crown; negative is clockwise, as on most heads.",
    }),
    op.number("whorl_size", {
      default = 0.13,
      min = 0.01,
      max = 2,
      doc = "Cranium radii over which the spiral fades to a third.",
    }),
    op.angle("whorl_side", {
      min = -60,
      max = 60,
      doc = "How far the crown is towards the character's left; a little under half as far as the parting if absent.",
    }),
    op.list("flow", op.number("flow", { field = "strand" }), {
      doc = "A direction for each root, from `field.flow`, `field.flow_map` or `field.whorl`. Where it fades, the other options decide.",
    }),
    drawing.OBEYS,
    op.mask,
    op.seed,
  },
  prepare = function(node)
    if node.options.parting or not node.options.direction then body.need_rest(node) end
    local flow = node.options.flow
    if flow and #flow ~= 3 then
      errors.raise(node, "'flow' takes three fields, for X, Y and Z, as field.flow gives")
    end
    node.options.flow = flow
      and util.map(flow, function(part)
        return terms.from(part)
      end)
    local drawn = drawing.obeyed(node)
    if drawn then drawing.steer(node.options, drawn) end
  end,
  strandwise = true,
  evaluate = function(hair, options)
    return core.comb(
      hair,
      util.merge(options, {
        parted = options.parting and true,
        whorl_side = options.whorl_side or (0.45 * (options.parting or 0)),
      })
    )
  end,
}
