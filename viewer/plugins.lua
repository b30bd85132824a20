-- Panels and tools: Lua files in viewer/panels and viewer/tools, beside the script, on TOUSLE_PATH
-- or among those shipped. They are loaded again when they change, and their errors are contained.

local errors = require "tousle.errors"
local library = require "tousle.script.library"
local loader = require "tousle.script.loader"
local paths = require "tousle.paths"
local core = require "tousle.native"
local script = require "tousle.script"
local util = require "tousle.util"
local watch = require "viewer.session.watch"
local window = require("viewer.native").window

---@class viewer.Panel
---@field side "top"|"left"|"right"|"bottom"|"status"|"view" the last is drawn over the picture
---@field step? string the only step that shows it; one at the left or right is in "Groom" if absent
---@field order? number among those on its side; 50 if absent
---@field height? number of one at the bottom
---@field shown? fun(app: viewer.App): any
---@field draw fun(app: viewer.App)
---@field keys? { [1]: string, [2]: string|false, [3]: fun(app: viewer.App) }[] key, help, action
---@field id? string its file's name, set when it is loaded

---@class viewer.Plugins
---@field panels viewer.Panel[]
---@field tools viewer.Tool[]
---@field failure? string
---@field private unloaded? string why one of them could not be loaded
---@field watch viewer.Watch
---@field folder? string
local Plugins = {}
Plugins.__index = Plugins

-- For the shipped tools that do not name a key of their own.
local TOOL_KEYS = {
  brush = "v",
  card = "k",
  draw = "d",
  faces = "u",
  guides = "l",
  move = "w",
  paint = "p",
  point = "t",
  sculpt = "e",
  select = "s",
}

---@param kind string
---@return table[]
function Plugins:load(kind)
  local files, loaded = library.files("viewer/" .. kind), {}
  local shipped = paths.root .. "/viewer/" .. kind
  for _, entry in ipairs(core.list(shipped)) do
    local name = entry:match("^(.*)%.lua$")
    if name then files[name] = files[name] or shipped .. "/" .. entry end
  end
  self.watch:note(shipped)
  self.watch:note(script.folder and script.folder .. "/viewer/" .. kind)
  for _, name in ipairs(util.sorted_keys(files)) do
    self.watch:note(files[name])
    local ok, result = pcall(loader.run, files[name])
    if ok and type(result) == "table" then
      result.id, loaded[#loaded + 1] = name, result
      result.key = result.key or kind == "tools" and TOOL_KEYS[name] or nil
      result.order = tonumber(result.order) or 50
    else
      self.failure = ok and files[name] .. ": returns no table" or tostring(result)
    end
  end
  table.sort(loaded, function(a, b)
    return a.order < b.order or a.order == b.order and a.id < b.id
  end)
  return loaded
end

---Loads them all again if any has changed, and returns whether it did.
---@return boolean
function Plugins:refresh()
  if self.panels and self.folder == script.folder and not self.watch:changed() then return false end
  self.watch:restart()
  self.failure, self.folder = nil, script.folder
  self.panels, self.tools = self:load("panels"), self:load("tools")
  self.unloaded = self.failure
  return true
end

---Forgets the error of a plugin's function, such as a save that failed. One that goes on comes back.
function Plugins:dismiss()
  self.failure = self.unloaded
end

---Calls a plugin's function, if it has it. An error is noted, and what it left open is closed.
---@param work? function
---@param ... any
---@return boolean ok
---@return any result
function Plugins:try(work, ...)
  if not work then return true, nil end
  local ok, result = pcall(work, ...)
  if ok then return true, result end
  if errors.status(result) == "cancelled" then error(result, 0) end
  self.failure = tostring(result)
  window.recover()
  return false, nil
end

---@return viewer.Plugins
return function()
  return setmetatable({ watch = watch.new() }, Plugins)
end
