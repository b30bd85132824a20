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
      "q",
      "Put the tool down",
      function(app)
        app.tool = nil
      end,
    },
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
    local rows = {}
    for _, key in ipairs(app:keys()) do
      rows[#rows + 1] = key[2] and { widgets.key_name(key[1]), key[2] } or nil
    end
    local width = math.min(860, app.input.width - 24)
    ui.window("keys", (app.input.width - width) / 2, app.orbit.box[2] + 12, width, 0, "note")
    widgets.heading("Mouse and keys")
    local x, y = ui.cursor()
    local function row(name, help, column, line)
      local left, top = x + column * width / 2, y + 19 * line
      ui.label(left, top, name, theme.accent)
      ui.label(left + 70, top, widgets.fit(help, width / 2 - 84), theme.text)
    end
    local lines = math.ceil((#viewport.MOUSE + #rows) / 2)
    for index, entry in ipairs(viewport.MOUSE) do
      table.insert(rows, index, { entry[2], entry[1] })
    end
    for index, entry in ipairs(rows) do
      row(entry[1], entry[2], math.floor((index - 1) / lines), (index - 1) % lines)
    end
    ui.space(0, 19 * lines)
    if ui.button("Close") then toggle(app) end
    ui.end_window()
  end,
}
