-- Warm caches give what a cold run gives.

local cache = require "tousle.graph.cache"
local core = require "tousle.native"
local files = require "support.files"
local json = require "tousle.io.json"
local runner = require "tousle.script.runner"
local support = require "support"
local tousle = require "tousle"

-- A way for a number to reach an operator: what the script sets up, and how the function reads it.
local ROUTES = {
  upvalue = { "local d = N", "d" },
  global = { "drop = N", "drop" },
  table = { "local t = { a = { N } }; t.self = t", "t.self.a[1]" },
  ["table filled later"] = { "local t = {}", "t.n", "t.n = N" },
  ["nested function"] = {
    "local d = N; local function f() return d end; local function g() return f() end",
    "g()",
  },
  metatable = {
    "local d = N; local t = setmetatable({}, { __index = function() return d end })",
    "t.any",
  },
  keys = { "local k = tousle.keys { [0] = 0, [1] = 2 * N }", "k(0.5)" },
  field = { "local f = tousle.field.random() * N", "f.b.numbers[1]" },
  value = { "local h = tousle.hair { { { 0, 0, 0 }, { N, 0, 0 } } }", "h:stats().length.max" },
  argument = { "tousle.arg('n')", "tousle.arg('n', 0)" },
  module = { "local m = require 'stale_module'", "m.get()" },
  ["module loaded late"] = { "", "require('stale_module').get()" },
  dofile = { "", "dofile(F .. '/stale_module.lua').get()" },
  file = { "", "tonumber(io.lines(F .. '/n.txt')())" },
}

local OPERATOR = [[
tousle.op.define { name = "%s", doc = "Lower.", input = "hair", each_strand = function(points)
  local by = %s
  for _, p in ipairs(points) do p.y = p.y - by * p.along end
end }
]]

-- Runs a script in which only what is outside its operators depends on `n`.
local function run(folder, text, n)
  package.loaded.stale_module = nil
  support.write(folder .. "/n.txt", tostring(n))
  support.write(
    folder .. "/stale_module.lua",
    ("local n = %s\nreturn { get = function() return n end }"):format(n)
  )
  local start = ("local tousle = require 'tousle'; local F, N = %q, tousle.arg('n', 0)\n"):format(
    folder
  )
  return runner.run(support.write(folder .. "/s.lua", start .. text), { n = tostring(n) })
end

describe("an operator in Lua", function()
  local folder = support.folder()
  local LINE = "tousle.hair { { { 0, 0, 0 }, { 1, 0, 0 } } }"

  for name, route in pairs(ROUTES) do
    it("sees a change that reaches it by " .. name, function()
      local text = ("%s\n%s%s\nreturn %s:lower({}):cache(F)"):format(
        route[1],
        OPERATOR:format("lower", route[2]),
        route[3] or "",
        LINE
      )
      for step, n in ipairs { 0.25, 0.5, 0.125, 0.25 } do
        if step > 2 then cache.clear() end -- which leaves the disk
        assert.near(-n, run(folder, text, n):strand(1).points[2][2], 1e-6)
      end
    end)
  end

  it("stays cached while it only counts its runs and uses mathematics", function()
    local runs, scratch = 0, {}
    tousle.op.define {
      name = "counted",
      doc = "Lower.",
      input = "hair",
      each_strand = function(points)
        runs, scratch[1] = runs + 1, math.cos(points[2].x)
        points[2].y = scratch[1]
      end,
    }
    for _ = 1, 3 do
      tousle.hair({ { { 0, 0, 0 }, { 1, 0, 0 } } }):counted({}):evaluate()
    end
    assert.equal(1, runs)
  end)

  it("has the same key on disk in every run", function()
    local text = "local tousle, t = require 'tousle', { a = 1, b = { c = 2, d = 3 } }\n"
      .. OPERATOR:format("lower", "({ x = 1, y = 2, z = 3 }).x * t.b.c")
      .. ("return %s:lower({}):cache(%q)"):format(LINE, folder .. "/same")
    for _ = 1, 3 do
      assert.equal(0, (support.tousle(support.write(folder .. "/same.lua", text))))
    end
    assert.equal(1, #core.list(folder .. "/same"))
  end)
end)

describe("random scripts under random edits", function()
  local STEPS = {
    "rotate { angle = 40 * %s, name = '%s' }",
    "length { scale = tousle.field.random(0.5, 1) + %s, name = '%s' }",
    "scraggle { amount = tousle.field.fn(function(p) return 0.05 * %s * p.x ^ 2 end), name = '%s' }",
    "width { root = 0.001 * %s, name = '%s' }",
    "sculpt { tip = { 0.1 * %s, 0, 0 }, name = '%s' }",
  }
  local MOTIONS = {
    "hair",
    "hair:attach(body)",
    "hair:attach(body):simulate { colliders = { turning() }, preroll = 0.05, stiffness = 1 + %s }",
    "hair:follow(roots:attach(body):simulate { gravity = { 0, -20 * %s, 0 } })",
  }
  local START = [[
local head = require("support").sphere(0.1, 8)
local function turning() return head:move { rotate = function(t) return { 0, 900 * %s * t, 0 } end } end
local body, roots = turning(), head:scalp({ mask = 1 }):guides { count = 5, points = 5, length = 0.1 }
local hair = roots
]]
  local routes = require("tousle.util").sorted_keys(ROUTES)

  it("give the same hair from warm memory, from a warm disk and from nothing", function()
    local hashes = {}
    for seed = 1, 20 do
      local folder, random = support.folder(), files.random(seed)
      local function pick(count)
        return math.floor(random() * count) % count + 1
      end
      local steps, amounts, edits, motion = {}, {}, {}, MOTIONS[pick(#MOTIONS)]
      for index = 1, 4 do
        steps[index] = pick(2) == 1 and ROUTES[routes[pick(#routes)]] or STEPS[pick(#STEPS)]
      end
      local function hash(disk)
        local lines = { START:format(amounts[5] or 0.25) }
        for index, step in ipairs(steps) do
          local name = "step" .. index
          lines[#lines + 1] = type(step) == "string"
              and "hair = hair:" .. step:format(amounts[index] or 0.25, name)
            or ("do %s\n%s%s\nhair = hair:%s { name = '%s' } end"):format(
              step[1],
              OPERATOR:format(name, step[2]),
              step[3] or "",
              name,
              name
            )
          lines[#lines + 1] = disk and index % 2 == 0 and "hair = hair:cache(F)" or nil
        end
        lines[#lines + 1] = ("return (%s)%s"):format(
          motion:format(amounts[6] or 0.25),
          disk and ":cache(F)" or ""
        )
        return run(folder, table.concat(lines, "\n"), amounts[7] or 0.25):at(0.1):hash()
      end
      for edit = 1, 6 do
        local what, node = pick(10), "step" .. pick(4)
        if what <= 8 then
          amounts[math.min(what, 7)] = pick(3) / 8
        elseif what == 9 then
          edits[#edits + 1] = json.encode { node = node, bypass = pick(3) > 1 }
        else
          edits[#edits + 1] = json.encode { node = node, add = "sculpt", as = "+" .. edit }
          edits[#edits + 1] =
            json.encode { node = "+" .. edit, set = "tip", value = { 0, 0, edit / 100 } }
        end
        support.write(folder .. "/s.edits", '{"tousle_edits":1}\n' .. table.concat(edits, "\n"))
        local memory, both = hash(false), hash(true)
        cache.clear()
        local disk = hash(true)
        cache.clear()
        local cold = hash(false)
        assert.same(
          { cold, cold, cold },
          { memory, both, disk },
          ("seed %d, edit %d"):format(seed, edit)
        )
        hashes[cold] = true
      end
    end
    assert.is_true(#require("tousle.util").sorted_keys(hashes) > 50)
  end)
end)

describe("a sculpt that was added by hand", function()
  it("is an error when memory runs out, and applies once there is enough", function()
    local folder = support.folder()
    support.write(
      folder .. "/s.edits",
      '{"tousle_edits":1}\n{"node":"hair","add":"sculpt","as":"+s"}\n{"node":"+s","set":"tip","value":[0,0.3,0]}'
    )
    local hair =
      run(folder, "return tousle.hair { { { 0, 0, 0 }, { 0.5, 0, 0 }, { 1, 0, 0 } } }", 0)
    for allowed = 0, math.huge do
      core.fail_after(allowed)
      local ok, found = pcall(hair.strand, hair, 1)
      core.fail_after()
      if ok then return assert.is_true(allowed > 3 and found.points[3][2] > 0.2) end
      assert.equal("memory", require("tousle.errors").status(found))
    end
  end)

  it("is missed aloud when its side file has been emptied", function()
    local folder = support.folder()
    support.write(folder .. "/s.edits", "")
    assert.matches(
      "s.edits: is empty",
      support.warnings(function()
        run(folder, "", 0)
      end)
    )
  end)
end)
