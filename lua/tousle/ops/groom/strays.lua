-- `strays` and `flyaways`: the few hairs that keep a groom from looking like a wig.

local field = require "tousle.field"
local op = require "tousle.graph.op"

---@param default number
---@return tousle.Option
local function fraction(default)
  return op.number(
    "fraction",
    { default = default, min = 0, max = 1, field = "strand", doc = "The share of strands." }
  )
end

op.define {
  name = "strays",
  doc = "Let some strands wander out of their clumps.",
  input = "hair",
  options = {
    fraction(0.12),
    op.length(
      "amount",
      { default = 0.003, min = 0, field = true, doc = "How far the chosen strands wander." }
    ),
    op.length(
      "size",
      { default = 0.04, min = 1e-6, field = true, doc = "The length of one bend in their paths." }
    ),
    op.mask,
    op.seed,
  },
  expand = function(hair, options)
    return hair:scraggle {
      amount = field.random(0.3, 1) * options.amount,
      size = options.size,
      per = "strand",
      mask = field.random():below(options.fraction) * options.mask,
      seed = (options.seed + 101) % 2 ^ 32,
    }
  end,
}

return op.define {
  name = "flyaways",
  doc = "Lift a few strands clear of the rest, more towards their tips.",
  input = "hair",
  options = {
    fraction(0.015),
    op.length(
      "amount",
      { default = 0.007, min = 0, field = true, doc = "How far the chosen strands wander." }
    ),
    op.length("lift", {
      default = 0.01,
      min = 0,
      field = true,
      doc = "How far the furthest of them lift from the rest.",
    }),
    op.length(
      "size",
      { default = 0.035, min = 1e-6, field = true, doc = "The length of one bend in their paths." }
    ),
    op.mask,
    op.seed,
  },
  expand = function(hair, options)
    local growth = field.along { 0.45, 1 }
    return hair:scraggle {
      amount = field.random(0.4, 1) * growth * options.amount,
      lift = field.random(0.3, 1) ^ 2 * growth * options.lift,
      size = options.size,
      octaves = 2,
      per = "strand",
      mask = field.random():below(options.fraction) * options.mask,
      seed = (options.seed + 202) % 2 ^ 32,
    }
  end,
}
