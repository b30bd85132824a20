-- Paints a multiplier on the scalp, for any option that takes a field.

local brush = require "viewer.ui.brush"
local gestures = require "viewer.ui.gestures"
local outline = require "viewer.draw.outline"
local picking = require "viewer.ui.picking"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

---@param app viewer.App
---@return table
local function memory(app)
  return app:memory("paint", { value = 0 })
end

---The selected call, or else the one that grows most hair; its options that can be painted; and the
---one that is.
---@param app viewer.App
---@return tousle.Call?
---@return string[]
---@return string?
local function canvas(app)
  local call, names, chosen = app:selection(), {}, nil
  local most = 0
  for _, other in ipairs(call and {} or app.session.replay.calls) do
    local count = other.options.count or math.huge
    if other.options.density and not other.operator.poses and count >= most then
      call, most = other, count
    end
  end
  for _, option in ipairs(call and call.operator.options or {}) do
    if
      option.field and (option.default or option.name == "mask" or call and call.given[option.name])
    then
      names[#names + 1] = option.name
      local usual = option.name == "density" or option.name == "mask"
      if
        option.name == memory(app).option
        or usual and chosen ~= memory(app).option
        or usual and not chosen
      then
        chosen = option.name
      end
    end
  end
  return call, names, chosen or names[1]
end

---@param app viewer.App
---@param gesture table
local function drag(app, gesture)
  local settings, hit = brush.settings(app), picking.surface(app)
  if not (hit and gestures.extend(gesture, hit.position, settings.radius / 3)) then return end
  local stroke = { path = gesture.path, radius = gestures.rounded({ settings.radius })[1] }
  stroke.value = gestures.rounded({ gesture.value })[1]
  stroke.strength = settings.strength < 1 and gestures.rounded({ settings.strength })[1] or nil
  local edits = { { paint = gesture.option, value = stroke } }
  if settings.mirror then
    local path = util.map(gesture.path, function(point)
      return gestures.rounded(brush.mirrored(app, point))
    end)
    edits[2] = { paint = gesture.option, value = util.merge(stroke, { path = path }) }
  end
  gestures.preview(app, gesture.slot, nil, edits)
end

---@type viewer.Tool
return {
  name = "Paint",
  doc = "Paint density on the scalp, or the mask or any field of the selected node.",
  hint = "Drag on the scalp: paint    Ctrl: paint back    [ ]: size",
  order = 50,
  at_rest = true,
  subject = function(app)
    return (canvas(app))
  end,
  options = function(app)
    local own, call, names, name = memory(app), canvas(app)
    if not (call and name) then return ui.text("This node has nothing to paint.", theme.warning) end
    widgets.field(call.operator.name)
    own.option = widgets.menu("option", name, names) or own.option
    widgets.field("times", "What the option is multiplied by under the brush")
    own.value = ui.slider("##times", own.value, 0, 2, 2) or own.value
    brush.options(app, { strength = true, mirror = true })
  end,
  press = function(app)
    local call, _, name = canvas(app)
    if not (call and name) then return nil end
    local gesture = { slot = { address = call.address }, option = name, path = {} }
    gesture.value = app.input.ctrl and 1 or memory(app).value
    drag(app, gesture)
    return gesture
  end,
  drag = drag,
  overlay = function(app, hovered)
    if hovered then brush.ring(app, picking.surface(app), true) end
    if app.gesture then outline.path(app.orbit, app.gesture.path, theme.text - 0x80) end
  end,
}
