-- The tools, and the options of the one in hand.

local brush = require "viewer.ui.brush"
local mirror = require "viewer.ui.mirror"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local widgets = require "viewer.ui.widgets"

---Tells the session what the tool needs of it, if that has changed.
---@param app viewer.App
local function equip(app)
  local own, session, tool = app:memory("tools"), app.session, app.tool or {}
  if own.tool == app.tool and (own.selected == app.selected or not app.tool) then return end
  own.tool, own.selected, session.at_rest = app.tool, app.selected, tool.at_rest
  session.handles = app.tool
    and function()
      if mirror.is_on(app) then mirror.find(app) end
      return tool.handles and tool.handles(app)
    end
  session:refresh()
end

---@param factor number
---@return fun(app: viewer.App)
local function resize(factor)
  return function(app)
    brush.settings(app).radius = math.max(1e-4, math.min(brush.settings(app).radius * factor, 100))
  end
end

---@param app viewer.App
local function update(app)
  app.session.viewed = nil
  app.session:refresh()
end

---@param app viewer.App
local function toggle_mirror(app)
  mirror.settings(app).on = not mirror.is_on(app)
  app.session:refresh()
end

---@param app viewer.App
---@param own table
local function draw_switches(app, own)
  if widgets.toggle("Mirror", mirror.is_on(app), "Repeat gestures on the other side (M)") then
    toggle_mirror(app)
  end
  if widgets.toggle("Live", not own.paused, "Off, only the edited node follows a gesture") then
    own.paused = not own.paused
    if not own.paused then update(app) end
  end
  if own.paused and widgets.toggle("Update hair", false, "Bring the whole scene up to date") then
    update(app)
  end
  if
    app.tool.keyable and widgets.toggle("Key", own.keying, "Key gestures at the current frame")
  then
    own.keying = not own.keying
  end
  local address, timeline = own.touched or app.selected, app.session.timeline
  if
    app.tool.keyable and (app.session.edits:keyed(timeline.fps)[timeline.frame] or {})[address]
  then
    if widgets.toggle("Unkey", false, "Remove this frame's keys from " .. address) then
      app.session.edits:unkey(address, timeline.frame, timeline.fps)
    end
  end
  local subject = app.tool.subject and app.tool.subject(app)
  local name = subject and "on " .. subject.address:gsub("^.*/", "") or ""
  ui.text(widgets.fit(name, ui.room()), theme.dim)
  ui.tip("The node that the tool works on. Shift+click another in the graph to change it.")
end

---@type viewer.Panel
return {
  side = "right",
  order = 20,
  shown = function(app)
    return app.session.edits
  end,
  keys = {
    { "[", "A smaller brush; ] a larger", resize(1 / 1.2) },
    { "]", false, resize(1.2) },
    { "m", "Mirror the tools", toggle_mirror },
  },
  draw = function(app)
    local modes, tools = { { "Orbit" } }, {}
    local current = app.tool and (app.tool.name or app.tool.id) or "Orbit"
    for _, tool in ipairs(app.plugins.tools) do
      local name = tool.name or tool.id
      if name == current or not tool.shown or tool.shown(app) then
        modes[#modes + 1], tools[name] = { name, tool.doc }, tool
      end
    end
    widgets.heading("Tools")
    local chosen = widgets.modes(modes, current, 5)
    app.tool = tools[chosen]
    equip(app)
    if not app.tool then return end
    ui.push_id(chosen)
    if app.tool.options then app.tool.options(app) end
    ui.pop_id()
    draw_switches(app, app:memory("tools"))
  end,
}
