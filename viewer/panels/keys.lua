-- The list of keys, and the keys that concern the window itself.

local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local viewport = require "viewer.ui.viewport"
local widgets = require "viewer.ui.widgets"

---@param app viewer.App
local function toggle(app)
  app:memory("keys").open = not app:memory("keys").open
end

---@type viewer.Panel
return {
  side = "view",
  order = 95,
  shown = function(app)
    return app:memory("keys").open
  end,
  keys = {
    { "h", "This list", toggle },
    { "f1", false, toggle },
    {
      "tab",
      "Hide the panels",
      function(app)
        app.bare = not app.bare
      end,
    },
    {
      "ctrl+c",
      "Copy the camera as Lua, for tousle.render",
      function(app)
        ui.copy(app.orbit:as_lua())
        app:tell("Copied the camera")
      end,
    },
    {
      "ctrl+q",
      "Quit",
      function(app)
        app.closed = true
      end,
    },
  },
  draw = function(app)
    local box = app.orbit.box
    local width = math.min(560, box[3] - 24)
    ui.window("keys", box[1] + (box[3] - width) / 2, box[2] + 12, width, 0, "note")
    widgets.heading("Mouse and keys")
    local x, y = ui.cursor()
    local top = y
    local function row(name, help, indent)
      ui.label(x, y, name, theme.accent)
      ui.label(x + indent, y, help, theme.text)
      y = y + 17
    end
    for _, entry in ipairs(viewport.MOUSE) do
      row(entry[2], entry[1], 80)
    end
    y = y + 8
    for _, key in ipairs(app:keys()) do
      if key[2] then row(key[1]:gsub("%f[%a]%a", string.upper), key[2], 80) end
    end
    ui.space(0, y - top)
    ui.end_window()
  end,
}
