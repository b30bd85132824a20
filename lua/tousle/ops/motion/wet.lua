-- `wet`: what water does to dense hair. `follow` applies it when its guides were simulated wet.

local core = require "tousle.native"
local field = require "tousle.field"
local op = require "tousle.graph.op"
local terms = require "tousle.field.terms"
local water = require "tousle.motion.wetness"

-- How far soaked hair goes towards the middle of its rope. The roots cannot move.
local ROPING = field.arc():ramp { { 0, 0.5 }, { 0.06, 0.9 }, ease = true }

-- Water lets more light into the hair, where the pigment absorbs it, and less off its surface.
local DEEPER, DIMMER = 0.25, 0.3

-- The renderer's colour for hair that has none.
local BROWN = { 0.137, 0.044, 0.006 }

local SIZE = op.length(
  "size",
  { default = 0.016, min = 1e-5, max = 1e3, doc = "The width of a rope at the roots." }
)

local rope = op.define {
  name = "wet",
  doc = "Hair drawn into ropes.",
  input = "hair",
  hidden = true,
  options = { op.number("amount", { field = true, doc = "The angle to turn by." }), SIZE, op.seed },
  evaluate = core.rope,
}

local wet = op.define {
  name = "wet",
  doc = "Draw dense hair into ropes and darken it, as water does. Sets the attribute `wetness`. "
    .. "`follow` does this by itself when its guides were simulated with a `wetness`.",
  input = "hair",
  options = {
    op.number("amount", {
      default = 1,
      min = 0,
      max = 1,
      field = true,
      doc = "How wet the hair is, from 0 (dry) to 1 (soaked).",
    }),
    SIZE,
    op.seed,
  },
  expand = function(hair, options)
    local wetness, channels = field.attribute "wetness", {}
    hair = hair:paint { attribute = "wetness", value = terms.from(options.amount):clamp(0, 1) }
    for index, usual in ipairs(BROWN) do
      local dry = field.attribute("color", { component = index, default = usual }):max(1e-6)
      channels[index] = dry ^ (1 + DEEPER * wetness) * (1 - DIMMER * wetness)
    end
    return rope
      .call(hair, { size = options.size, amount = wetness * ROPING, seed = options.seed })
      :paint { attribute = "color", value = channels }
  end,
}

return {
  ---Dense hair, as wet as the simulation behind some guides.
  ---@param hair tousle.Node
  ---@param guides tousle.Node
  ---@return tousle.Node
  like = function(hair, guides)
    local marked = water.marked(hair, guides)
    return marked and wet.call(marked.value, { amount = field.attribute "wetness" })._node or hair
  end,
}
