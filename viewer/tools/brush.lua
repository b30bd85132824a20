-- Each drag is one stroke of a `brush` node after the guides.

local brush = require "viewer.ui.brush"
local gestures = require "viewer.ui.gestures"
local mirror = require "viewer.ui.mirror"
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
  { "clump", "Draws the dense hair together into locks." },
  { "frizz", "Makes single hairs wander." },
  { "smooth", "Irons frizz and curl out of the dense hair." },
}
-- These work on the dense hair. Each has a size: its name, and its usual and greatest millimetres.
local DENSE =
  { clump = { "lock", 20, 60 }, frizz = { "wander", 6, 20 }, smooth = { "bends", 60, 150 } }
local SCALES = { grow = 1.2, shrink = 0.8 }

---@param app viewer.App
---@return { mode: string, through?: boolean, sizes: table<string, number> }
local function memory(app)
  return app:memory("brush mode", { mode = "comb", sizes = {} })
end

---@param app viewer.App
---@return tousle.Call?
local function subject(app)
  return DENSE[memory(app).mode] and picking.dense_subject(app) or picking.rest_subject(app)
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
    mirror = mirror.is_on(app) or nil,
    through = memory(app).through and gestures.rounded((select(3, app.orbit:axes()))) or nil,
    ids = not DENSE[mode] and picking.selection(app) or nil,
    size = DENSE[mode] and math.floor(10 * (memory(app).sizes[mode] or DENSE[mode][2])) / 1e4,
  }
  gestures.preview(app, gesture.slot, nil, { { append = "strokes", value = stroke } })
end

---@type viewer.Tool
return {
  name = "Brush",
  doc = "Comb, cut and shape the guides, or only the selected ones; clump, frizz and smooth the hair.",
  hint = "Drag: brush    [ ]: size    G: guides",
  order = 10,
  at_rest = true,
  subject = subject,
  handles = function(app)
    return picking.guides(app, true)
  end,
  options = function(app)
    local own = memory(app)
    own.mode = widgets.modes(MODES, own.mode)
    brush.options(app, { strength = true })
    local size = DENSE[own.mode]
    if size then
      widgets.field(size[1], "The size of the effect")
      local now = own.sizes[own.mode] or size[2]
      own.sizes[own.mode] = math.max(ui.slider("##size", now, 1, size[3], 1, " mm") or now, 0.1)
    end
    widgets.field("through", "Reach all the hair behind the ring, and not only the nearest")
    if ui.checkbox("##through", own.through) ~= nil then own.through = not own.through end
  end,
  press = function(app)
    local call = subject(app)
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
    if hovered then brush.ring(app, point and { position = point } or nil) end
    if app.gesture then outline.path(app.orbit, app.gesture.path, theme.text - 0x80) end
  end,
}
