-- Long hair under a cap: pressed flat inside it, and left as it was below.
--   tousle render examples/cap.lua cap.png [head=FILE unit=cm] [hat=FILE]

local tousle = require "tousle"

local file, hat = tousle.arg("head", ""), tousle.arg("hat", "")
local head = file == "" and tousle.mannequin() or tousle.mesh(file, { unit = tousle.arg("unit") })
local scalp = head:scalp { hairline = "round" }
local skull = scalp:landmarks()

-- Without a file, the cap is a dome and a peak, in radii of the skull.
local function turned(profile, from, to, reach)
  local scale = { (skull.width + 0.07) * skull.radius, skull.radius, reach * skull.radius }
  local shape = { profile = profile, scale = scale, from = from, to = to, center = skull.center }
  return tousle.lathe(shape):tint { color = { 0.02, 0.05, 0.13 } }
end
local dome =
  { { 0, 1.14 }, { 0.35, 1.1 }, { 0.65, 0.96 }, { 0.88, 0.7 }, { 1, 0.35 }, { 1.02, 0.15 } }
local cap = hat ~= "" and tousle.mesh(hat) or turned(dome, -180, 180, 1.08)
local peak = hat == "" and turned({ { 0.5, 0.24 }, { 1, 0.12 } }, -65, 65, 1.85) or nil

local groom = tousle.styles.wavy(scalp, { count = tousle.arg("count", 100000) })

return { head = head, cap = cap, peak = peak, hair = groom.hair:tuck { under = cap } }
