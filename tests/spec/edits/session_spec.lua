-- Hot reload, with no window.

local cache = require "tousle.graph.cache"
local profile = require "tousle.graph.profile"
local support = require "support"
local tousle = require "tousle"

local new_session = require("tousle.cli.viewing")("session")

local GROOM = [[
local tousle = require "tousle"
local head = tousle.mesh "head.obj"
local guides = head:scalp {}:guides { count = 20, points = 6, length = 0.1 }
]]

local function open(text, files)
  local folder = support.folder()
  support.sphere(0.1, 8, true):save(folder .. "/head.obj")
  support.make_folder(folder .. "/presets")
  for name, content in pairs(files or {}) do
    support.write(folder .. "/" .. name, content)
  end
  local session =
    new_session(support.write(folder .. "/groom.lua", GROOM .. text), { frames = { 3, 3 } })
  session:settle()
  return session, folder
end

local function save(session, path, text)
  assert(os.rename(support.write(path .. "~", text), path))
  session:settle()
end

-- The operators that have run since the script last did.
local function computed()
  local labels = {}
  for _, cost in ipairs(profile.costs()) do
    labels[#labels + 1] = cost.runs > 0 and cost.label or nil
  end
  return labels
end

local function hash(session)
  assert.is_nil(session.failure)
  return session.members[1].value:at(3 / 24):hash()
end

describe("a session", function()
  before_each(cache.clear)

  it("frames the hair, or everything", function()
    local session = open("return { guides, head:move { translate = { 0, -5, 0 } } }")
    assert.is_true(session.subject.min[2] > -1)
    session:find("all")
    session:settle()
    assert.is_true(session.subject.min[2] < -4)
  end)

  it("reports a sculpt whose group has gone, and applies it when that is back", function()
    local text = "return guides:hierarchy { levels = 1, count = %d }"
    local session = open(text:format(4), {
      ["groom.edits"] = [[{"tousle_edits":1}
        {"node":"mesh/hierarchy","add":"sculpt","as":"+sculpt"}
        {"node":"+sculpt","set":"id","value":4}
        {"node":"+sculpt","set":"tip","value":[0,0.02,0]}]],
    })
    local sculpted = hash(session)
    for _ = 1, 2 do -- the second time from the cache
      save(session, session.path, GROOM .. text:format(2))
      assert.is_nil(session.failure)
      assert.matches("no group with id 4", session.replay.faults[session.edits.list[1]])
    end
    save(session, session.path, GROOM .. text:format(4))
    assert.same({ sculpted }, { hash(session), next(session.replay.faults) })
  end)

  it("recomputes one node for an edit to the last, and none for a comment", function()
    local text = [[
      local short = guides:length { scale = tousle.field.fn(function(p) return 1 + p.x end) }
      local body = head:move { rotate = function(t) return { 0, 90 * t, 0 } end }
      return short:attach(body):simulate { gravity = function(t) return { t, -9.81, 0 } end }
        :curl { radius = 0.004 }]]
    local session = open(text)
    local first = hash(session)
    save(session, session.path, "-- A comment moves every function down.\n" .. GROOM .. text)
    assert.same({ 2, {} }, { session.runs, computed() })
    save(session, session.path, GROOM .. text:gsub("0.004", "0.005"))
    assert.same({ "curl" }, computed())
    assert.are_not.equal(first, hash(session))
    save(session, session.path, GROOM .. text:gsub("1 %+ p.x", "1 - p.x"))
    assert.matches("simulate", table.concat(computed(), " "))
  end)

  it("follows modules, presets, maps and meshes, and waits for those that are missing", function()
    local session, folder = open([[
      return guides:length { scale = require "sizes".scale + tousle.field.map "map.png" }
        :simulate { preset = "Own" }]])
    assert.matches("module 'sizes' not found", session.failure)
    save(session, folder .. "/sizes.lua", "return { scale = 1 }")
    assert.matches("map.png: there is no such file", session.failure)
    local function map(grey)
      local options = { size = 4, background = { grey, grey, grey }, holdout = true }
      tousle.render(support.plane(1), folder .. "/new.png", options)
      os.rename(folder .. "/new.png", folder .. "/map.png")
      session:settle()
    end
    map(0.2)
    local line = support.luajit and "" or "groom.lua:%d: " -- which LuaJIT's tail calls lose
    assert.matches(line .. "simulate: no preset named 'Own'", session.failure)
    save(session, folder .. "/presets/Own.lua", "return { stiffness = 1 }")
    local seen = { [hash(session)] = true }
    local function assert_new()
      assert.is_nil(seen[hash(session)])
      seen[hash(session)] = true
    end
    save(session, folder .. "/sizes.lua", "return { scale = 2 }")
    assert_new()
    save(session, folder .. "/presets/Own.lua", "return { stiffness = 90 }")
    assert_new()
    map(0.6)
    assert_new()
    support.sphere(0.12, 8, true):save(folder .. "/new.obj")
    os.rename(folder .. "/new.obj", folder .. "/head.obj")
    session:settle()
    assert_new()
  end)

  it("skips the script's saves and renders, and shows what they would have written", function()
    local path = support.folder() .. "/out"
    local session = open(
      ("guides:save(%q) tousle.render({ head, guides }, %q)"):format(path .. ".obj", path .. ".png")
    )
    assert.same(
      { 2 },
      { #session.items, session.failure, io.open(path .. ".obj"), (io.open(path .. ".png")) }
    )
  end)

  it("drops a long simulation that a save has outdated", function()
    local session = open("return guides")
    support.write(
      session.path,
      GROOM .. "return guides:resample { points = 20000 }:simulate {}:at(10)"
    )
    repeat
      session:step(0.01)
    until session.kind == "items"
    save(session, session.path, GROOM .. "return guides:length { scale = 2 }")
    assert.near(0.2, session.members[1].value:stats().length.max, 1e-6)
    assert.is_nil(session.failure)
  end)

  it("simulates ahead when idle, and keeps the frames before a change", function()
    local text =
      "return guides:simulate { gravity = function(t) return { t > 0.21 and %d or 0, -9.81, 0 } end }"
    local session = open(text:format(1))
    local timeline = session.timeline
    timeline.first, timeline.last, session.wants.ahead = 0, 8, true
    repeat
    until not session:step(0.05)
    assert.is_true(timeline:is_cached(8))
    support.write(session.path, GROOM .. text:format(2))
    repeat
      session:step(0)
    until session.runs == 2 and not session:is_behind() and timeline.keys[6]
    assert.same({ true, false }, { timeline:is_cached(5), timeline:is_cached(6) })
  end)

  it("knows the script's variables, even when it ends in a tail call", function()
    local session = open("local last = 7\nreturn guides\n  :curl {}")
    assert.same({ 7, 20 }, { session.variables.last, session.variables.guides:count() })
  end)
end)
