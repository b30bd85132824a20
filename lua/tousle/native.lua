-- Loads the C core, and prepares the interpreter. The command has the core built in; stock Lua finds
-- it in the build folder of a checkout, or else on its C path.

local paths = require "tousle.paths"
local platform = require "tousle.system.platform"

-- A checkout's own comes first, since an installed one may be of another version.
package.cpath = paths.build .. "/lib/?" .. platform.module .. ";" .. package.cpath

-- LuaJIT 2.1 specialises a loop whose iterator is `next` itself, and once compiled, such a loop can
-- skip entries, which would lose options in silence. So its `pairs` hands out another iterator.
if _VERSION == "Lua 5.1" then
  debug.setupvalue(pairs, 1, function(map, key)
    return next(map, key)
  end)
end

---@type tousle.Core
local core = require "tousle.core"
return core
