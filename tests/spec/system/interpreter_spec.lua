local support = require "support"

-- The short loop makes LuaJIT give up compiling the outer one, which is when it can lose its place.
-- That depends on what was compiled before, so this runs in a fresh process.
local NESTED_LOOPS = [[
local weights = { 0.1, 0.2, 0.3, 0.4, 0.5 }
local lock = { root = weights, low = weights, middle = weights, high = weights, tip = weights }
local visits = 0
local function leave_compiled_code(...)
  for _ = 1, 100 do end
end
for _ = 1, 200000 do
  leave_compiled_code()
  for _, place in pairs(lock) do
    for _ in pairs(place) do visits = visits + 1 end
  end
end
print(visits)
]]

describe("a script", function()
  it("visits every entry of nested tables, however often it loops over them", function()
    local script = support.write(support.folder() .. "/loops.lua", NESTED_LOOPS)
    local status, output = support.tousle("run", script)
    assert.same({ 0, 200000 * 5 * 5 }, { status, tonumber(output) })
  end)
end)
