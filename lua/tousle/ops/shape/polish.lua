local field = require "tousle.field"
local op = require "tousle.graph.op"

return op.define {
  name = "polish",
  doc = "Soften a hairline: at the scalp's edge, hair is finer, and some is short and strays. Use it after `width`.",
  input = "hair",
  options = {
    op.number("fineness", {
      default = 0.5,
      min = 0,
      max = 1,
      field = "strand",
      doc = "The share of width lost at the very edge.",
    }),
    op.number("fraction", {
      default = 0.4,
      min = 0,
      max = 1,
      field = "strand",
      doc = "The share of edge hairs that are short.",
    }),
    op.length("length", {
      default = 0.035,
      min = 0,
      field = "strand",
      doc = "The greatest length of those short hairs.",
    }),
    op.length(
      "amount",
      { default = 0.003, min = 0, field = true, doc = "How far the short hairs stray." }
    ),
    op.seed,
  },
  expand = function(hair, options)
    local edge = (1 - field.attribute("scalp", { default = 1 })):clamp(0, 1)
    local seed = options.seed % 2 ^ 31
    local short = field.random(0, 1, { seed = seed + 11 }):below(edge * options.fraction)
    return hair
      :cut {
        where = field.arc() - field.random(0.25, 1, { seed = seed + 12 }) * options.length,
        mask = short,
      }
      :scraggle {
        amount = field.along() * options.amount,
        size = 0.015,
        per = "strand",
        mask = short,
        seed = seed + 13,
      }
      :width { root = field.attribute("width", { default = 8e-5 }) * (1 - edge * options.fineness) }
  end,
}
