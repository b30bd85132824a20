-- part_grass(grass, options): blades that bend away from a runner, with no solver.

local tousle = require "tousle"
local field, math, op = tousle.field, tousle.math, tousle.op

local SPOKES, POINTS = 12, 6

---A ring of curves that rise from the ground and arch outwards.
---@param lean number degrees from upright at their tips
---@return tousle.Value
local function ring(lean)
  local spokes = {}
  for spoke = 1, SPOKES do
    local x, z = math.cos(2 * math.pi * spoke / SPOKES), math.sin(2 * math.pi * spoke / SPOKES)
    local out, up = 0.05, 0
    spokes[spoke] = {}
    for k = 1, POINTS do
      spokes[spoke][k] = { out * x, up, out * z }
      local angle = math.rad(lean) * (0.6 + 0.4 * k / (POINTS - 1))
      out, up = out + 0.02 * math.sin(angle), up + 0.02 * math.cos(angle)
    end
  end
  return tousle.hair(spokes)
end

return op.define({
  name = "part_grass",
  doc = "Carry a ring of super-hairs through grass or fur that grows upwards.",
  input = "hair",
  hidden = true,
  options = {
    op.vector(
      "center",
      { required = true, unit = "m", animated = true, doc = "The runner's place on the ground." }
    ),
    op.length("radius", {
      default = 0.25,
      min = 1e-6,
      animated = true,
      doc = "The distance within which blades are pushed aside.",
    }),
    op.angle(
      "lean",
      { default = 80, min = 0, max = 120, doc = "How far the nearest blades lean over." }
    ),
  },
  expand = function(grass, o)
    local carried = ring(o.lean):pose { joints = { translate = o.center } }
    local near = field.ball { center = o.center, radius = o.radius, per = "strand" }
    return grass:super_hair { carried, weight = near:ramp { { 0, 0 }, { 0.6, 1 } } }
  end,
}).call
