local runner = require "tousle.script.runner"
local support = require "support"

local EDITS = [[
{"tousle_edits":1}
{"node":"mesh/length","set":"scale","value":2,"was":1}
{"node":"mesh/length#2","set":"scale","value":3,"was":1}
]]

-- Returns the lengths of two sets of guides of 0.1 m, which the edits double and treble.
local function run(source, first, second, edits)
  local folder, scene = support.folder(), nil
  support.sphere(0.1, 8):save(folder .. "/head.obj")
  support.write(folder .. "/s.edits", edits or EDITS)
  local text = [[local tousle = require "tousle"
    local scalp = tousle.%s:scalp { mask = 1 }
    local function guides(name) return scalp:guides { name = name, count = 3, length = 0.1 } end
    return { guides(%s):length { scale = 1 }, guides(%s):length { scale = 1 } }]]
  local lengths = {}
  local said = support.warnings(function()
    scene = runner.run(support.write(folder .. "/s.lua", text:format(source, first, second)))
    lengths = { scene[1]:stats().length.mean, scene[2]:stats().length.mean, 0 }
  end)
  return lengths, said
end

describe("edits", function()
  local HEAD = "mesh('head.obj')"
  for change, arguments in pairs {
    ["a name, which shifts the ordinals after it"] = { HEAD, "'a'", "nil" },
    ["two names"] = { HEAD, "'a'", "'b'" },
    ["another head"] = { "mannequin()", "nil", "nil" },
  } do
    it("outlast " .. change, function()
      local lengths, said = run(arguments[1], arguments[2], arguments[3])
      support.assert_close({ 0.2, 0.3, 0 }, lengths, 1e-5)
      assert.matches("new addresses", said)
      assert.not_matches("not applied", said)
    end)
  end

  it("never move to a node whose name is older than they are", function()
    local older = EDITS .. '{"node":"a","set":"points","value":5}'
    local lengths, said = run(HEAD, "'a'", "nil", older)
    support.assert_close({ 0.1, 0.2, 0 }, lengths, 1e-5)
    assert.matches("length#2 is not applied", said)
  end)

  it("are reported if their strokes have been left far from the hair", function()
    local _, said = run(HEAD, "nil", "nil", EDITS .. [=[
      {"node":"mesh/length","add":"brush","as":"+brush"}
      {"node":"+brush","append":"strokes","value":{"tool":"cut","path":[[0,5,0]]}}]=])
    assert.matches("+brush: its strokes touch no hair", said, 1, true)
  end)
end)
