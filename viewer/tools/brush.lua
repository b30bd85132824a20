-- Each drag is one stroke of a `brush` node after the guides.

local hand = require "viewer.hand"
local outline = require "viewer.outline"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local widgets = require "viewer.widgets"

local MODES = { "comb", "curve", "cut", "grow", "shrink", "push", "pull", "relax", "recomb" }
local SCALES = { grow = 1.2, shrink = 0.8 }

---The point of hair or skin under the mouse.
---@param app viewer.App
---@return number[]?
local function under_mouse(app)
  local points = hand.brush(app).radius * app.orbit:focal() / app.orbit.distance
  local hit = hand.strand(app, hand.handles(app, "subject"), points) or hand.surface(app)
  return hit and hand.beside(app, hit.position)
end

---@param app viewer.App
---@param gesture table
local function drag(app, gesture)
  local brush, mode = hand.brush(app), gesture.mode
  -- Hair that is being dragged stays at one depth; other strokes go over its surface.
  local drags = mode == "comb" or mode == "curve"
  local point = not drags and under_mouse(app)
    or hand.beside(app, gesture.path[#gesture.path] or gesture.start)
  if not hand.extend(gesture, point, brush.radius / 4) or drags and #gesture.path < 2 then
    return
  end
  local stroke = {
    tool = SCALES[mode] and "scale" or mode,
    scale = SCALES[mode],
    path = gesture.path,
    radius = hand.rounded({ brush.radius })[1],
    strength = brush.strength,
    mirror = brush.mirror or nil,
    ids = hand.selection(app),
  }
  hand.preview(app, gesture.slot, nil, { { append = "strokes", value = stroke } })
end

---@type viewer.Tool
return {
  name = "Brush",
  doc = "Drag over the hair. Only selected strands move, if there are any.",
  order = 10,
  at_rest = true,
  handles = hand.guides,
  options = function(app)
    local own, brush = app:memory("brush mode", { mode = "comb" }), hand.brush(app)
    own.mode = hand.modes(MODES, own.mode)
    widgets.field("mirror", "Repeat each stroke on the other side of the head")
    if ui.checkbox("##mirror", brush.mirror) ~= nil then brush.mirror = not brush.mirror end
    hand.brush_options(app)
  end,
  press = function(app)
    local call = hand.subject(app, true)
    if not call then return nil end
    local gesture = { slot = hand.slot(app, call, "brush"), path = {} }
    gesture.mode = app:memory("brush mode", { mode = "comb" }).mode
    gesture.start = under_mouse(app) or app.orbit.target
    drag(app, gesture)
    return gesture
  end,
  drag = drag,
  overlay = function(app, hovered)
    if hovered then hand.brush_ring(app, app.gesture and app.gesture.path[#app.gesture.path]) end
    if app.gesture then outline.path(app.orbit, app.gesture.path, theme.text - 0x80) end
  end,
}
