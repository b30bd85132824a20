-- Which files a script depends on, and whether they have changed. Files are known by their paths
-- and polled, so an editor may save in place or by rename, on any file system.

local core = require "tousle.native"

---@class viewer.Watch
---@field stamps table<string, string>
---@field written table<string, boolean> by the script itself, which must not set it off again
---@field modules table<string, boolean> those of the user's that have been loaded
local Watch = {}
Watch.__index = Watch

local watch = {}

---@param path string
---@return string
local function stamp_of(path)
  return select(2, core.stat(path)) or ""
end
watch.stamp_of = stamp_of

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

---@return viewer.Watch
function watch.new()
  return setmetatable({ stamps = {}, modules = {}, written = {} }, Watch)
end

return watch
