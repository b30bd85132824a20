-- The tools, and the options of the one in hand.

local hand = require "viewer.hand"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.widgets"

---Tells the session what the tool needs of it, if that has changed.
---@param app viewer.App
local function equip(app)
  local own, session, tool = app:memory("tools"), app.session, app.tool or {}
  if own.tool == app.tool and (own.selected == app.selected or not app.tool) then return end
  own.tool, own.selected, session.at_rest = app.tool, app.selected, tool.at_rest
  session.handles = tool.handles and function()
    return tool.handles(app)
  end
  session:refresh()
end

---@param factor number
---@return fun(app: viewer.App)
local function resize(factor)
  return function(app)
    hand.brush(app).radius = hand.brush(app).radius * factor
  end
end

---@param app viewer.App
---@param own table
local function draw_switches(app, own)
  if widgets.toggle("Live", not own.paused, "Off, only the edited guides follow a gesture") then
    own.paused = not own.paused
  end
  if own.paused and widgets.toggle("Update hair") then
    app.session.viewed = nil
    app.session:refresh()
  end
  if
    app.tool.keyable and widgets.toggle("Key", own.keying, "Key gestures at the current frame")
  then
    own.keying = not own.keying
  end
  local subject = app.tool.handles and hand.subject(app, app.tool.at_rest)
  ui.text(
    subject and widgets.fit("on " .. subject.address:gsub("^.*/", ""), ui.room()) or "",
    theme.dim
  )
end

---@type viewer.Panel
return {
  side = "right",
  order = 20,
  shown = function(app)
    return app.session.edits
  end,
  keys = { { "[", "A smaller brush; ] a larger", resize(1 / 1.2) }, { "]", false, resize(1.2) } },
  draw = function(app)
    local names = util.map(app.plugins.tools, function(tool)
      return tool.name or tool.id
    end)
    widgets.heading("Tools")
    local current = app.tool and (app.tool.name or app.tool.id) or "Orbit"
    local chosen = hand.modes({ "Orbit", util.unpack(names) }, current)
    app.tool = nil
    for index, name in ipairs(names) do
      if name == chosen then app.tool = app.plugins.tools[index] end
    end
    equip(app)
    if not app.tool then return end
    ui.text(app.tool.doc or "", theme.dim, true)
    ui.push_id(chosen)
    if app.tool.options then app.tool.options(app) end
    ui.pop_id()
    draw_switches(app, app:memory("tools"))
  end,
}
