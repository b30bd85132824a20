-- Loads the C core. The command has it built in; stock Lua finds it in the build folder of a
-- checkout, or else on its C path.

local paths = require "tousle.paths"
local platform = require "tousle.system.platform"

-- A checkout's own comes first, since an installed one may be of another version.
package.cpath = paths.build .. "/lib/?" .. platform.module .. ";" .. package.cpath

---@type tousle.Core
local core = require "tousle.core"
return core
