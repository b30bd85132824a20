-- Loads the C core, and prepares the interpreter. The command has the core built in; stock Lua finds
-- it in the build folder of a checkout, or else on its C path.

local paths = require "tousle.paths"
local platform = require "tousle.system.platform"

-- A checkout's own comes first, since an installed one may be of another version.
package.cpath = paths.build .. "/lib/?" .. platform.module .. ";" .. package.cpath

-- LuaJIT 2.1 can skip entries in a compiled loop over `next`, which would lose options in silence.
-- So its `pairs` hands out an iterator that is never compiled.
local jit = rawget(_G, "jit")
if jit then
  ---@param map table
  ---@param key any
  ---@return any key, any value
  local function interpreted_next(map, key)
    return next(map, key)
  end
  jit.off(interpreted_next)
  debug.setupvalue(pairs, 1, interpreted_next)
end

---@type tousle.Core
local core = require "tousle.core"
return core
