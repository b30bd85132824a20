local errors = require "tousle.errors"
local field = require "tousle.field"
local op = require "tousle.graph.op"
local pigment = require "tousle.groom.pigment"
local terms = require "tousle.field.terms"
local util = require "tousle.util"

local BROWN, RED, PASSES = pigment.BROWN, pigment.RED, pigment.PASSES

return op.define {
  name = "color",
  doc = "Colour the hair by its pigment, and by dye. Also sets the attributes `melanin` and `redness`, for renderers.",
  input = "hair",
  keeps = { "motion" },
  options = {
    op.number("melanin", {
      default = 0.65,
      min = 0,
      max = 1,
      field = true,
      doc = "The amount of pigment: 0 is white, 0.25 blond, 0.6 brown and 0.9 black.",
    }),
    op.number(
      "redness",
      { default = 0.25, min = 0, max = 1, field = true, doc = "The share of red pigment." }
    ),
    op.number("variation", {
      default = 0.3,
      min = 0,
      max = 1,
      field = true,
      doc = "How much pigment differs between strands and clumps.",
    }),
    op.vector("tint", { default = { 1, 1, 1 }, min = 0, max = 1, doc = "A dye, in linear RGB." }),
    op.list("dye", op.number("dye", { min = 0, max = 1, field = true }), {
      doc = "A colour in place of the pigment's: linear red, green and blue, as numbers or as the fields of `field.color_map`.",
    }),
    op.mask,
    op.seed,
  },
  expand = function(hair, options)
    local seed = options.seed % 2 ^ 31
    local own = field.random(-1, 1, { seed = seed + 1 })
    local patch = field.noise { size = 0.007, octaves = 2, min = -1, max = 1, seed = seed + 2 }
    local left = (1 - terms.from(options.melanin)):max(1e-4)
    local strength = (1 + (own + 0.7 * patch) * options.variation):max(0)
    if options.dye and #options.dye ~= 3 then
      errors.raise(op.place(), "'dye' takes red, green and blue, as field.color_map gives")
    elseif options.dye then
      local dyed = util.map(options.dye, function(part, index)
        return terms.from(part) ^ strength * options.tint[index]
      end)
      return hair:paint { attribute = "color", value = dyed, mask = options.mask }
    end
    local channels = {}
    for index = 1, 3 do
      local absorption = BROWN[index] + terms.from(options.redness) * (RED[index] - BROWN[index])
      channels[index] = left ^ (strength * PASSES * absorption) * options.tint[index]
    end
    return hair
      :paint({ attribute = "melanin", value = 1 - left ^ strength, mask = options.mask })
      :paint({ attribute = "redness", value = options.redness, mask = options.mask })
      :paint { attribute = "color", value = channels, mask = options.mask }
  end,
}
