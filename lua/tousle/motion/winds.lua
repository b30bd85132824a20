-- The description of a wind, which `simulate` and `wind` share.

local op = require "tousle.graph.op"

local winds = {}

---@type tousle.Option[]
winds.OPTIONS = {
  op.vector("velocity", {
    default = { 0, 0, 0 },
    unit = "m/s",
    min = -1000,
    max = 1000,
    animated = true,
    doc = "The wind's steady velocity.",
  }),
  op.number("gust", {
    default = 0,
    min = 0,
    max = 4,
    animated = true,
    doc = "The strength of gusts, as a share of the velocity.",
  }),
  op.number(
    "turbulence",
    { default = 0, min = 0, max = 1000, unit = "m/s", animated = true, doc = "Speed of eddies." }
  ),
  op.length("size", { default = 0.15, min = 1e-3, doc = "Width of an eddy." }),
  op.seconds("period", { default = 2, min = 1e-3, doc = "Time from one gust to the next." }),
  op.seed,
}

---Sampled winds as the core takes them.
---@param list table[]
---@return number[]
function winds.numbers(list)
  local numbers = {}
  for _, wind in ipairs(list) do
    local v = wind.velocity
    local own = { v[1], v[2], v[3], wind.gust, wind.turbulence, wind.size, wind.period, wind.seed }
    for _, number in ipairs(own) do
      numbers[#numbers + 1] = number
    end
  end
  return numbers
end

return winds
