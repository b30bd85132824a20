-- The head's landmarks as dots over the picture. Dragging one sets that member of the scalp's
-- `landmarks` in the side file.

local core = require "tousle.native"
local grips = require "viewer.ui.grips"
local outline = require "viewer.draw.outline"
local picking = require "viewer.ui.picking"
local places = require "tousle.groom.places"
local steps = require "viewer.ui.steps"
local task = require "tousle.graph.task"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local vector = require "viewer.ui.vector"

local REACH = 9 -- points round a dot that take the mouse

---@class viewer.Mark
---@field name string
---@field label string
---@field point number[]
---@field way? number[] metres that it moves when its value grows by 1; absent if it moves freely
---@field low? number
---@field high? number
---@field faces? number[] it is hidden when seen from the other side of this

---@param mesh any
---@param from number[]
---@param way number[]
---@param reach number
---@return number[]?
local function first_hit(mesh, from, way, reach)
  local aim = { from = from, direction = way, reach = reach }
  local hit = task.now(core.aim_at_mesh(mesh, aim), { label = "landmarks" })
  return hit.found and hit.position or nil
end

local FACE =
  { brow = "Brows", bridge = "Bridge", nose = "Nose tip", mouth = "Mouth", chin = "Chin" }

local CAPTIONS = { center = "Centre", radius = "Size", width = "Width", ear_top = "Ear" }
local EAR = { "ear_top", "ear_back", "ear_bottom", "ear_front", "ear_top" }

---@param app viewer.App
---@param head table as `scalp:landmarks()` gives it
---@return viewer.Mark[]
local function marks_of(app, head)
  local left, up = places.turned(head, { 1, 0, 0 }), places.turned(head, { 0, 1, 0 })
  local forward = places.turned(head, { 0, 0, 1 })
  local radius, mesh, marks = head.radius, (app:drawn()[1] or {}).data, {}
  local side = vector.dot(select(3, app.orbit:axes()), left) > 0.05 and -1 or 1
  local outward = vector.scale(left, side)
  local function at(x, y, z)
    local point = vector.add(head.center, outward, x * radius)
    return vector.add(vector.add(point, up, y * radius), forward, z * radius)
  end
  local function add(name, label, point, way, faces, low, high)
    way = way and vector.scale(way, radius)
    marks[#marks + 1] = { name = name, label = label, point = point, way = way, faces = faces }
    marks[#marks].low, marks[#marks].high = low or -2, high or 1
  end
  add("center", "Centre of the skull", head.center)
  add("radius", "Size", at(0, 1, 0), vector.scale(up, 1 / radius), nil, 1e-3, 1e3)
  add("width", "Width", at(head.width, 0.4, 0), outward, nil, 0.1, 3)
  for _, name in ipairs(util.sorted_keys(FACE)) do
    local across, lift = name == "brow" and -0.3 or 0, name == "chin" and 0.1 or 0
    local from = at(across, head[name] + lift, 2.5)
    local skin = mesh and first_hit(mesh, from, vector.scale(forward, -1), 2.1 * radius)
    local point = skin and vector.add(skin, up, -lift * radius) or at(across, head[name], 0.9)
    add(name, FACE[name], point, up, forward)
  end
  local height, depth = (head.ear_top + head.ear_bottom) / 2, (head.ear_front + head.ear_back) / 2
  local function on_side(y, z)
    local skin = mesh and first_hit(mesh, at(1.6, y, z), vector.scale(outward, -1), 1.3 * radius)
    return skin or at(head.width, y, z)
  end
  add("ear_top", "Top of the ear", on_side(head.ear_top, depth), up, outward)
  add("ear_bottom", "Lobe", on_side(head.ear_bottom, depth), up, outward)
  add("ear_front", "Front of the ear", on_side(height, head.ear_front), forward, outward)
  add("ear_back", "Back of the ear", on_side(height, head.ear_back), forward, outward)
  return marks
end

---@param number number
---@return number
local function rounded(number)
  return math.floor(number * 1e4 + 0.5) / 1e4
end

---The value that puts a mark under the mouse, or as near to that as its line goes.
---@param app viewer.App
---@param drag { mark: viewer.Mark, value: any, x: number, y: number }
---@return any
local function dragged(app, drag)
  local mark, dx, dy = drag.mark, app.input.x - drag.x, app.input.y - drag.y
  local x, y, depth = app.orbit:project(mark.point)
  if not mark.way then return util.map(app.orbit:unproject(x + dx, y + dy, depth), rounded) end
  local step = 1e-3 / vector.length(mark.way)
  local to_x, to_y = app.orbit:project(vector.add(mark.point, mark.way, step))
  local across, down = (to_x - x) / step, (to_y - y) / step
  local least = (0.3 * vector.length(mark.way) * app.orbit:scale(depth)) ^ 2 -- for a line seen end on
  local moved = (dx * across + dy * down) / math.max(across ^ 2 + down ^ 2, least)
  return math.max(mark.low, math.min(rounded(drag.value + moved), mark.high))
end

---A click says which head is meant: the middle of what lies under the mouse.
---@param app viewer.App
---@param call tousle.Call
local function point_at_head(app, call)
  local box, mesh = app.orbit.box, (app:drawn()[1] or {}).data
  ui.move_to(box[1], box[2])
  local hovered, _, pressed = ui.area("pointing", box[3], box[4])
  app.pointer = hovered and "cross" or app.pointer
  local hit = pressed and picking.surface(app)
  if not hit then return end
  local way =
    vector.unit(vector.sub(hit.position, app.orbit:unproject(app.input.x, app.input.y, 0)))
  local far = first_hit(mesh, vector.add(hit.position, way, 0.02), way, 1.2) or hit.position
  local middle = util.map(vector.scale(vector.add(hit.position, far), 0.5), rounded)
  assert(app.session.edits):tune(call, "landmarks.center", "set", middle)
  app:memory("landmarks").pointing = nil
  app.session:find("hair")
end

---@param app viewer.App
---@param call tousle.Call
---@param mark viewer.Mark
---@param value any
local function draw_mark(app, call, mark, value)
  local own, input, edits = app:memory("landmarks"), app.input, assert(app.session.edits)
  local path, x, y = "landmarks." .. mark.name, app.orbit:project(mark.point)
  ui.move_to(x - REACH, y - REACH)
  local hovered, held, pressed = ui.area("mark " .. mark.name, 2 * REACH, 2 * REACH)
  if pressed then own.drag = { mark = mark, value = value, x = input.x, y = input.y } end
  if held and own.drag and not pressed and (input.dx ~= 0 or input.dy ~= 0) then
    own.drag.now = dragged(app, own.drag)
    edits:tune(call, path, "set", own.drag.now)
  end
  local lit, resizes = hovered or held, mark.name == "radius" or mark.name == "width"
  local grip = { point = mark.point, label = mark.label, resizes = resizes }
  grips.draw_one(app, grip, edits:tuning(call.address, path) and theme.accent or theme.text, lit)
  local caption = not lit and (FACE[mark.name] or CAPTIONS[mark.name])
  if caption then
    local left = FACE[mark.name] and x - 16 - ui.measure(caption) or x + 16
    ui.rect(left - 5, y - 9, ui.measure(caption) + 10, 18, theme.glass, 4)
    ui.label(left, y - 7, caption, theme.text)
  end
  app.pointer = lit and "hand" or app.pointer
end

---@type viewer.Panel
return {
  side = "view",
  step = "Head",
  order = 20,
  draw = function(app)
    local own, call = app:memory("landmarks"), steps.scalp(app.session)
    if not (call and app.session.edits) then return end
    if own.pointing then return point_at_head(app, call) end
    if not ui.held() and not app.session:is_behind() then own.drag = nil end
    if not own.found then return end
    local head, drag = util.merge(own.found), own.drag
    if drag then head[drag.mark.name] = drag.now or drag.value end
    outline.ring(
      app.orbit,
      head.center,
      select(3, app.orbit:axes()),
      head.radius,
      theme.text - 0xA0
    )
    local marks, points = marks_of(app, head), {}
    for _, mark in ipairs(marks) do
      points[mark.name] = mark.point
    end
    outline.path(
      app.orbit,
      util.map(EAR, function(name)
        return points[name]
      end),
      theme.text - 0x60
    )
    for _, mark in ipairs(marks) do
      local turned_away = mark.faces and vector.dot(mark.faces, select(3, app.orbit:axes())) > 0.2
      if not turned_away then draw_mark(app, call, mark, head[mark.name]) end
    end
  end,
}
