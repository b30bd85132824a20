-- The toolbar, which chooses the overlays and what colours the hair.

local terms = require "tousle.field.terms"
local theme = require "viewer.theme"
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
  ui.align()
  ui.text("  Colour", theme.dim)
  ui.same_line()
  ui.width(130)
  local current = type(session.plot) == "table" and FIELD or session.plot or SHADED
  local chosen = widgets.menu("plot", current --[[@as string]], choices)
  ui.same_line()
  if chosen == FIELD then
    plot_field(session, own.text)
  elseif chosen then
    session.plot = chosen ~= SHADED and chosen or nil
    session:refresh()
  end
  if current ~= FIELD then return end
  local entered
  ui.width(200)
  own.text, entered = ui.input("##field", own.text, "a field, or a variable")
  ui.same_line()
  if entered then plot_field(session, own.text) end
end

---@param direction "undo"|"redo"
---@return fun(app: viewer.App)
local function travel(direction)
  return function(app)
    local edits = app.session.edits
    if edits then edits[direction](edits) end
  end
end

---@type viewer.Panel
return {
  side = "top",
  order = 10,
  keys = {
    { "g", "Guides", switch("guides") },
    { "n", "Frames along the strands", switch("frames") },
    { "c", "Colliders", switch("colliders") },
    { "ctrl+z", "Undo; with Shift, redo", travel("undo") },
    { "ctrl+shift+z", false, travel("redo") },
    { "ctrl+y", false, travel("redo") },
  },
  draw = function(app)
    local session = app.session
    for _, overlay in ipairs {
      { "Guides", "Show the guides through the hair (G)" },
      { "Frames", "Show which way each strand is twisted (N)" },
      { "Colliders", "Show what the simulation collides with (C)" },
    } do
      local name = overlay[1]:lower()
      if widgets.toggle(overlay[1], session.overlays[name], overlay[2]) then switch(name)(app) end
    end
    choose_plot(app)
    ui.text("  Drawn", theme.dim)
    ui.same_line()
    ui.width(96)
    local percent = ui.slider("##drawn", 100 * app.renderer.share, 1, 100, 0)
    ui.tip("The percentage of hair that is drawn; the rest is made up in width")
    if percent then app.renderer.share = math.max(0.01, math.min(percent / 100, 1)) end
    if app.drawover then
      local own = app:memory("drawover")
      ui.same_line()
      ui.text("  Drawing", theme.dim)
      ui.same_line()
      ui.width(96)
      own.opacity = math.max(
        0,
        math.min(ui.slider("##drawing", own.opacity or 55, 0, 100, 0) or own.opacity or 55, 100)
      )
      ui.tip("The opacity of the drawover, in percent")
    end
    local x = ui.last_box()
    ui.same_line(math.max(app.input.width - (session.edits and 250 or 140), x + 110))
    if session.edits then
      if widgets.toggle("Undo", false, "Ctrl+Z") then travel("undo")(app) end
      if widgets.toggle("Redo", false, "Ctrl+Shift+Z") then travel("redo")(app) end
    end
    for _, panel in ipairs { { "Console", "console" }, { "Keys", "keys" } } do
      local own = app:memory(panel[2])
      if widgets.toggle(panel[1], own.open) then
        own.open, own.focus = not own.open, true
      end
    end
  end,
}
