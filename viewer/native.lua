-- Loads the viewer's native module, from Lua's C path or the build folder.

local errors = require "tousle.errors"
local paths = require "tousle.paths"
local platform = require "tousle.system.platform"

local places = ("%s/lib/?%s;%s"):format(paths.build, platform.module, package.cpath)
local path = package.searchpath("tousle.viewer", places)
if not path then
  errors.raise(
    { label = "view" },
    "this build has no viewer; run make without VIEWER=0, or use 'tousle render'"
  )
end
local open, message = package.loadlib(path --[[@as string]], "luaopen_tousle_viewer")
if not open then
  errors.raise(
    { label = "view" },
    "cannot load the viewer (%s); 'tousle render' needs no OpenGL",
    message
  )
end

---@type viewer.Native
local native = (open --[[@as function]])()
return native
