-- The camera: it looks at a target from some distance, at angles like those of `tousle render`.

local camera = require "tousle.render.camera"
local vector = require "viewer.ui.vector"

---@class viewer.Orbit
---@field target number[]
---@field around number degrees from the front, towards the character's left
---@field above number degrees
---@field distance number
---@field fov number degrees from top to bottom
---@field parallel? boolean orthographic, at the scale that the target has
---@field box number[] the view's x, y, width and height in the window
local Orbit = {}
Orbit.__index = Orbit

local DEGREES_PER_POINT = 0.4

---@return number[] right
---@return number[] up
---@return number[] forward
function Orbit:axes()
  local around, above = math.rad(self.around), math.rad(self.above)
  local level = math.cos(above)
  local forward = { -math.sin(around) * level, -math.sin(above), -math.cos(around) * level }
  local right = { math.cos(around), 0, -math.sin(around) }
  return right, vector.cross(right, forward), forward
end

---@return number[]
function Orbit:position()
  return vector.add(self.target, select(3, self:axes()), -self.distance)
end

---The focal length, for a picture of this height.
---@param height? number the view's if absent
---@return number
function Orbit:focal(height)
  return (height or self.box[4]) / 2 / math.tan(math.rad(self.fov) / 2)
end

---The points in the window that a metre covers at a depth.
---@param depth number
---@return number
function Orbit:scale(depth)
  return self:focal() / (self.parallel and self.distance or math.max(depth, 0.02 * self.distance))
end

---Where a point of the world is in the window, and its depth.
---@param point number[]
---@return number x
---@return number y
---@return number depth
function Orbit:project(point)
  local right, up, forward = self:axes()
  local gap, box = vector.sub(point, self:position()), self.box
  local depth = vector.dot(gap, forward)
  local scale = self:scale(depth)
  return box[1] + box[3] / 2 + vector.dot(gap, right) * scale,
    box[2] + box[4] / 2 - vector.dot(gap, up) * scale,
    depth
end

---The point of the world at a place in the window and a depth. Rays start at depth 0.
---@param x number
---@param y number
---@param depth number
---@return number[]
function Orbit:unproject(x, y, depth)
  local right, up, forward = self:axes()
  local box, scale = self.box, (self.parallel and self.distance or depth) / self:focal()
  local point = vector.add(self:position(), forward, depth)
  point = vector.add(point, right, (x - box[1] - box[3] / 2) * scale)
  return vector.add(point, up, (box[2] + box[4] / 2 - y) * scale)
end

---@param dx number points that the mouse has moved
---@param dy number
function Orbit:turn(dx, dy)
  self.around = (self.around - dx * DEGREES_PER_POINT) % 360
  self.above = math.max(-89.9, math.min(89.9, self.above + dy * DEGREES_PER_POINT))
end

---@param dx number
---@param dy number
function Orbit:pan(dx, dy)
  local right, up = self:axes()
  local scale = self.distance / self:focal()
  self.target = vector.add(vector.add(self.target, right, -dx * scale), up, dy * scale)
end

---@param factor number above 1 to come closer
function Orbit:zoom(factor)
  self.distance = math.max(1e-3, math.min(1e6, self.distance / factor))
end

---Fills the view with a box, exactly as `tousle render` would.
---@param subject tousle.Box
function Orbit:frame(subject)
  local aim = camera.aim(subject, subject, {
    view = { self.around, self.above },
    size = { self.box[3], self.box[4] },
    camera = { fov = self.fov },
    zoom = 1,
  })
  self.target, self.distance = aim.target, vector.length(vector.sub(aim.position, aim.target))
end

---The camera as an option of `tousle.render`.
---@return string
function Orbit:as_lua()
  local from, to = self:position(), self.target
  local text =
    "camera = { position = { %.4f, %.4f, %.4f }, target = { %.4f, %.4f, %.4f }, fov = %g }"
  return text:format(from[1], from[2], from[3], to[1], to[2], to[3], self.fov)
end

---@param view number[] degrees around and above
---@param fov number
---@return viewer.Orbit
return function(view, fov)
  local made = { target = { 0, 0, 0 }, distance = 2, fov = fov, box = { 0, 0, 1, 1 } }
  made.around, made.above = view[1], view[2]
  return setmetatable(made, Orbit)
end
