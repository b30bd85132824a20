-- Moves, sizes and keys blend balls, grabs and colliders, whether the script wrote them or not.

local gestures = require "viewer.ui.gestures"
local grips = require "viewer.ui.grips"
local keying = require "viewer.session.keying"
local mirror = require "viewer.ui.mirror"
local outline = require "viewer.draw.outline"
local picking = require "viewer.ui.picking"
local shapes = require "viewer.session.shapes"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local vector = require "viewer.ui.vector"
local widgets = require "viewer.ui.widgets"

local MODES = {
  { "move", "Drag a dot to move a ball, grab or collider, and a square to size it." },
  { "new ball", "Click to confine the selected node, such as a blend, to a ball." },
  { "new grab", "Click the hair to take hold of it at this frame. Then drag at later frames." },
}
local STILL, BALL_RADIUS, GRAB_RADIUS, GRAB_SECONDS = { 0, 0, 0 }, 0.1, 0.04, 1

---@param app viewer.App
---@return { mode: string, shapes: viewer.Shape[], active?: string }
local function memory(app)
  return app:memory("move", { mode = "move", shapes = {} })
end

---@param call? tousle.Call
---@param name string
---@return boolean
local function has_option(call, name)
  for _, option in ipairs(call and call.operator.options or {}) do
    if option.name == name and (option.field or option.item) then return true end
  end
  return false
end

---The call that a new ball or grab would go to.
---@param app viewer.App
---@return tousle.Call?
local function target(app)
  local mode, call = memory(app).mode, app:selection()
  if mode ~= "new grab" then
    return mode == "new ball" and has_option(call, "mask") and call or nil
  end
  if has_option(call, "grabs") then return call end
  local calls = app.session.replay.calls
  for index = #calls, 1, -1 do
    if has_option(calls[index], "grabs") then return calls[index] end
  end
end

---@param app viewer.App
---@param shape viewer.Shape
---@return integer
local function color_of(app, shape)
  local during, now = shape.now.during, app.session.timeline:seconds() + 1e-5
  if during then
    return (now < during[1] or now > (during[2] or math.huge)) and theme.dim or theme.good
  end
  return shape.option == "colliders" and theme.collider or theme.accent
end

---@param app viewer.App
---@param shape viewer.Shape
---@param now table
---@param list viewer.Grip[]
local function add_grips(app, shape, now, list)
  local name = ("%s: %s"):format(shape.call.address:gsub("^.*/", ""), shape.option)
  local base = { shape = shape, color = color_of(app, shape), label = name }
  for _, member in ipairs(shapes.PLACES) do
    if type(now[member]) == "table" then
      list[#list + 1] = util.merge(base, { member = member, point = now[member] })
    end
  end
  if type(now.radius) ~= "number" or now.point then return end
  local rim = vector.add(now.center or now.from, (app.orbit:axes()), now.radius)
  list[#list + 1] = util.merge(base, { member = "radius", point = rim, resizes = true })
end

---@param app viewer.App
---@param kind string
---@return table?
local function create(app, kind)
  local call, own = target(app), memory(app)
  local hit = picking.strand(app, picking.handles(app, "target"), 20)
  if not (call and (hit or kind == "new ball")) then
    return app:tell(call and "Click on the hair" or "There is no node to give it to")
  end
  hit = hit or picking.surface(app) or { position = app.orbit.target }
  local now, more = keying.rounded(app.session.timeline:seconds()), {}
  local place = picking.beside(app, hit.position)
  for index, center in ipairs(util.map({ place, mirror.other(app, place) }, gestures.rounded)) do
    if kind == "new grab" then
      local value = { center = { keys = { { now, center } }, ease = true }, radius = GRAB_RADIUS }
      value.during = { now, keying.rounded(now + GRAB_SECONDS) }
      more[index] = { append = "grabs", value = value }
    else
      local value = { center = keying.put(app, nil, center), radius = BALL_RADIUS }
      more[index] = { ball = "mask", value = value }
    end
  end
  gestures.preview(app, { address = call.address }, nil, more)
  own.mode, own.active = "move", nil
end

---The same grip of a like shape on the other side of the mirror, if there is one.
---@param app viewer.App
---@param grip viewer.Grip
---@param list viewer.Grip[]
---@return viewer.Grip?
local function twin_of(app, grip, list)
  local function place(own)
    return own.resizes and (own.shape.now.center or own.shape.now.from) or own.point
  end
  local wanted, found = mirror.other(app, place(grip)), nil
  local least = assert(grip.shape).now.radius or GRAB_RADIUS
  for _, other in ipairs(wanted and list or {}) do
    local gap = vector.length(vector.sub(place(other), assert(wanted)))
    local alike = other.member == grip.member and other.shape.option == grip.shape.option
    if alike and other.shape ~= grip.shape and gap < least then
      found, least = other, gap
    end
  end
  return found
end

---@param app viewer.App
---@return table?
local function press(app)
  local own, list = memory(app), {}
  if own.mode ~= "move" then return create(app, own.mode) end
  for _, shape in ipairs(own.shapes) do
    add_grips(app, shape, shape.now, list)
  end
  local grip = grips.under(app, list)
  if not grip then return nil end
  own.active, app.selected = grip.shape.id, grip.shape.call.address
  app:memory("tools").touched = app.selected
  local gesture = { start = picking.beside(app, grip.point) }
  for index, held in ipairs { grip, twin_of(app, grip, list) } do
    local before = shapes.setting(assert(app.session.edits), held.shape, held.member)
    gesture[index] = { grip = held, now = util.merge(held.shape.now), before = before }
  end
  return gesture
end

---@param app viewer.App
---@param part table one grip of a gesture
---@param moved number[]
---@return any the new setting of its member
local function dragged(app, part, moved)
  local shape, member, before = part.grip.shape, part.grip.member, part.before
  local driven = shapes.is_driven(shape, member)
  if member == "radius" then
    local rim = vector.add(part.grip.point, moved)
    local radius =
      math.max(vector.length(vector.sub(rim, shape.now.center or shape.now.from)), 1e-3)
    local value =
      gestures.rounded({ driven and (before or 1) * radius / shape.now.radius or radius })
    part.now.radius = radius
    return driven and value[1] or keying.put(app, before, value[1])
  end
  part.now[member] = vector.add(shape.now[member], moved)
  local value = driven and vector.add(keying.now(app, before) or STILL, moved) or part.now[member]
  return keying.put(app, before, gestures.rounded(value), driven and STILL or nil)
end

---@param app viewer.App
---@param gesture table
local function drag(app, gesture)
  local moved, edits =
    vector.sub(picking.beside(app, gesture.start), gesture.start), app.session.edits
  for index, part in ipairs(gesture) do
    local shift = index > 1 and not part.grip.resizes and mirror.offset(app, moved) or moved
    local value = dragged(app, part, shift)
    shapes.change(assert(edits), part.grip.shape, part.grip.member, value, index > 1)
  end
end

---@param app viewer.App
---@param shape viewer.Shape
local function draw_times(app, shape)
  local timeline, during = app.session.timeline, shape.now.during
  local first = math.floor(during[1] * timeline.fps + 0.5)
  local last = during[2] and math.floor(during[2] * timeline.fps + 0.5) or timeline.last + 1
  widgets.field("takes hold", "The frame at which it closes")
  local from = ui.slider("##takes hold", first, timeline.first, timeline.last, 0)
  widgets.field("lets go")
  local to = ui.slider("##lets go", last, timeline.first, timeline.last + 1, 0)
  if not (from or to) then return end
  first, last = math.min(from or first, last - 1), math.max(to or last, first + 1)
  local times = { keying.rounded(first / timeline.fps), keying.rounded(last / timeline.fps) }
  shapes.change(assert(app.session.edits), shape, "during", times)
end

---@param app viewer.App
local function options(app)
  local own, edits = memory(app), assert(app.session.edits)
  local before = own.mode
  own.mode = widgets.modes(MODES, own.mode)
  if own.mode ~= before then app.session:refresh() end
  if own.mode ~= "move" and not target(app) then
    local text = own.mode == "new ball" and "Shift+click a node that has a mask."
    return ui.text(text or "The script simulates nothing.", theme.warning, true)
  end
  for _, shape in ipairs(own.mode == "move" and own.shapes or {}) do
    if shape.id == own.active and shape.now.during then draw_times(app, shape) end
    if shape.id == own.active and shape.edit and ui.button("Delete it") then
      local saved = shapes.saved(edits, shape)
      edits:preview(edits:changed(function(edit)
        return edit == saved
      end))
    end
  end
end

---@param app viewer.App
---@param hovered boolean
local function overlay(app, hovered)
  local own, held, list = memory(app), {}, {}
  for _, part in ipairs(app.gesture or {}) do
    held[part.grip.shape.id] = part.now
  end
  for _, shape in ipairs(own.shapes) do
    local now = held[shape.id] or shape.now
    if now.radius or now.point then outline.shape(app.orbit, now, color_of(app, shape)) end
    if shape.id == own.active and shape.trail then
      outline.path(app.orbit, shape.trail, theme.text - 0x70)
    end
    add_grips(app, shape, now, list)
  end
  grips.draw(app, list, hovered and own.mode == "move")
end

---@type viewer.Tool
return {
  name = "Move",
  doc = "Move, size and key blend balls, grabs and colliders.",
  hint = "Dot: move    Square: size",
  order = 70,
  keyable = true,
  handles = function(app)
    local session, own, call = app.session, memory(app), target(app)
    own.shapes = shapes.find(session.replay, session.timeline:seconds())
    for _, shape in ipairs(own.shapes) do
      shape.trail = shape.id == own.active and shapes.trail(shape, session.timeline) or nil
    end
    call = call and call.operator.name == "shot" and picking.subject(app) or call
    local node = call and call.value._node
    return { node and node.type == "hair" and { name = "target", node = node } or nil }
  end,
  options = options,
  press = press,
  drag = drag,
  overlay = overlay,
}
