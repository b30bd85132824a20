-- Which files a script depends on, and whether they have changed. Files are known by their paths
-- and polled, so an editor may save in place or by rename, on any file system.

local core = require "tousle.native"
local library = require "tousle.script.library"
local paths = require "tousle.paths"
local script = require "tousle.script"

---@class viewer.Watch
---@field stamps table<string, string>
---@field written table<string, boolean> by the script itself, which must not set it off again
---@field modules table<string, boolean> those of the user's that have been loaded
local Watch = {}
Watch.__index = Watch

local watch = {}

---Whoever is told of the files that Lua opens now.
---@type viewer.Watch?
watch.listening = nil

---@param path string
---@return string
local function stamp_of(path)
  return select(2, core.stat(path)) or ""
end

---A file that is not there counts too, so that its arrival is noticed.
---@param path any
function Watch:note(path)
  if type(path) ~= "string" or path:find("^/proc/") or path:find("^/dev/") then return end
  self.stamps[path] = self.stamps[path] or stamp_of(path)
end

---Takes a file as it is now, after writing it.
---@param path string
function Watch:accept(path)
  self.stamps[path] = stamp_of(path)
end

---@return string? a file that has changed since it was noted
function Watch:changed()
  for path, stamp in pairs(self.stamps) do
    if stamp_of(path) ~= stamp and not self.written[path] then return path end
  end
end

---Forgets every file, and the user's modules, so that `require` reads them again.
function Watch:restart()
  for name in pairs(self.modules) do
    package.loaded[name] = nil
  end
  self.stamps, self.modules, self.written = {}, {}, {}
end

---@param owner table
---@param name string of a function whose first argument is a path
---@param tell? fun(own: viewer.Watch, path: any, ...: any) in place of noting the path
local function spy(owner, name, tell)
  local original = owner[name]
  owner[name] = function(path, ...)
    if watch.listening then (tell or Watch.note)(watch.listening, path, ...) end
    return original(path, ...)
  end
end

local function install()
  spy(_G, "loadfile")
  spy(_G, "dofile")
  spy(io, "lines")
  spy(io, "open", function(own, path, mode)
    if tostring(mode or "r"):find("^rb?$") then return own:note(path) end
    if type(path) == "string" then own.written[path] = true end
  end)
  spy(library, "files", function(own, kind)
    own:note(script.folder and script.folder .. "/" .. kind)
  end)
  local locate = script.locate
  script.locate = function(path) ---@diagnostic disable-line: duplicate-set-field
    local found = locate(path)
    if watch.listening then
      watch.listening:note(found)
      if script.folder then watch.listening:note(script.folder .. "/" .. path) end
    end
    return found
  end
  local searchers = rawget(package, "searchers") or rawget(package, "loaders")
  table.insert(searchers, 2, function(name)
    local own = watch.listening
    if not own or name:find("^tousle%f[%W]") or name:find("^viewer%.") then return end
    local path = package.searchpath(name, package.path)
    own:note(path or (script.folder or ".") .. "/" .. name:gsub("%.", "/") .. ".lua")
    own.modules[name] = path and not path:find("^/usr/share/") and paths.extension(path) == "lua"
      or nil
  end)
end

local installed = false

---@return viewer.Watch
function watch.new()
  if not installed then install() end
  installed = true
  return setmetatable({ stamps = {}, modules = {}, written = {} }, Watch)
end

return watch
