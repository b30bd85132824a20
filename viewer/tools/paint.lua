-- Paints on the scalp: where hair grows, or a multiplier for any option that takes a field. The skin
-- shows what is painted.

local brush = require "viewer.ui.brush"
local field = require "tousle.field"
local gestures = require "viewer.ui.gestures"
local mirror = require "viewer.ui.mirror"
local picking = require "viewer.ui.picking"
local skin_map = require "viewer.session.skin_map"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

local MODES = {
  { "multiply", "Thin or thicken the hair, or multiply a field of the selected node." },
  { "add", "Grow hair on bare skin, beyond the hairline too." },
  { "shave", "Leave the skin bare." },
}
local OPPOSITE = { add = "shave", shave = "add" }
local SHOWN_WHOLE = { density = true, mask = true } -- others are in units that the colours lack

---@param app viewer.App
---@return { mode: string, value: number, option?: string }
local function memory(app)
  return app:memory("paint", { mode = "multiply", value = 0 })
end

---The selected call, or else the one that grows most hair; its options that can be painted; and the
---one that is.
---@param app viewer.App
---@return tousle.Call?
---@return string[]
---@return string?
local function canvas(app)
  local call, names, chosen = app:selection(), {}, nil
  local most, calls = 0, call and call.steps or not call and app.session.replay.calls or {}
  for _, other in ipairs(calls) do
    local count = other.options.count or other.options.per_cm2 and 0 or math.huge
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
---@return tousle.Call?
local function subject(app)
  if memory(app).mode ~= "multiply" then return picking.scalp(app) end
  return (canvas(app))
end

---@param app viewer.App
---@return table[]
local function handles(app)
  local call, _, name = canvas(app)
  local scalp = call and name and call.tip._node.scalp
  if memory(app).mode ~= "multiply" or not (call and scalp) then
    call = picking.scalp(app)
    return { call and skin_map.of_field(call.value._node, field.attribute "scalp") }
  end
  local strokes = {}
  for _, edit in ipairs(app.session.replay.edits) do
    local ours = edit.node == call.address and edit.paint == name and not edit.muted
    strokes[#strokes + 1] = ours and edit.value or nil
  end
  local painted = field.strokes(strokes)
  return { skin_map.of_field(scalp, SHOWN_WHOLE[name] and call.given[name] or painted, painted) }
end

---@param app viewer.App
---@param gesture table
local function drag(app, gesture)
  local settings, hit = brush.settings(app), picking.surface(app)
  if not (hit and gestures.extend(gesture, hit.position, settings.radius / 3)) then return end
  local stroke = { path = gesture.path, radius = gestures.rounded({ settings.radius })[1] }
  if gesture.tool then
    stroke.tool, stroke.mirror = gesture.tool, mirror.is_on(app) or nil
    return gestures.preview(app, gesture.slot, nil, { { append = "strokes", value = stroke } })
  end
  stroke.value = gestures.rounded({ gesture.value })[1]
  stroke.strength = settings.strength < 1 and gestures.rounded({ settings.strength })[1] or nil
  local edits = { { paint = gesture.option, value = stroke } }
  if mirror.is_on(app) then
    local path = util.map(gesture.path, function(point)
      return gestures.rounded(mirror.point(app, point))
    end)
    edits[2] = { paint = gesture.option, value = util.merge(stroke, { path = path }) }
  end
  gestures.preview(app, gesture.slot, nil, edits)
end

---@param app viewer.App
---@return table?
local function press(app)
  local own, call, gesture = memory(app), subject(app), { path = {} }
  if own.mode ~= "multiply" then
    if not call then return app:tell("There is no scalp to paint on") end
    gesture.slot = gestures.slot(app, call, "draw")
    gesture.tool = app.input.ctrl and OPPOSITE[own.mode] or own.mode
  else
    gesture.option, gesture.value = select(3, canvas(app)), app.input.ctrl and 1 or own.value
    if not (call and gesture.option) then return nil end
    gesture.slot = { address = call.address }
  end
  drag(app, gesture)
  return gesture
end

---What the colours on the skin stand for.
local function draw_legend()
  local x, y = ui.cursor()
  local width = ui.room() / #skin_map.COLORS
  for index, label in ipairs { "0", "0.5", "1", "2" } do
    local color = 0
    for _, linear in ipairs(skin_map.COLORS[index]) do
      color = 256 * (color + math.floor(255 * linear ^ (1 / 2.2)))
    end
    ui.rect(x + (index - 1) * width, y + 2, 12, 12, color + 255, 3)
    ui.label(x + (index - 1) * width + 17, y, label, theme.dim)
  end
  ui.space(0, 16)
end

---@param app viewer.App
local function options(app)
  local own, call, names, name = memory(app), canvas(app)
  local mode, option = own.mode, own.option
  own.mode = widgets.modes(MODES, own.mode)
  if own.mode ~= "multiply" then
    brush.options(app, {})
  elseif call and name then
    widgets.field(call.operator.name)
    own.option = widgets.menu("option", name, names) or own.option
    widgets.field("times", "What the option is multiplied by under the brush")
    own.value = ui.slider("##times", own.value, 0, 3, 2) or own.value
    brush.options(app, { strength = true })
    draw_legend()
  else
    ui.text("This node has nothing to paint.", theme.warning)
  end
  if own.mode ~= mode or own.option ~= option then app.session:refresh() end
end

---@type viewer.Tool
return {
  name = "Paint",
  doc = "Paint where hair grows and how densely, or the mask or any field of the selected node.",
  hint = "Drag on the scalp: paint    Ctrl: paint back    [ ]: size",
  order = 50,
  at_rest = true,
  subject = subject,
  handles = handles,
  options = options,
  press = press,
  drag = drag,
  overlay = function(app, hovered)
    if hovered then brush.ring(app, picking.surface(app)) end
  end,
}
