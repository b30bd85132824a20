local field = require "tousle.field"
local op = require "tousle.graph.op"
local terms = require "tousle.field.terms"

return op.define {
  name = "width",
  doc = "Set the diameter of the strands.",
  input = "hair",
  keeps = { "motion" },
  options = {
    op.length("root", { default = 8e-5, min = 0, field = true, doc = "Diameter at the root." }),
    op.length(
      "tip",
      { min = 0, field = true, doc = "Diameter at the tip; as at the root if absent." }
    ),
    op.number("taper", {
      default = 1,
      min = 1e-3,
      max = 1,
      field = "strand",
      doc = "The share of the length over which it narrows.",
    }),
    op.number(
      "scale",
      { default = 1, min = 0, field = true, doc = "Multiplies the diameter everywhere." }
    ),
    op.mask,
    op.seed,
  },
  expand = function(hair, options)
    local width = terms.from(options.root)
    if options.tip then
      local tipward = (1 - (1 - field.along()) / options.taper):max(0)
      width = width * (1 - tipward) + tipward * options.tip
    end
    if options.scale ~= 1 then width = width * options.scale end
    if options.mask ~= 1 then
      local before = field.attribute("width", { default = 8e-5 })
      width = before + (width - before) * options.mask
    end
    return hair:paint { attribute = "width", meaning = "length", value = width }
  end,
}
