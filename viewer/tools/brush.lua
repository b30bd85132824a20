-- Each drag is one stroke of a `brush` node after the guides.

local brush = require "viewer.ui.brush"
local gestures = require "viewer.ui.gestures"
local outline = require "viewer.draw.outline"
local picking = require "viewer.ui.picking"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local widgets = require "viewer.ui.widgets"

local MODES = {
  { "comb", "Drags hair along, over the skin." },
  { "curve", "Lays hair along the line that you draw." },
  { "cut", "Ends hair where it first meets the brush." },
  { "grow", "Makes hair a fifth longer." },
  { "shrink", "Makes hair a fifth shorter." },
  { "push", "Presses hair towards the head." },
  { "pull", "Lifts hair away from the head." },
  { "relax", "Smooths out kinks." },
  { "recomb", "Turns hair back to how it lay before any stroke." },
}
local SCALES = { grow = 1.2, shrink = 0.8 }

---@param app viewer.App
---@return { mode: string, through?: boolean }
local function memory(app)
  return app:memory("brush mode", { mode = "comb" })
end

---The point of hair or skin under the mouse.
---@param app viewer.App
---@return number[]?
local function under_mouse(app)
  if memory(app).through then return picking.beside(app, app.orbit.target) end
  local points = brush.settings(app).radius * app.orbit:focal() / app.orbit.distance
  local hit = picking.strand(app, picking.handles(app, "subject"), points) or picking.surface(app)
  return hit and picking.beside(app, hit.position)
end

---@param app viewer.App
---@param gesture table
local function drag(app, gesture)
  local settings, mode = brush.settings(app), gesture.mode
  -- Hair that is being dragged stays at one depth; other strokes go over its surface.
  local drags = mode == "comb" or mode == "curve"
  local point = not drags and under_mouse(app)
    or picking.beside(app, gesture.path[#gesture.path] or gesture.start)
  if not gestures.extend(gesture, point, settings.radius / 4) or drags and #gesture.path < 2 then
    return
  end
  local stroke = {
    tool = SCALES[mode] and "scale" or mode,
    scale = SCALES[mode],
    path = gesture.path,
    radius = gestures.rounded({ settings.radius })[1],
    strength = settings.strength < 1 and gestures.rounded({ settings.strength })[1] or nil,
    mirror = settings.mirror or nil,
    through = memory(app).through and gestures.rounded((select(3, app.orbit:axes()))) or nil,
    ids = picking.selection(app),
  }
  gestures.preview(app, gesture.slot, nil, { { append = "strokes", value = stroke } })
end

---@type viewer.Tool
return {
  name = "Brush",
  doc = "Comb, cut and shape the guides; only the selected ones, if there are any.",
  hint = "Drag: brush    [ ]: size    G: guides",
  order = 10,
  at_rest = true,
  subject = picking.rest_subject,
  handles = function(app)
    return picking.guides(app, true)
  end,
  options = function(app)
    local own = memory(app)
    own.mode = widgets.modes(MODES, own.mode)
    brush.options(app, { strength = true, mirror = true })
    widgets.field("through", "Reach all the hair behind the ring, and not only the nearest")
    if ui.checkbox("##through", own.through) ~= nil then own.through = not own.through end
  end,
  press = function(app)
    local call = picking.rest_subject(app)
    if not call then return app:tell("There is no hair to brush") end
    local gesture = { slot = gestures.slot(app, call, "brush"), path = {} }
    gesture.mode = memory(app).mode
    gesture.start = under_mouse(app) or app.orbit.target
    drag(app, gesture)
    return gesture
  end,
  drag = drag,
  overlay = function(app, hovered)
    local point = app.gesture and app.gesture.path[#app.gesture.path]
      or hovered and not app.dragging and under_mouse(app)
    if hovered then brush.ring(app, point and { position = point } or nil, true) end
    if app.gesture then outline.path(app.orbit, app.gesture.path, theme.text - 0x80) end
  end,
}
