-- A straight guide may stand for curled hair, which the attributes `curl_radius` and `curl_pitch`
-- describe. It then stretches and springs back as that helix would.

local field = require "tousle.field"
local terms = require "tousle.field.terms"

local curls = {}

-- A curl may open by this share of what would pull it straight, and by no more than this share of
-- its length.
local OPENING, MOST_GIVE = 0.5, 0.35

local radius = field.attribute("curl_radius", { default = 0 })
local pitch = field.attribute("curl_pitch", { default = 1 })

-- The squared cotangent of the helix's pitch angle.
local winding = (2 * math.pi) ^ 2 * radius * radius / (pitch * pitch):max(1e-8)

---The share of its length by which a guide may lengthen.
curls.GIVE = (OPENING * ((1 + winding) ^ 0.5 - 1)):min(MOST_GIVE)

---A guide's strain for each unit of tension, over its mass per metre. Pulling on a helix twists its
---fibre where it is flat, and bends it where it is steep.
---@param fibre table<string, any> `radius`, `density`, `young`, `shear` and `stiffness`
---@return tousle.Field
function curls.compliance(fibre)
  local width = terms.from(fibre.radius)
  return radius
    * radius
    * fibre.density
    / (width * width * fibre.stiffness)
    * (2 * winding / fibre.shear + 4 / terms.from(fibre.young))
end

return curls
