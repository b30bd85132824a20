-- The body under a node's hand work, and the map from one body to another, which carries that work
-- along when the script moves or replaces the head.

local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local head = require "tousle.groom.head"
local math = require "tousle.math"
local places = require "tousle.groom.places"
local still = require "tousle.graph.still"
local task = require "tousle.graph.task"
local util = require "tousle.util"
local vector = require "tousle.vector"

local seats = {}

---@class tousle.Seat
---@field mesh string a digest of the mesh, before any `move`
---@field box number[][] its least and greatest corners then
---@field axes? number[][] where the moves have turned X, Y and Z, and taken the origin
---@field head? tousle.SeatHead

---@class tousle.SeatHead
---@field center number[]
---@field radius number
---@field tilt number[]
---@field brow number
---@field chin number
---@field skin number[] its distance from the centre in radii, in rings from the lowest up

local AROUND, RINGS, LOWEST = 16, 6, -35 -- rays in a ring; the last ring is at the top
seats.RAYS = AROUND * RINGS
local UNMOVED = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 }, { 0, 0, 0 } }

---@param number number
---@param per? number parts of one
---@return number
local function rounded(number, per)
  per = per or 1e6
  return math.floor(number * per + 0.5) / per
end

---@param point number[]
---@return number[] to a micrometre
function seats.rounded(point)
  return { rounded(point[1]), rounded(point[2]), rounded(point[3]) }
end

---@param axes number[][]
---@param way number[]
---@return number[]
local function turned(axes, way)
  local sum = vector.add(vector.scale(axes[1], way[1]), axes[2], way[2])
  return vector.add(sum, axes[3], way[3])
end

---@param axes number[][]
---@param way number[]
---@return number[]
local function unturned(axes, way)
  return { vector.dot(axes[1], way), vector.dot(axes[2], way), vector.dot(axes[3], way) }
end

---@param degrees number[] about X, Y and Z
---@return number[][]
local function axes_of(degrees)
  return util.map({ util.unpack(UNMOVED, 1, 3) }, function(axis)
    return places.turned({ tilt = degrees }, axis)
  end)
end

---The mesh that work on a value lies on, and the scalp if there is one.
---@param value tousle.Value
---@param as_groomed? boolean a mesh that has been moved counts as it stands, and not at rest
---@return tousle.Node? mesh
---@return tousle.Node? scalp
function seats.under(value, as_groomed)
  local node = value._node
  if node.type == "mesh" then return as_groomed and still.mesh(value)._node or node end
  return node.scalp and node.scalp.body or node.body, node.scalp
end

---Which mesh a node gives at rest, and where it stands. This runs inside a task.
---@param node tousle.Node
---@return tousle.Seat
function seats.identify(node)
  local axes, seconds = nil, nil
  while node.inputs[1] and node.inputs[1].type == "mesh" do
    local operator = node.op
    local through, at = nil, nil
    if operator.passes then
      through, at = operator.passes(node, seconds)
    end
    if through and not (operator.poses and not seconds) then
      node, seconds = through, at
    elseif operator.poses and not seconds or operator.kept.vertices and not operator.poses then
      node = node.inputs[1]
    elseif operator.role == "rigid" then
      local move, outer = graph.sample(node, node.options, seconds), axes or UNMOVED
      local own = axes_of(move.rotate)
      own[4] = vector.add(move.translate, vector.sub(move.pivot, turned(own, move.pivot)))
      axes = util.map(own, function(axis, index)
        return vector.add(turned(outer, axis), outer[4], index == 4 and 1 or 0)
      end)
      node = node.inputs[1]
    else
      break
    end
  end
  local found = graph.shared({ "seat", graph.key(node, seconds) }, function()
    local mesh = graph.data(node, seconds)
    local size = task.await(core.mesh_measure(mesh), node)
    local digest = task.await(core.mesh_digest(mesh), node).digest:sub(1, 16)
    return { mesh = digest, box = util.map({ size.min, size.max }, seats.rounded) }
  end)
  return { mesh = found.mesh, box = found.box, axes = axes and util.map(axes, seats.rounded) }
end

---@param ring number from 0
---@param step number
---@return number[]
local function ray(ring, step)
  local up, around =
    math.rad(LOWEST + (90 - LOWEST) * ring / (RINGS - 1)), 2 * math.pi * step / AROUND
  return { math.cos(up) * math.sin(around), math.sin(up), math.cos(up) * math.cos(around) }
end

---@param mesh tousle.Node
---@param scalp? tousle.Node
---@return tousle.SeatHead|false
local function measure_head(mesh, scalp)
  local known = scalp and scalp.layout.head
  local node = known or head.measure(mesh.value, {})._node
  local found = graph.data(node)
  if not known and (found.doubt or not found.has_face) then return false end
  local skin, bare, axes =
    {}, graph.data(head.bare(mesh.value, node.value)._node), axes_of(found.tilt)
  for index = 0, seats.RAYS - 1 do
    local way = turned(axes, ray(math.floor(index / AROUND), index % AROUND))
    local from = vector.add(found.centre, way, 0.6 * found.radius) -- inside, so as to miss the ears
    local aim = { from = from, direction = way, reach = 0.8 * found.radius }
    local hit = task.now(core.aim_at_mesh(bare, aim), mesh)
    skin[index + 1] = hit.found and rounded(0.6 + hit.distance / found.radius, 1e3) or 1
  end
  return {
    center = seats.rounded(found.centre),
    radius = rounded(found.radius),
    tilt = seats.rounded(found.tilt),
    brow = rounded(math.max(-0.5, math.min(found.brow or found.bridge, 0.5)), 1e3),
    chin = rounded(math.min(found.chin, -0.6), 1e3),
    skin = skin,
  }
end

---The whole record of a body. This runs inside a task.
---@param mesh tousle.Node
---@param scalp? tousle.Node
---@return tousle.Seat
function seats.measure(mesh, scalp)
  local seat, known = seats.identify(mesh), scalp and scalp.layout.head
  local key = { "seat's head", graph.key(mesh), known and graph.key(known) or "" }
  seat.head = graph.shared(key, function()
    local ok, found = pcall(measure_head, mesh, scalp)
    if not ok then errors.pass_on(found) end
    if not ok and not errors.status(found) then error(found, 0) end
    return { head = ok and found or nil }
  end).head
  return seat
end

---@param a tousle.Seat
---@param b tousle.Seat
---@return boolean
function seats.are_same(a, b)
  for index, axis in ipairs(a.axes or UNMOVED) do
    if vector.length(vector.sub(axis, (b.axes or UNMOVED)[index])) > 1e-7 then return false end
  end
  return a.mesh == b.mesh
end

---@param own tousle.SeatHead
---@param way number[] a unit vector in the head's frame
---@return number radii to the skin
---@return number trust in that, which ends below the lowest ring
local function skin_along(own, way)
  local ring = (math.deg(math.asin(math.max(-1, math.min(way[2], 1)))) - LOWEST) / (90 - LOWEST)
  ring = ring * (RINGS - 1)
  local step = math.atan(way[1], way[3]) / (2 * math.pi) * AROUND
  local low, left = math.max(0, math.min(math.floor(ring), RINGS - 2)), math.floor(step)
  local up, aside, sum = math.max(ring - low, 0), step - left, 0
  for row = 0, 1 do
    for column = 0, 1 do
      local share = (row == 1 and up or 1 - up) * (column == 1 and aside or 1 - aside)
      sum = sum + share * own.skin[(low + row) * AROUND + (left + column) % AROUND + 1]
    end
  end
  return sum, math.max(0, math.min(1 + ring, 1))
end

---@class tousle.Carrier
---@field point fun(point: number[]): number[]
---@field turn fun(way: number[]): number[]
---@field scale number

---Keeps a point's place among the landmarks, and its height above the skin.
---@param from tousle.SeatHead
---@param to tousle.SeatHead
---@return tousle.Carrier
local function head_to_head(from, to)
  local before, after = axes_of(from.tilt), axes_of(to.tilt)
  local function height(y)
    if y > 1 or y < from.chin then return y > 1 and y or y + to.chin - from.chin end
    local old, new = y > from.brow and 1 or from.chin, y > from.brow and 1 or to.chin
    return to.brow + (y - from.brow) / (old - from.brow) * (new - to.brow)
  end
  local function point(place)
    local old = vector.scale(unturned(before, vector.sub(place, from.center)), 1 / from.radius)
    local new = { old[1], height(old[2]), old[3] }
    local skin, trust = skin_along(from, vector.unit(old))
    local way, above = vector.unit(new), vector.length(old) - skin
    local lift = skin_along(to, way) + above - vector.length(new)
    new = vector.add(new, way, lift * trust * math.max(0, math.min(1.5 - math.abs(above), 1)))
    return vector.add(to.center, turned(after, new), to.radius)
  end
  local function turn(way)
    return turned(after, unturned(before, way))
  end
  return { point = point, turn = turn, scale = to.radius / from.radius }
end

---How work on one body goes onto another. A mesh that is no head is followed through its moves, and
---through a change of size or place that keeps its proportions; any other change leaves the work be.
---@param from tousle.Seat
---@param to tousle.Seat
---@return tousle.Carrier
function seats.carrier(from, to)
  if from.mesh ~= to.mesh and from.head and to.head then return head_to_head(from.head, to.head) end
  local old, new = vector.sub(from.box[2], from.box[1]), vector.sub(to.box[2], to.box[1])
  local scale = vector.length(new) / math.max(vector.length(old), 1e-9)
  local is_like = vector.length(vector.add(new, old, -scale)) < 0.01 * vector.length(new)
  local before, after = from.axes or UNMOVED, to.axes or UNMOVED
  local function point(place)
    place = unturned(before, vector.sub(place, before[4]))
    if is_like then place = vector.add(to.box[1], vector.sub(place, from.box[1]), scale) end
    return vector.add(after[4], turned(after, place))
  end
  local function turn(way)
    return turned(after, unturned(before, way))
  end
  return { point = point, turn = turn, scale = is_like and scale or 1 }
end

-- What the vectors in an edit stand for, by the name of their option or member.
local MEANINGS = { through = "direction", offset = "offset", tip = "offset", move = "offset" }
for _, name in ipairs { "path", "at", "center", "from", "to" } do
  MEANINGS[name] = "point"
end

---@param value any
---@param meaning? string
---@param by tousle.Carrier
---@return any the same table, if nothing in it has a place
local function carried(value, meaning, by)
  if type(value) ~= "table" then return value end
  local is_vector = #value == 3
  for axis = 1, 3 do
    is_vector = is_vector and type(value[axis]) == "number"
  end
  if is_vector then
    if not meaning then return value end
    local scale = meaning == "offset" and by.scale or 1
    return seats.rounded(
      meaning == "point" and by.point(value) or vector.scale(by.turn(value), scale)
    )
  end
  local copy, same = {}, true
  for key, part in pairs(value) do
    local inherits = type(key) == "number" or key == "keys"
    copy[key] = carried(part, inherits and meaning or MEANINGS[key], by)
    same = same and copy[key] == part
  end
  if same then return value end
  if type(copy.radius) == "number" then copy.radius = rounded(copy.radius * by.scale) end
  return copy
end

---An edit on another body. Colliders belong to the world, and stay.
---@param edit tousle.Edit
---@param by tousle.Carrier
---@return tousle.Edit the same, if nothing in it has a place
function seats.carry(edit, by)
  local path = edit.set or edit.shift or edit.append or edit.paint or edit.ball
  if not path or path:find("^colliders") then return edit end
  local meaning = MEANINGS[path:match("([%a_]+)[%d.]*$")]
  local value = carried(edit.value, meaning and edit.shift and "offset" or meaning, by)
  if value == edit.value then return edit end
  local made = util.merge(edit)
  made.value = value
  return made
end

local STAYING = { point = seats.rounded, turn = seats.rounded, scale = 1 }

---Whether anything in an edit has a place on the body.
---@param edit tousle.Edit
---@return boolean
function seats.has_place(edit)
  return seats.carry(edit, STAYING) ~= edit
end

return seats
