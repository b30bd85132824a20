-- Over the picture: errors with their line of source, the tool's keys, what is being viewed, and a plot's scale.

local core = require "tousle.native"
local files = require "viewer.ui.files"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local widgets = require "viewer.ui.widgets"

local chip = widgets.chip

---The line that a message starts by naming.
---@param message string
---@return string?
local function line_of(message)
  local path, wanted = message:match("^(.-):(%d+):")
  local file = path and core.stat(path) == "file" and io.open(path, "rb")
  if not file then return nil end
  local number, found = 0, nil
  for line in file:lines() do
    number = number + 1
    if number == tonumber(wanted) then
      found = ("%d  %s"):format(number, line:match("%S.*") or "")
    end
    if found then break end
  end
  file:close()
  return found
end

---@param app viewer.App
---@param message string
local function draw_failure(app, message)
  local box, own = app.orbit.box, app:memory("failure")
  if own.message ~= message or own.began ~= app.session.began then
    own.message, own.began, own.line = message, app.session.began, line_of(message)
  end
  ui.window("failure", box[1] + 12, box[2] + 40, math.max(box[3] - 24, 40), 0, "note")
  ui.text(message:sub(1, 1500), theme.bad, true)
  if own.line then
    ui.font("mono")
    ui.text(widgets.fit(own.line, ui.room()))
    ui.font()
  end
  if #app.session.items > 0 then ui.text("Showing the last hair that worked.", theme.dim) end
  local session = app.session
  if session.failure and session.project:was_just_changed() then
    if ui.button("Undo that change") then session.project:travel("undo") end
  elseif session.path and not (session.edits or session.items[1]) then
    if ui.button("Open another file…") then files.choose(app) end
  end
  ui.end_window()
end

-- The stops of the ramp in core/render/display.c, as sRGB.
local RAMP = { 0x302789FF, 0x2795BCFF, 0x7CDA6CFF, 0xFFE73FFF }

---@param item viewer.Item
---@param x number
---@param y number
local function draw_scale(item, x, y)
  chip(x, y, ("%s   %.3g %s %.3g"):format(item.plot, item.low, (" "):rep(22), item.high))
  x = x + 14 + ui.measure(("%s   %.3g "):format(item.plot, item.low))
  local width = (ui.measure((" "):rep(22)) - 8) / #RAMP
  for index, color in ipairs(RAMP) do
    ui.rect(x + (index - 1) * width, y + 8, width, 9, color)
  end
end

---@type viewer.Panel
return {
  side = "view",
  order = 90,
  draw = function(app)
    local session, box = app.session, app.orbit.box
    local x, y = box[1] + 12, box[2] + box[4] - 37
    if app.tool and not app.bare then
      local hint = (app.tool.hint and app.tool.hint .. "    " or "") .. "Alt+drag: orbit"
      chip(x, y, widgets.fit(hint, box[3] - 44))
      y = y - 31
    end
    if
      not app.tool
      and not app.bare
      and app.step.name ~= "Start"
      and not app:memory("view").turned
    then
      chip(
        x,
        y,
        widgets.fit("Drag: orbit    Right drag: pan    Wheel: zoom    F: frame", box[3] - 44)
      )
      y = y - 31
    end
    if session.viewed and not app.bare then
      chip(x, y, ("At %s   Esc shows the scene"):format(widgets.fit(session.viewed, box[3] / 2)))
      y = y - 31
    end
    for _, item in ipairs(app:drawn()) do
      if item.plot and not item.color and item.high > item.low then
        draw_scale(item, x, y)
        break
      end
    end
    local message = session.failure or app.plugins.failure
    if message then draw_failure(app, message) end
  end,
}
