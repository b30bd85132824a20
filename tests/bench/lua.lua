-- A user's Lua at each of 640,000 points, beside the same under LuaJIT (`make LUA=luajit`).

package.path = "tests/?.lua;tests/?/init.lua;" .. package.path

local cache = require "tousle.graph.cache"
local core = require "tousle.native"
local support = require "support"
local tousle = require "tousle"

local TARGET = 20

tousle.op.define {
  name = "sag",
  doc = "Lower each point by the square of its distance from the root.",
  input = "hair",
  options = { tousle.op.length("amount", { default = 0.01, field = true, doc = "At the tip." }) },
  each_strand = function(points)
    for k = 2, #points do
      local p = points[k]
      p.y = p.y - p.amount * p.along * p.along
    end
  end,
}

local function painting(f)
  return function(hair)
    return hair:paint { attribute = "own", value = tousle.field.fn(f, { per = "point" }) }
  end
end

local JOBS = {
  field = painting(function(p)
    return p.along * math.sqrt(p.x * p.x + p.z * p.z)
  end),
  sine = painting(function(p)
    return p.along * math.sin(40 * math.sqrt(p.x * p.x + p.z * p.z))
  end),
  operator = function(hair)
    return hair:sag {}
  end,
}

local function prepare(job)
  cache.clear()
  local hair = support.plane(1):scalp({}):guides { count = 20000, points = 32 }
  return JOBS[job](hair:evaluate())
end

-- The least processor time of several runs, and the result's hash.
local function measure(job, runs)
  local least, value = math.huge, nil
  for _ = 1, runs do
    value = prepare(job)
    collectgarbage()
    local started = os.clock()
    value:evaluate()
    least = math.min(least, os.clock() - started)
  end
  return least, value:hash()
end

if _VERSION == "Lua 5.1" then
  tousle.configure { threads = 1 }
  print(measure(tousle.arg("job", "field"), 15))
  return {}
end

local function row(job)
  local luajit = support.command:gsub("tousle$", "luajit/tousle")
  return {
    name = "lua " .. job,
    repeats = 3,
    prepare = function()
      local value = prepare(job)
      return function()
        value:evaluate()
      end, function()
        if not core.stat(luajit) then return "LuaJIT is not built" end
        local _, output = support.shell(luajit .. " tests/bench/lua.lua job=" .. job)
        local theirs, their_hash = output:match("(%S+)%s+(%x+)")
        tousle.configure { threads = 1 }
        local ours, hash = measure(job, 5)
        assert(hash == their_hash, "LuaJIT gave other bytes")
        local text = "LuaJIT %.1f ms: %.0fx as fast (target %dx), with the same hash"
        return text:format(1000 * theirs, ours / theirs, TARGET)
      end
    end,
  }
end

return { row("field"), row("sine"), row("operator") }
