-- Lines in the world, drawn over the picture.

local colliders = require "tousle.motion.colliders"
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

---The two edges of a cylinder, as the camera sees them.
---@param orbit viewer.Orbit
---@param from number[]
---@param to number[]
---@param radius number
---@param color integer
local function sides(orbit, from, to, radius, color)
  local side = vector.unit(vector.cross(vector.sub(to, from), select(3, orbit:axes())))
  for _, reach in ipairs { radius, -radius } do
    outline.path(orbit, { vector.add(from, side, reach), vector.add(to, side, reach) }, color)
  end
end

---The part of a plane that is nearest to what the camera looks at.
---@param orbit viewer.Orbit
---@param point number[]
---@param normal number[]
---@param color integer
local function grid(orbit, point, normal, color)
  local gap = vector.dot(vector.sub(point, orbit.target), normal)
  local middle, size = vector.add(orbit.target, normal, gap), 0.03 * orbit.distance
  local u, v = across(normal)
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

---A ball, capsule or plane, as its row among the colliders draws it.
---@param orbit viewer.Orbit
---@param shape table
---@param color integer
function outline.shape(orbit, shape, color)
  assert(colliders.kind(shape)).draw(shape, {
    ball = function(center, radius)
      outline.ball(orbit, center, radius, color)
    end,
    sides = function(from, to, radius)
      sides(orbit, from, to, radius, color)
    end,
    grid = function(point, normal)
      grid(orbit, point, normal, color)
    end,
  })
end

return outline
