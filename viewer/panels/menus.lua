-- The bar at the top: the menus, the steps, and undo. An item of a menu presses its key.

local files = require "viewer.ui.files"
local paths = require "tousle.paths"
local steps = require "viewer.ui.steps"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local widgets = require "viewer.ui.widgets"

local HEIGHT = 22

---@param app viewer.App
---@param label string
---@param key string
---@param ticked? any
local function item(app, label, key, ticked)
  if ui.item(label, widgets.key_name(key), ticked) then app:press(key) end
end

---@param app viewer.App
local function file_menu(app)
  item(app, "Open…", "ctrl+o")
  local recent = app.preferences.recent
  if recent[1] then ui.separator() end
  for _, script in ipairs(recent) do
    ui.push_id(script)
    if ui.row(widgets.fit_end(script, 320)) then app:open(script) end
    ui.pop_id()
  end
  ui.separator()
  ui.disable(not app.session.path)
  item(app, "Export or render…", "ctrl+e")
  item(app, "Run the script again", "r")
  if ui.item("Copy the script's path", "") then ui.copy(app.session.path) end
  ui.end_disable()
  ui.separator()
  item(app, "Quit", "ctrl+q")
end

---@param app viewer.App
local function edit_menu(app)
  item(app, "Undo", "ctrl+z")
  item(app, "Redo", "ctrl+shift+z")
  ui.separator()
  item(app, "Find a node", "ctrl+f")
  item(app, "Bypass the node", "b", (app:selection() or {}).bypassed)
  item(app, "Copy the camera as Lua", "ctrl+c")
end

---@param app viewer.App
local function view_menu(app)
  local overlays = app.session.overlays
  item(app, "Frame the hair", "f")
  item(app, "Frame everything", "a")
  if ui.item("Keep moving hair in view", "", app.follows) then app.follows = not app.follows end
  ui.separator()
  for _, view in ipairs {
    { "Front", "1" },
    { "Back", "ctrl+1" },
    { "Left", "3" },
    { "Right", "ctrl+3" },
    { "Top", "7" },
  } do
    item(app, view[1], view[2])
  end
  item(app, "Orthographic", "5", app.orbit.parallel)
  ui.separator()
  item(app, "Guides", "g", overlays.guides)
  item(app, "Frames", "n", overlays.frames)
  item(app, "Colliders", "c", overlays.colliders)
  ui.separator()
  item(app, "Console", "f2", app:memory("console").open)
  item(app, "Hide the panels", "tab")
  if ui.item("Reset the panels' sizes", "") then
    app.preferences.sizes = {}
    app.preferences:save()
  end
end

---@param app viewer.App
local function tools_menu(app)
  ui.disable(not app.session.edits)
  item(app, "Orbit", "q", not app.tool)
  for _, tool in ipairs(app.plugins.tools) do
    ui.disable(tool.shown and not tool.shown(app))
    local key = widgets.key_name(tool.key or "")
    if ui.item(tool.name or tool.id or "", key, tool == app.tool) then app:take(tool) end
    ui.end_disable()
  end
  ui.end_disable()
end

---@param app viewer.App
local function help_menu(app)
  item(app, "Mouse and keys", "h")
  ui.separator()
  ui.text("Tousle " .. require("tousle").version, theme.dim)
end

local MENUS = {
  { "File", file_menu },
  { "Edit", edit_menu },
  { "View", view_menu },
  { "Tools", tools_menu },
  { "Help", help_menu },
}

---While one menu is open, the mouse need only pass over another's name to open that.
---@param app viewer.App
---@return number x where they end
local function draw_menus(app)
  local own, input, x, y = app:memory("menus"), app.input, ui.cursor()
  local open
  for _, menu in ipairs(MENUS) do
    local name, width = menu[1], ui.measure(menu[1]) + 16
    ui.move_to(x, y)
    local hovered, _, pressed = ui.area(name, width, HEIGHT)
    local passed = own.open and input.x >= x and input.x < x + width and input.y < y + HEIGHT
    if pressed or passed and own.open ~= name then ui.open_popup(name) end
    if hovered or own.open == name then ui.rect(x, y, width, HEIGHT, theme.hover, 4) end
    ui.label(x + 8, y + 4, name, theme.text)
    if ui.popup(name, x, y + HEIGHT + 4) then
      open = name
      menu[2](app)
      ui.end_popup()
    end
    x = x + width
  end
  own.open = open
  return x
end

---@param app viewer.App
---@param left number
---@param y number
---@return number x where they end
local function draw_steps(app, left, y)
  local session, shown, total = app.session, {}, 0
  for _, step in ipairs(steps.all) do
    if step.applies and step.applies(session) then
      shown[#shown + 1], total = step, total + ui.measure(step.name) + 24
    end
  end
  if #shown < 2 then return left end
  local x = math.max((app.input.width - total) / 2, left + 12)
  ui.rect(x - 2, y - 2, total + 4, HEIGHT + 4, theme.bar, 6)
  for _, step in ipairs(shown) do
    local width, waits = ui.measure(step.name) + 24, session.project.is_draft and step ~= app.step
    ui.move_to(x, y)
    local hovered, _, pressed = ui.area("step " .. step.name, width, HEIGHT)
    ui.tip(step.doc or "")
    if step == app.step or hovered and not waits then
      ui.rect(x, y, width, HEIGHT, step == app.step and theme.accent_dark or theme.field, 4)
    end
    ui.label(x + 12, y + 4, step.name, waits and theme.faint or theme.text)
    if pressed and waits then
      app:tell("Confirm the character first; that starts the project")
    elseif pressed and step ~= app.step then
      app:go(step.name)
    end
    x = x + width
  end
  return x
end

---@param direction "undo"|"redo"
---@return fun(app: viewer.App)
local function travel(direction)
  return function(app)
    app.session.project:travel(direction)
  end
end

---@type viewer.Panel
return {
  side = "top",
  order = 10,
  keys = {
    { "ctrl+o", "Open a character or a project", files.choose },
    {
      "ctrl+e",
      "Export or render",
      function(app)
        if app.session.path then app:go("Deliver") end
      end,
    },
    {
      "ctrl+s",
      false,
      function(app)
        local edits = app.session.edits
        app:tell(
          edits and "Saved already: each change goes to the script or to " .. paths.base(edits.path)
            or "There is no project to save yet"
        )
      end,
    },
    { "ctrl+z", "Undo; with Shift, redo", travel("undo") },
    { "ctrl+shift+z", false, travel("redo") },
    { "ctrl+y", false, travel("redo") },
  },
  draw = function(app)
    local session, y = app.session, select(2, ui.cursor())
    local x = draw_steps(app, draw_menus(app), y)
    local undoes = session.edits or session.project.setup
    ui.move_to(math.max(app.input.width - (undoes and 192 or 82), x + 12), y)
    if undoes then
      if widgets.toggle("Undo", false, "Ctrl+Z") then app:press("ctrl+z") end
      if widgets.toggle("Redo", false, "Ctrl+Shift+Z") then app:press("ctrl+shift+z") end
    end
    local console = app:memory("console")
    if widgets.toggle("Console", console.open, "A Lua prompt (F2)") then
      console.open, console.focus = not console.open, true
    end
  end,
}
