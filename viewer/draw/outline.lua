-- Lines in the world, drawn over the picture.

local ui = require("viewer.native").ui
local vector = require "viewer.ui.vector"

local outline = {}

---@param orbit viewer.Orbit
---@param points number[][]
---@param color integer
---@param thickness? number
function outline.path(orbit, points, color, thickness)
  local from_x, from_y, from_depth = 0, 0, -1
  for _, point in ipairs(points) do
    local x, y, depth = orbit:project(point)
    if depth > 0 and from_depth > 0 then ui.line(from_x, from_y, x, y, color, thickness or 1.3) end
    from_x, from_y, from_depth = x, y, depth
  end
end

---@param orbit viewer.Orbit
---@param point number[]
---@param color integer
function outline.dot(orbit, point, color)
  local x, y, depth = orbit:project(point)
  if depth > 0 then ui.circle(x, y, 2.5, color) end
end

---Two unit vectors across an axis.
---@param axis number[]
---@return number[]
---@return number[]
local function across(axis)
  local u = vector.unit(vector.cross(axis, { 0.01, 1, 0.02 }))
  return u, vector.unit(vector.cross(axis, u))
end

---@param orbit viewer.Orbit
---@param center number[]
---@param axis number[]
---@param radius number
---@param color integer
function outline.ring(orbit, center, axis, radius, color)
  local points, u, v = {}, across(axis)
  for step = 0, 48 do
    local angle = step * math.pi / 24
    points[step + 1] =
      vector.add(vector.add(center, u, radius * math.cos(angle)), v, radius * math.sin(angle))
  end
  outline.path(orbit, points, color, 1.6)
end

---@param orbit viewer.Orbit
---@param center number[]
---@param radius number
---@param color integer
function outline.ball(orbit, center, radius, color)
  outline.ring(orbit, center, select(3, orbit:axes()), radius, color)
  for _, axis in ipairs { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } do
    outline.ring(orbit, center, axis, radius, color - 0xA0)
  end
end

---A ball `{ center, radius }`, a capsule `{ from, to, radius }` or a plane `{ point, normal }`.
---@param orbit viewer.Orbit
---@param shape table
---@param color integer
function outline.shape(orbit, shape, color)
  if shape.center then return outline.ball(orbit, shape.center, shape.radius, color) end
  if shape.from then
    local side =
      vector.unit(vector.cross(vector.sub(shape.to, shape.from), select(3, orbit:axes())))
    for _, reach in ipairs { shape.radius, -shape.radius } do
      outline.path(
        orbit,
        { vector.add(shape.from, side, reach), vector.add(shape.to, side, reach) },
        color
      )
    end
    outline.ball(orbit, shape.from, shape.radius, color)
    return outline.ball(orbit, shape.to, shape.radius, color)
  end
  local gap = vector.dot(vector.sub(shape.point, orbit.target), shape.normal)
  local middle, size = vector.add(orbit.target, shape.normal, gap), 0.03 * orbit.distance
  local u, v = across(shape.normal)
  for step = -5, 5 do
    for _, axes in ipairs { { u, v }, { v, u } } do
      local at = vector.add(middle, axes[1], step * size)
      outline.path(
        orbit,
        { vector.add(at, axes[2], -5 * size), vector.add(at, axes[2], 5 * size) },
        color - 0x80
      )
    end
  end
end

return outline
