-- Lua's `math`, with elementary functions that give the same bits on every system, and `pow` for `^`.
-- The command's own `math` and `^` already do (lua/libm.c), but another program's are its C library's.

local core = require "tousle.native"

---@class tousle.Math: mathlib
local own = {}

for name, member in pairs(math) do
  own[name] = member
end

---@type table<string, fun(x: number, y?: number): number>
local replaced = core --[[@as any]]
for name in ("sin cos tan asin acos atan exp log"):gmatch("%S+") do
  own[name] = replaced[name]
end

---@type fun(x: number, y: number): number
own.pow = core.pow

return own
