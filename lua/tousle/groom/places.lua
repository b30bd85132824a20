-- Places and zones on a head, given by its landmarks so that they carry over to any other.

local errors = require "tousle.errors"
local field = require "tousle.field"
local math = require "tousle.math"
local op = require "tousle.graph.op"
local util = require "tousle.util"

local places = {}

---A direction in the head's own frame, in the world.
---@param head table landmarks
---@param way number[]
---@return number[]
function places.turned(head, way)
  local v = { way[1], way[2], way[3] }
  for axis, degrees in ipairs(head.tilt) do
    local a, b = axis % 3 + 1, (axis + 1) % 3 + 1
    local sin, cos = math.sin(math.rad(degrees)), math.cos(math.rad(degrees))
    v[a], v[b] = v[a] * cos - v[b] * sin, v[a] * sin + v[b] * cos
  end
  return v
end

---A field of cranium radii from the centre, along a direction in the head's frame.
---@param head table
---@param way number[]
---@param per? string
---@return tousle.Field
function places.axis(head, way, per)
  return field.plane { point = head.center, normal = places.turned(head, way), per = per }
    / head.radius
end

---@param height number cranium radii
---@param reach number
---@return number degrees
local function elevation(height, reach)
  return math.deg(math.atan(height / reach))
end

---Each is degrees round from the face and up from level, on the character's left.
---@type table<string, fun(head: table): number, number>
local LANDMARKS = {
  forehead = function(head)
    return 0, elevation(head.bridge + 0.62 * (1 - head.bridge), 0.8)
  end,
  brow = function(head)
    return 22, elevation(head.bridge + 0.15, 0.95)
  end,
  cheek = function(head)
    return 35, elevation(head.nose, 0.9)
  end,
  lip = function(head)
    return 0, elevation((head.nose + 2 * head.mouth) / 3, 1.05)
  end,
  temple = function(head)
    return 52, elevation(head.bridge + 0.4, 0.85)
  end,
  ear = function(head)
    return 90 - elevation((head.ear_front + head.ear_back) / 2, head.width),
      elevation(head.ear_top + 0.1, head.width)
  end,
  top = function()
    return 0, 90
  end,
  crown = function()
    return 180, 48
  end,
  back = function()
    return 180, 0
  end,
  nape = function(head)
    return 180, elevation(head.ear_bottom - 0.2, 0.7)
  end,
}

local NAMED = op.choice("place", util.sorted_keys(LANDMARKS), {})
local OFFSETS = {
  op.angle("around", { default = 0, doc = "Round from the face, towards the character's left." }),
  op.angle("up", { default = 0, doc = "Above level; past 90 it goes on down the back." }),
  op.angle("side", { default = 0, doc = "Out of that upright plane, to the left." }),
}

---A landmark's name; or a table of angles, which start from a landmark if it names one first.
places.option = op.type("place", function(_, value, path, place)
  if type(value) == "string" then value = { value } end
  if not util.is_plain(value) then
    errors.raise(
      place,
      "'%s' must be a place like \"crown\" or { around = 30, up = 45 }, not %s",
      path,
      errors.describe(value)
    )
  end
  local angles = util.merge(value)
  angles[1] = nil
  local checked = op.check(place, OFFSETS, angles, path .. ".")
  checked[1] = value[1] ~= nil and op.check_one(NAMED, value[1], path, place) or nil
  return checked
end)

---The unit vector from the cranium's centre to a checked place.
---@param head table
---@param place table
---@param mirrored? boolean
---@return number[]
function places.direction(head, place, mirrored)
  local around, up = 0, 0
  if place[1] then
    around, up = LANDMARKS[place[1]](head)
  end
  local side = math.rad(around == 180 and -place.side or place.side)
  around, up = math.rad(around + place.around), math.rad(up + place.up)
  local x, y, z = math.sin(side), math.cos(side) * math.sin(up), math.cos(side) * math.cos(up)
  x, z = x * math.cos(around) + z * math.sin(around), z * math.cos(around) - x * math.sin(around)
  return places.turned(head, { mirrored and -x or x, y, z })
end

---Each gives about how many cranium radii a root is inside the zone, from its place in the head's
---frame; `x` is the distance from the middle.
---@type table<string, fun(x: tousle.Field, y: tousle.Field, z: tousle.Field, head: table): tousle.Field>
local ZONES = {
  fringe = function(x, y, z)
    return (z - 0.9 * x * x - 0.33):min(y)
  end,
  temples = function(x, y, z, head)
    return (x - 0.6 * head.width):min(z - 0.2):min(0.55 - y):min(y - head.ear_top + 0.25)
  end,
  sides = function(x, y, z, head)
    return (x - 0.5 * head.width):min(0.58 - y):min(z + 0.45)
  end,
  top = function(_, y, z)
    return (y + 0.12 * z - 0.58):min(z + 0.45)
  end,
  crown = function(x, y, z)
    return 0.42 - (x * x + (0.67 * y + 0.74 * z) ^ 2 + (0.74 * y - 0.67 * z - 0.6):min(0) ^ 2) ^ 0.5
  end,
  back = function(_, y, z, head)
    return (-0.45 - z):min(0.5 - y):min(y - head.ear_bottom - 0.25)
  end,
  nape = function(_, y, z, head)
    return (head.ear_bottom + 0.25 - y):min(head.ear_back - z)
  end,
}

places.zones = util.sorted_keys(ZONES)

---1 inside a zone and 0 outside, with an edge that is `softness` metres wide.
---@param head table
---@param name string
---@param softness number
---@return tousle.Field
function places.zone(head, name, softness)
  local x, half = places.axis(head, { 1, 0, 0 }), softness / head.radius / 2
  local inside =
    ZONES[name](x:max(-x), places.axis(head, { 0, 1, 0 }), places.axis(head, { 0, 0, 1 }), head)
  return inside:ramp { { -half, 0 }, { half, 1 }, ease = true }
end

---The X of the plane that a scalp's head, or else its whole mesh, is mirrored in.
---@param scalp tousle.Value
---@return number
function places.middle(scalp)
  local node = scalp._node
  if node.layout.head or not node.body then return scalp:landmarks().center[1] end
  local box = node.body.value:stats().bounds
  return (box.min[1] + box.max[1]) / 2
end

---The landmarks of the scalp that some hair grows on.
---@param hair tousle.Value
---@return table
function places.head_of(hair)
  if not hair._node.scalp then
    errors.raise(op.place(), "this hair has no scalp; bind it to one first")
  end
  return hair._node.scalp.value:landmarks()
end

return places
