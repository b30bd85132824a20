-- The colour that pigment gives to hair.

local math = require "tousle.math"

local pigment = {}

-- How strongly brown and red pigment absorb red, green and blue, as Cycles has them. The stored colour
-- is the light left after two passes through a hair, each worth 1.75 of these.
pigment.BROWN, pigment.RED, pigment.PASSES = { 0.506, 0.841, 1.653 }, { 0.343, 0.733, 1.924 }, 3.5

---The colour of a typical hair, in linear RGB.
---@param melanin number
---@param redness number
---@return number[]
function pigment.transmitted(melanin, redness)
  local color = {}
  for index, brown in ipairs(pigment.BROWN) do
    color[index] =
      math.pow(1 - melanin, pigment.PASSES * (brown + redness * (pigment.RED[index] - brown)))
  end
  return color
end

return pigment
