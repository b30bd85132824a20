-- gusts(calm, windy, options): gusts that go where they are keyed, from one windy simulation.

local tousle = require "tousle"
local field, op = tousle.field, tousle.op

local GUST = op.group("gust", {
  op.vector(
    "center",
    { required = true, unit = "m", animated = true, doc = "The centre of the gust." }
  ),
  op.length("radius", {
    default = 0.1,
    min = 1e-6,
    animated = true,
    doc = "The distance at which the gust has died away.",
  }),
  op.number("strength", {
    default = 1,
    min = 0,
    max = 1,
    animated = true,
    doc = "The strength of the gust at its centre.",
  }),
}, {})

return op.define({
  name = "gusts",
  doc = "Show the windy hair inside moving balls, and the calm hair elsewhere.",
  input = { "hair", "hair" },
  hidden = true,
  options = {
    op.list(
      "gusts",
      GUST,
      { required = true, doc = "The gusts, each as `{ center, radius, strength }`." }
    ),
  },
  expand = function(calm, windy, o)
    local weight = 0
    for _, gust in ipairs(o.gusts) do
      local ball = field.ball { center = gust.center, radius = gust.radius, per = "strand" }
      weight = (ball:ramp { { 0, 0 }, { 0.6, 1 }, ease = true } * gust.strength):max(weight)
    end
    return calm:blend { windy, weight = weight, space = "roots" }
  end,
}).call
