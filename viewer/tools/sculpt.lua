-- Shapes tubes, or any hair, through the control curves of one level of its hierarchy.

local core = require "tousle.native"
local gestures = require "viewer.ui.gestures"
local graph = require "tousle.graph"
local grips = require "viewer.ui.grips"
local items = require "viewer.session.items"
local keying = require "viewer.session.keying"
local mirror = require "viewer.ui.mirror"
local outline = require "viewer.draw.outline"
local picking = require "viewer.ui.picking"
local sock = require "viewer.ui.sock"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local vector = require "viewer.ui.vector"
local widgets = require "viewer.ui.widgets"

local MODES = {
  { "pose", "Drag a thick control. Its hair bends, and keeps its length." },
  { "sketch", "Press on a control, and draw the shape that it should have." },
  { "offset", "Drag a control. Its hair goes exactly as far, and may stretch." },
  { "swell", "Drag right from a control to widen its group, and left to narrow it." },
  { "sock", "Click a control. Then drag a dot to move one circle, or a square to size it." },
}
local STILL = { 0, 0, 0 }
local MOST_TIPS, MOST_SEEN_THROUGH = 300, 24

---@class viewer.Sculpting
---@field mode string
---@field level integer
---@field levels integer
---@field active? integer the id of the control that was last pressed
---@field coloured? boolean
---@field controls { id: integer, points: number[][], point: number[], buried?: boolean }[] as grips at their tips
---@field circles viewer.Circle[]

---@param app viewer.App
---@return viewer.Sculpting
local function memory(app)
  return app:memory("sculpt", { mode = "pose", level = 1, levels = 0, controls = {}, circles = {} })
end

---@param by integer
---@return fun(app: viewer.App)
local function step(by)
  return function(app)
    local own = memory(app)
    own.level, own.active = math.max(1, math.min(own.level + by, own.levels)), nil
    app.session:refresh()
  end
end

---@param app viewer.App
---@return table[]
local function handles(app)
  local call, own, seconds = picking.subject(app), memory(app), app.session.timeline:seconds()
  if not call then return {} end
  local node, levels = call.value._node, 0
  local hair = graph.data(node, seconds)
  while core.hair_info(hair).attributes["level" .. levels + 1] do
    levels = levels + 1
  end
  own.levels, own.level = levels, math.max(1, math.min(own.level, levels))
  local level = levels > 0 and own.level or nil
  local controls = items.derive(node, "controls " .. (level or 0), function(value)
    return value:controls { level = level }
  end)
  local data, tips, circles = graph.data(controls, seconds), {}, {}
  local ids = core.hair_column(data)
  for index, id in ipairs(ids) do
    local points = (#ids <= MOST_TIPS or id == own.active) and core.hair_strand(data, index).points
    tips[#tips + 1] = points and { id = id, points = points, point = points[#points] } or nil
    if own.mode == "sock" and (id == own.active or #ids == 1) then
      own.active, circles = id, sock.fit(hair, level, id)
    end
  end
  own.controls, own.circles = tips, circles
  local groups = own.coloured and level and { name = "groups", node = node, thickness = 1.5 }
  if groups then groups.plot = "level" .. level end
  return { { name = "controls", node = controls, thickness = 4 }, groups or nil }
end

---@param app viewer.App
---@param call tousle.Call
---@param id? integer the one group to split
local function subdivide(app, call, id)
  local own = memory(app)
  local slot = gestures.new_slot(app, call, own.levels > 0 and "subdivide" or "hierarchy")
  gestures.preview(app, slot, { levels = own.levels == 0 and 1 or nil, id = id })
  own.level, own.active = own.levels + 1, nil
end

---@param app viewer.App
local function options(app)
  local own, call = memory(app), picking.subject(app)
  local mode = widgets.modes(MODES, own.mode)
  local switched =
    widgets.toggle("Groups", own.coloured, "Draw each group or tube in a colour of its own")
  if switched or mode ~= own.mode then
    own.mode, own.coloured = mode, switched and not own.coloured or not switched and own.coloured
    app.session:refresh()
  end
  if ui.button("Subdivide") and call then subdivide(app, call) end
  ui.tip("Split each of the finest groups into four")
  if call and own.active and own.level == own.levels then
    ui.same_line()
    if ui.button("Only this one") then subdivide(app, call, own.active) end
    ui.tip("Split the control that was last pressed, and no other")
  end
  -- These come last, so that their arrival moves no button from under the mouse.
  if own.levels > 0 then
    if widgets.toggle("<", false, "A coarser level (,)") then step(-1)(app) end
    ui.text(("level %d of %d"):format(own.level, own.levels))
    ui.same_line()
    if ui.button(">") then step(1)(app) end
    ui.tip("A finer level (.)")
  end
end

---The control under the mouse: by its tip, or else anywhere along it.
---@param app viewer.App
---@return { id: integer, points: number[][], point: number[] }?
local function control_under(app)
  local controls = picking.handles(app, "controls")
  local tip = grips.under(app, memory(app).controls) --[[@as any]]
  local hit = not tip and picking.strand(app, controls, 12)
  if not hit then return tip end
  return {
    id = hit.id,
    points = core.hair_strand(controls, hit.strand).points,
    point = hit.position,
  }
end

---The node that a gesture on one control goes to, with what that node holds already.
---@param app viewer.App
---@param call tousle.Call
---@param id? integer
---@param after? viewer.Slot that of the control that it mirrors
---@return table
local function part_for(app, call, id, after)
  local own = memory(app)
  local settings = own.levels > 0 and { level = own.level, id = id } or {}
  local name = (own.mode == "pose" or own.mode == "sketch") and "sculpt" or "offset"
  local slot = gestures.slot(app, call, name, function(address)
    local function same(option)
      return gestures.setting(app, address, option) == settings[option]
    end
    local scale = gestures.setting(app, address, "scale")
    local by_circle = type(scale) == "table" and scale.along ~= nil
    local clash = own.mode == "swell" and by_circle
      or own.mode == "sock" and scale and not by_circle
      or (app.session.replay.by_address[address] or {}).held
    return own.mode ~= "sketch" and not clash and same("level") and same("id") and same("to")
  end, after, mirror.is_on(app) and 2 or 1)
  settings.space = call.value._node.posed and "world" or nil -- as it is seen
  local part = { slot = slot, settings = settings }
  for _, option in ipairs { "tip", "move", "scale" } do
    part[option] = gestures.setting(app, slot.address, option)
  end
  return part
end

---@param app viewer.App
---@return table?
local function press(app)
  local own, call = memory(app), picking.subject(app)
  local circle = own.mode == "sock" and sock.under(app, own.circles)
  local grip = circle or control_under(app)
  if not (call and grip) then return nil end
  if not circle and own.active ~= grip.id then
    own.active = grip.id
    app.session:refresh()
  end
  if own.mode == "sock" and not circle then return nil end
  local gesture = { mode = own.mode, grip = grip, parts = { part_for(app, call, own.active) } }
  gesture.start, gesture.x = picking.beside(app, grip.point), app.input.x
  gesture.path = own.mode == "sketch" and { gestures.rounded(grip.points[1]) } or {}
  local twin = own.levels > 0 and mirror.twin(app, picking.handles(app, "controls"), own.active)
  if twin then
    gesture.parts[2] = part_for(app, call, twin.id, gesture.parts[1].slot)
    gesture.parts[2].root = twin.points[1]
  end
  return gesture
end

---@param app viewer.App
---@param gesture table
---@param part table a mirrored one has the `root` of its control
---@param point number[] where the mouse is
local function shape(app, gesture, part, point)
  local settings, moved = part.settings, vector.sub(point, gesture.start)
  if gesture.mode == "sock" then
    sock.drag(app, gesture, part, moved, part.root and mirror.offset(app, moved) or moved)
  elseif gesture.mode == "sketch" then
    local mask = keying.put(app, nil, 1, 0)
    settings.mask = mask ~= 1 and mask or nil
    settings.to = not part.root and gesture.path
      or util.map(gesture.path, function(at)
        local offset = mirror.offset(app, vector.sub(at, gesture.path[1]))
        return gestures.rounded(vector.add(part.root, offset))
      end)
  elseif gesture.mode == "swell" then
    local scale = (keying.now(app, part.scale) or 1) * 2 ^ ((app.input.x - gesture.x) / 100)
    settings.scale = keying.put(app, part.scale, gestures.rounded({ math.min(scale, 100) })[1], 1)
  else
    moved = part.root and mirror.offset(app, moved) or moved
    local tip = vector.add(keying.now(app, part.tip) or STILL, moved)
    settings.tip, gesture.path =
      keying.put(app, part.tip, gestures.rounded(tip), STILL), { gesture.start, point }
  end
end

---@param app viewer.App
---@param gesture table
local function drag(app, gesture)
  local point, spacing = picking.beside(app, gesture.start), 0.005 * app.orbit.distance
  if gesture.mode == "sketch" and not gestures.extend(gesture, point, spacing) then return end
  for _, part in ipairs(gesture.parts) do
    shape(app, gesture, part, point)
  end
  gestures.preview_all(app, gesture.parts)
end

---@param app viewer.App
---@param hovered boolean
local function overlay(app, hovered)
  local own = memory(app)
  for _, control in ipairs(own.controls) do
    local active, buried = control.id == own.active, picking.is_buried(app, control.point)
    if active or #own.controls <= MOST_SEEN_THROUGH then -- the mean of a patch lies under the skin
      outline.path(
        app.orbit,
        control.points,
        active and theme.text or theme.accent - 0x90,
        active and 2.5 or 1.5
      )
    end
    control.buried = buried
    if buried and not active then
      outline.dot(app.orbit, control.point, theme.accent - 0x90)
    elseif not (active and own.circles[1]) then
      grips.draw_one(app, control, theme.accent)
    end
  end
  if app.gesture then outline.path(app.orbit, app.gesture.path, theme.text) end
  if sock.draw(app, own.circles, hovered) or app.dragging or not hovered then return end
  local control = control_under(app)
  if control then picking.light_up(app, control.points, control.point) end
end

---@type viewer.Tool
return {
  name = "Sculpt",
  doc = "Shape tubes, or any hair, through the controls of one level.",
  hint = "Drag a control    Comma: coarser    Full stop: finer",
  order = 60,
  keyable = true,
  keys = { { ",", "A coarser level; . a finer", step(-1) }, { ".", false, step(1) } },
  subject = picking.subject,
  handles = handles,
  options = options,
  press = press,
  drag = drag,
  overlay = overlay,
}
