-- The row of switches at the top of the picture: the view, the guides, and what colours the hair.

local terms = require "tousle.field.terms"
local tousle = require "tousle"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

local SHADED, FIELD = "Shaded", "A field…"

---@param name string
---@return fun(app: viewer.App)
local function switch(name)
  return function(app)
    app.session.overlays[name] = not app.session.overlays[name]
    app.session:refresh()
  end
end

---Colours the hair by a field written in Lua, which may use the script's variables.
---@param session viewer.Session
---@param text string
local function plot_field(session, text)
  session:ask(function()
    local scope = setmetatable({ field = tousle.field }, { __index = session.variables })
    local chunk, message = load("return " .. text, "=field", "t", scope)
    local ok, result = false, message
    if chunk then
      ok, result = pcall(chunk)
    end
    if not (ok and terms.is_field(result)) then
      return session.warn(ok and text .. " is not a field" or tostring(result))
    end
    session.plot, session.warning = result, nil
    session:refresh()
  end)
end

---@param app viewer.App
local function choose_plot(app)
  local session, own = app.session, app:memory("plot", { text = "field.along()" })
  local names, choices = {}, { SHADED, FIELD }
  for _, item in ipairs(session.items) do
    names = util.merge(names, item.attributes)
  end
  for _, name in ipairs(util.sorted_keys(names)) do
    choices[#choices + 1] = name
  end
  ui.width(104)
  local current = type(session.plot) == "table" and FIELD or session.plot or SHADED
  local chosen = widgets.menu("plot", current --[[@as string]], choices)
  ui.tip("What colours the hair: its own look, an attribute or a field")
  ui.same_line()
  if chosen == FIELD then
    plot_field(session, own.text)
  elseif chosen then
    session.plot = chosen ~= SHADED and chosen or nil
    session:refresh()
  end
  if current ~= FIELD then return end
  local entered
  ui.width(150)
  own.text, entered = ui.input("##field", own.text, "a field, or a variable")
  ui.same_line()
  if entered then plot_field(session, own.text) end
end

local VIEWS = { "Front", "Back", "Left", "Right", "Top" }
local VIEW_KEYS = { Front = "1", Back = "ctrl+1", Left = "3", Right = "ctrl+3", Top = "7" }

---@param app viewer.App
local function choose_view(app)
  local orbit, around = app.orbit, app.orbit.around % 360
  local current = ({ [0] = "Front", [90] = "Left", [180] = "Back", [270] = "Right" })[around]
  current = current and (orbit.above >= 80 and "Top" or math.abs(orbit.above) <= 6 and current)
  ui.width(78)
  local chosen = widgets.menu("view", current or "View", VIEWS)
  ui.tip("Look from a side (1, 3, 7)")
  ui.same_line()
  if widgets.toggle("Ortho", orbit.parallel, "An orthographic view, with no perspective (5)") then
    app:press("5")
  end
  if chosen then app:press(VIEW_KEYS[chosen]) end
end

---@param id string
---@param value number from 0 to 100
---@param unit string
---@param tip string
---@return number
local function percentage(id, value, unit, tip)
  ui.width(104)
  value = math.max(0, math.min(ui.slider(id, value, 0, 100, 0, unit) or value, 100))
  ui.tip(tip)
  ui.same_line()
  return value
end

---@type viewer.Panel
return {
  side = "view",
  order = 80,
  shown = function(app)
    return not app.bare and app.step.name ~= "Start"
  end,
  keys = {
    { "g", "Guides", switch("guides") },
    { "n", "Frames along the strands", switch("frames") },
    { "c", "Colliders", switch("colliders") },
  },
  draw = function(app)
    local session, box = app.session, app.orbit.box
    ui.move_to(box[1] + 8, box[2] + 8)
    choose_view(app)
    if app.step.enter then return end -- such a step shows no hair
    if
      widgets.toggle("Guides", session.overlays.guides, "Show the guides through the hair (G)")
    then
      app:press("g")
    end
    choose_plot(app)
    local tip = "The percentage of hair that is drawn; the rest is made up in width"
    local drawn = percentage("##drawn", 100 * app.renderer.share, "% drawn", tip)
    if math.abs(drawn - 100 * app.renderer.share) > 1e-6 then
      app.renderer.share = math.max(drawn, 1) / 100
    end
    if not app.drawover then return end
    local own = app:memory("drawover")
    ui.move_to(box[1] + 8, box[2] + 36)
    own.opacity =
      percentage("##drawing", own.opacity or 55, "% opaque", "The drawover's opacity, in percent")
    if ui.button("Remove the drawing") then app.drawover = nil end
  end,
}
