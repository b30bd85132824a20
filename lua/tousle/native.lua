-- Loads the C core. The command has it built in; stock Lua finds it on its C path or, in a
-- checkout, in the build folder.

local paths = require "tousle.paths"

if not package.preload["tousle.core"] and not package.searchpath("tousle.core", package.cpath) then
  local build = os.getenv("TOUSLE_BUILD") or paths.root .. "/build"
  package.cpath = build .. "/lib/?.so;" .. package.cpath
end

---@type table<string, any>
local core = require "tousle.core"
return core
