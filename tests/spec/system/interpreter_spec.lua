-- LuaJIT's faults in loops depend on what it compiled before. So each property runs in a process of
-- its own, and discards compiled code between its rounds.

local support = require "support"

-- Gives a function random tables of lists, and their lengths, and prints how often it returned true.
local ROUNDS = [[
math.randomseed(1)
local held = 0
for _ = 1, 20 do
  local groups, sizes = {}, {}
  for group = 1, math.random(2, 12) do
    local members = {}
    for index = 1, math.random(2, 12) do members[index] = index end
    groups["group" .. group], sizes[group] = members, #members
  end
  if jit then jit.flush() end
  if load(%q)()(groups, sizes) then held = held + 1 end
end
print(held)
]]

local function assert_holds(round)
  local script = support.write(support.folder() .. "/rounds.lua", ROUNDS:format(round))
  local status, output = support.tousle("run", script)
  assert.same({ 0, 20 }, { status, tonumber(output) })
end

describe("a script's loop over pairs, however often it runs,", function()
  it("visits every entry of nested tables", function()
    assert_holds [[
      local function total(...)
        local sizes, sum = { ... }, 0
        for index = 1, #sizes do sum = sum + sizes[index] end
        return sum
      end
      return function(groups, sizes)
        for _ = 1, 50000 do
          local left = total((unpack or table.unpack)(sizes))
          for _, members in pairs(groups) do
            for _ in pairs(members) do left = left - 1 end
          end
          if left ~= 0 then return false end
        end
        return true
      end
    ]]
  end)

  it("gives a library every entry too", function()
    assert_holds [[
      local json = require "dkjson"
      return function(groups)
        for _ = 1, 200 do
          local copy = json.decode(json.encode(groups))
          for name, members in pairs(groups) do
            if not copy[name] or #copy[name] ~= #members then return false end
          end
        end
        return true
      end
    ]]
  end)
end)
