local body = require "tousle.graph.body"
local core = require "tousle.native"
local drawing = require "tousle.groom.drawing"
local op = require "tousle.graph.op"

local BODY, prepare = body.option("body", "The mesh to lie over")

return op.define {
  name = "gather",
  doc = "Draw the hair over the head into a tie, and hang it from there. Sets the attribute `tie`, the length before the tie, and `bunch`, which numbers the ties. Loose hair has -1 and 0.",
  input = "hair",
  options = {
    op.vector("toward", {
      default = { 0, 0.35, -1 },
      unit_length = true,
      doc = "The tie's direction from the middle of the head.",
    }),
    op.vector(
      "at",
      { unit = "m", min = -1e6, max = 1e6, doc = "The tie's place, in place of a direction." }
    ),
    op.length("radius", { default = 0.012, min = 1e-5, max = 1, doc = "Radius of the tie." }),
    op.length(
      "tail",
      { min = 0, field = "strand", doc = "Length past the tie; strands keep their own if absent." }
    ),
    op.length(
      "spread",
      { default = 0.012, min = 0, field = true, doc = "How far the tail widens past the tie." }
    ),
    op.length("hold", { default = 0.07, min = 0, doc = "How far the tail goes before it falls." }),
    op.length(
      "volume",
      { default = 0.005, min = 0, field = "strand", doc = "How far hair stands off the scalp." }
    ),
    op.text("by", {
      doc = "An index attribute, such as 'region', whose sections are each tied over their own middle.",
    }),
    op.number("mask", {
      default = 1,
      field = "strand",
      doc = "Gathers the strands where it is a half or more, and leaves the rest as they are.",
    }),
    drawing.OBEYS,
    BODY,
  },
  prepare = function(node)
    body.need_rest(node)
    prepare(node)
    if node.options.at then node.options.toward = nil end
    local drawn = drawing.obeyed(node)
    if drawn then drawing.steer(node.options, drawn) end
  end,
  evaluate = core.gather,
}
