-- The Sculpt tool's sock: circles along one control, each of which can be moved and sized alone.
-- They are the `move` and `scale` of an `offset` node.

local core = require "tousle.native"
local gestures = require "viewer.ui.gestures"
local grips = require "viewer.ui.grips"
local keying = require "viewer.session.keying"
local outline = require "viewer.draw.outline"
local task = require "tousle.graph.task"
local theme = require "viewer.theme"
local util = require "tousle.util"
local vector = require "viewer.ui.vector"

local sock = {}

local CIRCLES = 5 -- and one at the root, which stays
local STILL = { 0, 0, 0 }

---@class viewer.Circle
---@field center number[]
---@field axis number[]
---@field radius number

---The circles of a group, from its root. This runs inside a task.
---@param hair any
---@param level? integer
---@param id integer
---@return viewer.Circle[]
function sock.fit(hair, level, id)
  local job =
    core.sock_circles(hair, { level = level, id = level and { id }, circles = CIRCLES + 1 })
  local line = core.hair_strand(task.await(job, { label = "sock" }), 1)
  return util.map(line.points, function(point, index)
    local way = vector.sub(line.points[index + 1] or point, line.points[index - 1] or point)
    return {
      center = point,
      axis = vector.unit(way),
      radius = math.max(line.widths[index] / 2, 0.002),
    }
  end)
end

---@param app viewer.App
---@param circles viewer.Circle[]
---@return viewer.Grip[]
local function grips_of(app, circles)
  local list, right, _, forward = {}, app.orbit:axes()
  for index = 2, #circles do
    local circle = circles[index]
    local side = vector.cross(circle.axis, forward)
    side = vector.length(side) < 0.1 and right or vector.unit(side)
    local way = vector.dot(side, right) > 0 and 1 or -1
    local rim = vector.add(circle.center, side, way * circle.radius)
    local box, x, y = app.orbit.box, app.orbit:project(rim)
    if x > box[1] + box[3] - 10 or y < box[2] + 10 or y > box[2] + box[4] - 10 then
      rim = vector.add(circle.center, side, -way * circle.radius) -- within the view
    end
    list[#list + 1] = { index = index, point = circle.center, label = "move" }
    list[#list + 1] = { index = index, point = rim, resizes = true, label = "size" }
  end
  return list
end

---@param app viewer.App
---@param circles viewer.Circle[]
---@param hovered boolean
---@return boolean whether the mouse is on a grip
function sock.draw(app, circles, hovered)
  local gesture = app.gesture
  if gesture and gesture.circle then
    circles = util.merge(circles, { [gesture.grip.index] = gesture.circle })
  end
  local list = grips_of(app, circles)
  for index = 2, #circles do
    local circle = circles[index]
    outline.ring(app.orbit, circle.center, circle.axis, circle.radius, theme.collider)
  end
  for _, grip in ipairs(list) do
    grip.color = theme.collider
  end
  return grips.draw(app, list, hovered) ~= nil
end

---@param app viewer.App
---@param circles viewer.Circle[]
---@return viewer.Grip?
function sock.under(app, circles)
  local grip = grips.under(app, grips_of(app, circles))
  if grip then grip.circle = circles[grip.index] end
  return grip
end

---@param before any a list of settings, if there is one of the right length
---@param count integer
---@param neutral any
---@return any[] a copy
local function row_of(before, count, neutral)
  local row = {}
  for index = 1, count do
    row[index] = type(before) == "table" and #before == count and before[index] or neutral
  end
  return row
end

---Puts a dragged circle into the settings of one part of a gesture.
---@param app viewer.App
---@param gesture table with its `grip`
---@param part table with its `settings`, and the node's `move` and `scale` as they were
---@param moved number[] how far the grip has been dragged
---@param shift number[] the same, or its reflection
function sock.drag(app, gesture, part, moved, shift)
  local grip, circle = gesture.grip, gesture.grip.circle
  if grip.resizes then
    local radius = vector.length(vector.sub(vector.add(grip.point, moved), circle.center))
    local stops = row_of(part.scale and part.scale.along, CIRCLES + 1, 1)
    local scale = keying.now(app, stops[grip.index]) * radius / circle.radius
    scale = gestures.rounded({ math.max(0.02, math.min(scale, 100)) })[1]
    stops[grip.index] = keying.put(app, stops[grip.index], scale, 1)
    part.settings.scale, gesture.circle = { along = stops }, util.merge(circle, { radius = radius })
  else
    local moves, index = row_of(part.move, CIRCLES, STILL), grip.index - 1
    local offset = gestures.rounded(vector.add(keying.now(app, moves[index]), shift))
    moves[index] = keying.put(app, moves[index], offset, STILL)
    part.settings.move = moves
    gesture.circle = util.merge(circle, { center = vector.add(circle.center, moved) })
  end
end

return sock
