-- The dialog in which a file or a folder is chosen.

local core = require "tousle.native"
local paths = require "tousle.paths"
local platform = require "tousle.system.platform"
local project = require "tousle.cli.project"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local widgets = require "viewer.ui.widgets"

local browser = {}

---@class viewer.Choice
---@field title string
---@field verb string on its button
---@field wants? fun(name: string): any which files are listed; if absent, a folder is chosen
---@field projects? boolean a project's folder is chosen like a file
---@field path? string to start from
---@field done fun(path: string) what it raises is shown in the dialog

local MOST_LISTED = 2000

---@param folder string
---@param name string as it was typed, or pasted in the quotes that a file manager adds
---@return string
local function resolve(folder, name)
  name = paths.tidy(name:match('^"(.*)"$') or name)
  if name:find("^~/") or name == "~" then
    return paths.tidy(platform.home() or "") .. name:sub(2)
  end
  if name == "" then return folder end
  return paths.is_absolute(name) and name or folder:gsub("/$", "") .. "/" .. name
end

---@param own table
---@param folder string
local function visit(own, folder)
  own.folder, own.entries, own.complaint = core.real_path(folder) or own.folder, {}, nil
  for _, name in ipairs(core.list(own.folder)) do
    local path = resolve(own.folder, "./" .. name)
    local kind = not name:find("^%.") and core.stat(path)
    if kind and (kind ~= "file" or own.wants and own.wants(name)) then
      local is_project = own.projects and core.stat(path .. "/" .. project.SCRIPT)
      table.insert(
        own.entries,
        { name = name, path = path, opens = kind ~= "file", is_project = is_project }
      )
    end
  end
  table.sort(own.entries, function(a, b)
    if a.opens ~= b.opens then return a.opens end
    return a.name:lower() < b.name:lower()
  end)
  if paths.folder(own.folder) ~= own.folder then return end
  for letter in platform.drives:reverse():gmatch(".") do -- the top of a drive leads to the others
    local path = letter .. ":/"
    if path ~= own.folder and core.stat(path) then
      table.insert(own.entries, 1, { name = letter .. ":", path = path, opens = true })
    end
  end
end

---@param app viewer.App
---@param own table
local function accept(app, own)
  local path = resolve(own.folder, own.name)
  local kind = core.stat(path)
  local is_project = own.projects and core.stat(path .. "/" .. project.SCRIPT)
  if own.wants and kind and kind ~= "file" and not is_project then
    own.name, own.fresh = "", true
    return visit(own, path)
  end
  local ok, message = pcall(own.done, path)
  app:memory("browser").folder, own.complaint = own.folder, not ok and tostring(message)
  if ok then app.dialog = nil end
end

---@param app viewer.App
---@param own table
local function draw_entries(app, own)
  for index = 1, math.min(#own.entries, MOST_LISTED) do
    local entry, x, y = own.entries[index], ui.cursor()
    local right = x + ui.room()
    ui.rect(
      x + 2,
      y + 3,
      13,
      10,
      entry.opens and theme.accent or theme.dim,
      2,
      not entry.opens and 1 or nil
    )
    ui.move_to(x + 24, y)
    local pressed = ui.row(entry.name, own.name == entry.name)
    if entry.is_project then widgets.label_before(right - 6, y, "project", theme.dim) end
    if pressed and entry.opens and not entry.is_project then
      own.name = own.wants and "" or own.name
      return visit(own, entry.path)
    elseif pressed and own.name == entry.name then
      return accept(app, own)
    elseif pressed then
      own.name = entry.name
    end
  end
  if not own.entries[1] then ui.text("There is nothing to choose here.", theme.dim) end
  if own.entries[MOST_LISTED + 1] then ui.text("There are more; type the name.", theme.dim) end
end

---@param app viewer.App
---@param own table
local function draw(app, own)
  widgets.heading(own.title)
  if widgets.toggle("Up", false, "The folder that holds this one") then
    visit(own, paths.folder(own.folder))
  end
  if widgets.toggle("Home") then visit(own, resolve("", "~")) end
  ui.text(widgets.fit_end(own.folder, ui.room()), theme.dim)
  ui.separator()
  ui.child("entries " .. own.folder, 0, own.complaint and -76 or -36)
  draw_entries(app, own)
  ui.end_child()
  if own.complaint then
    ui.child("complaint", 0, 34)
    ui.text(own.complaint, theme.bad, true)
    ui.end_child()
  end
  ui.separator()
  ui.width(ui.room() - 192)
  if own.fresh then ui.focus() end
  local entered
  own.name, entered = ui.input("##name", own.name, "a name, or a whole path")
  own.fresh = entered
  ui.same_line()
  if ui.button("Cancel", false, 90) then app.dialog = nil end
  ui.same_line()
  if ui.button(own.verb .. "###accept", true, 90) or entered then accept(app, own) end
end

---@param app viewer.App
---@param choice viewer.Choice
function browser.open(app, choice)
  local own = setmetatable({ fresh = true, folder = "/" }, { __index = choice })
  own.name = choice.path and paths.base(choice.path) or ""
  local folder = choice.path and paths.folder(choice.path) or app:memory("browser").folder or "."
  while not core.stat(folder) and paths.folder(folder) ~= folder do
    own.name, folder = paths.base(folder) .. "/" .. own.name, paths.folder(folder)
  end
  visit(own, folder)
  function app.dialog()
    draw(app, own)
  end
end

return browser
