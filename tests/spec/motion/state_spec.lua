-- The `.state` file, whose format is in docs/dynamics.md.

local core = require "tousle.native"
local json = require "dkjson"
local motion = require "support.motion"
local runner = require "tousle.script.runner"
local support = require "support"
local tousle = require "tousle"

local OLD = "tests/fixtures/1.0.0/"

local function continued(path)
  return runner.run(OLD .. "state.lua", { from = path })
end

local function little_endian(number)
  local bytes = {}
  for i = 1, 8 do
    bytes[i], number = string.char(number % 256), math.floor(number / 256)
  end
  return table.concat(bytes)
end

-- The arrays of a file, as a list of { name, data }.
local function arrays_of(path)
  local bytes, arrays, at = support.read(path), {}, 33
  assert.equal("Tousle state 2\n\0", bytes:sub(1, 16))
  while at <= #bytes do
    local size = 0
    for i = 47, 40, -1 do
      size = 256 * size + bytes:byte(at + i)
    end
    table.insert(arrays, { bytes:match("^[%w._]+", at), bytes:sub(at + 48, at + 47 + size) })
    at = at + 48 + size
  end
  return arrays
end

local function written(arrays)
  local body = ""
  for _, array in ipairs(arrays) do
    body = body .. array[1] .. ("\0"):rep(40 - #array[1]) .. little_endian(#array[2]) .. array[2]
  end
  local digest = core.digest(body):gsub("................", function(half)
    local bytes = half:gsub("..", function(pair)
      return string.char(tonumber(pair, 16))
    end)
    return bytes:reverse()
  end)
  local path = support.folder() .. "/changed.state"
  support.write(path, "Tousle state 2\n\0" .. digest .. body)
  return path
end

describe("a state file", function()
  local fixture = "tests/fixtures/version-2.state"

  local function changed(name, data)
    local kept = {}
    for _, array in ipairs(arrays_of(fixture)) do
      if array[1] ~= name then table.insert(kept, array) end
    end
    table.insert(kept, 1, data and { name, data } or { "unknown", "" })
    return written(kept)
  end

  it("of version 2 holds the hair, and continues as the same state of version 1 does", function()
    local expected = json.decode(support.read(OLD .. "expected.json"))["falling.state"]
    local hair = continued(fixture)
    support.assert_close(expected.strands[2].points[3], motion.tip(hair, 0.25, 2), 1e-6)
    assert.equal(continued(OLD .. "falling.state"):at(0.5):hash(), hair:at(0.5):hash())
  end)

  it("may have arrays that are unknown, and lack those that can start at zero", function()
    local usual = continued(fixture):at(0.5)
    assert.equal(usual:hash(), continued(changed("node.novel", "12345")):at(0.5):hash())
    local without = continued(changed("node.roughness")):at(0.5)
    motion.assert_below(motion.gap(usual, without), 1e-3, "the gap")
  end)

  it("is refused if it lacks the hair, has the wrong sizes or is of a later version", function()
    for _, change in ipairs {
      { "node.frame" },
      { "node.velocity", "1234" },
      { "collider_count", little_endian(2 ^ 50) },
    } do
      support.assert_fails(function()
        continued(changed(change[1], change[2]))
      end, "changed.state", "damaged")
    end
    local path = support.folder() .. "/later.state"
    support.write(path, (support.read(fixture):gsub("state 2", "state 3")))
    support.assert_fails(function()
      continued(path)
    end, "later.state", "later version")
  end)

  it("holds everything: links, planes, creases and grips", function()
    local head = support.sphere(0.1, 16)
    local body = head:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [0.4] = { 0, 90, 70 } } }
    local goal, path = motion.locks(60, 8, 0.3):attach(body), support.folder() .. "/all.state"
    local function simulated(from)
      return goal:simulate {
        from = from,
        colliders = { body, { point = { 0, -0.2, 0 } } },
        grabs = { center = { 0.12, -0.05, 0 }, radius = 0.05, during = { 0.1, 1 } },
      }
    end
    simulated():at(0.3):state():save(path)
    assert.equal(simulated():at(0.5):hash(), simulated(path):at(0.5):hash())
  end)
end)
