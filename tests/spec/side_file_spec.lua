local errors = require "tousle.errors"
local script = require "tousle.script"
local side_file = require "tousle.side_file"
local support = require "support"
local tousle = require "tousle"

local as_lua = require("tousle.viewing")("as_lua")

local HEADER = '{"tousle_edits":1}\n'
local GROOM = [[
local tousle = require "tousle"
local hair = tousle.hair { { { 0, 0, 0 }, { 0, 0.1, 0 }, { 0, 0.2, 0 } } }
]]

describe("a side file", function()
  local warnings, warn
  before_each(function()
    warnings, warn = {}, errors.on_warning
    errors.on_warning = function(text)
      warnings[#warnings + 1] = text
    end
  end)
  after_each(function()
    errors.on_warning = warn
  end)

  local function run(text, ...)
    local folder = support.folder()
    support.write(folder .. "/é.edits", HEADER .. table.concat({ ... }, "\n"))
    return script.run(support.write(folder .. "/é.lua", GROOM .. text))
  end

  local function length(...)
    return run(...):stats().length.max
  end

  it("sets, scales and bypasses", function()
    local text = "return hair:length { scale = 2 }:length { add = tousle.field.random(0.1, 0.1) }"
    assert.near(0.7, length(text, '{"node":"hair/length","set":"scale","value":3,"was":2}'), 1e-6)
    assert.near(0.3, length(text, '{"node":"hair/length","bypass":true}'), 1e-6)
    local was = require("tousle.replay").fingerprint(tousle.field.random(0.1, 0.1))
    local scale = '{"node":"hair/length#2","scale":"add","value":0.5,"was":"' .. was .. '"}'
    assert.near(0.45, length(text, scale), 1e-6)
    assert.same({}, warnings)
  end)

  it("adds nodes, connects them, and gives them keys", function()
    local made = run(
      "local long = hair:length { scale = 2, name = 'long' } return hair:smooth {}",
      '{"node":"hair/smooth","add":"blend","as":"+blend"}',
      '{"node":"+blend","input":2,"from":"long"}',
      '{"node":"+blend","set":"weight","value":{"keys":[[0,0],[2,1]]}}'
    )
    assert.near(0.3, made:at(1):stats().length.max, 1e-6)
  end)

  it("appends to the script's own list", function()
    local made = run(
      "return hair:edit { { id = 1, offset = { 0.01, 0, 0 } }, keep_length = false }",
      '{"node":"hair/edit","append":"points","value":{"id":1,"offset":[0,0,0.02]}}'
    )
    support.assert_close({ 0.01, 0.2, 0.02 }, made:strand(1).points[3], 1e-6)
  end)

  it("paints a field, which a .tousle file keeps with its scalp", function()
    local hair = run(
      [[local floor = tousle.mesh { points = { { 0, 0, 0 }, { 1, 0, 0 }, { 1, 0, -1 }, { 0, 0, -1 } }, faces = { { 1, 2, 3, 4 } } }
      return floor:scalp {}:guides { count = 300, points = 2 }]],
      '{"node":"mesh/scalp","paint":"mask","value":{"path":[[0,0,-0.5],[1,0,-0.5]],"radius":0.4}}'
    )
    for index = 1, 300 do -- the inner half of the brush paints at full strength
      assert.is_true(math.abs(hair:strand(index).points[1][3] + 0.5) > 0.2)
    end
    local path = support.folder() .. "/painted.tousle"
    hair:save(path)
    assert.equal(hair:hash(), tousle.hair(path):hash())
  end)

  it("gives the same hair for strokes made one by one as for all at once", function()
    local strokes, one_by_one = {}, nil
    for index, tool in ipairs { "comb", "scale", "recomb", "cut", "comb" } do
      strokes[index] =
        { tool = tool, path = { { 0, 0.19, 0 }, { 0.01 * index, 0.18, 0.01 } }, radius = 0.05 }
      one_by_one = run("return hair"):brush({ strokes = strokes }):hash()
    end
    require("tousle.cache").clear()
    assert.equal(one_by_one, run("return hair"):brush({ strokes = strokes }):hash())
    assert.are_not.equal(one_by_one, run("return hair"):hash())
  end)

  it("keeps its target when other operators come and go", function()
    local edit = '{"node":"hair/length","set":"scale","value":3}'
    assert.near(0.6, length("return hair:width {}:resample { points = 9 }:length {}", edit), 1e-6)
  end)

  it("gives way to a changed script, and reports what it cannot apply", function()
    local edit = '{"node":"hair/length","set":"scale","value":3,"was":2}'
    assert.near(0.6, length("return hair:length { scale = 3 }", edit), 1e-6)
    assert.same({}, warnings)
    assert.near(0.8, length("return hair:length { scale = 4 }", edit), 1e-6)
    assert.near(0.2, length("return hair", edit), 1e-6)
    assert.matches("é.edits: .*hair/length.* has changed 'scale'", warnings[1])
    assert.matches("no such node", warnings[2])
    support.assert_fails(function()
      run("return hair:length {}", '{"node":"hair/length","set":"scale","value":-1}')
    end, "must be at least 0", "é.edits")
  end)

  it("cannot choose files to read or write", function()
    local folder = support.folder()
    run(
      ("return hair:cache %q"):format(folder .. "/ours"),
      ('{"node":"hair/cache","set":"folder","value":"%s/theirs","was":"%s/ours"}'):format(
        folder,
        folder
      ),
      '{"node":"hair","add":"cache","as":"+cache"}'
    ):evaluate()
    assert.same({ "ours" }, require("tousle.native").list(folder))
    assert.equal(2, #warnings)
  end)

  it("is refused whole if any line is code or damaged", function()
    for line, cause in pairs {
      ["os.exit(3)"] = "not one JSON object",
      ['{"node":"hair","bypass":true} os.exit(3)'] = "not one JSON object",
      ['{"node":"hair","set":"x","value":1e999}'] = "not one JSON object",
      ['{"node":"hair","set":"x","value":null}'] = "not one JSON object",
      ['{"node":"hair","set":"x","val'] = "not one JSON object",
      [("["):rep(1e5)] = "not one JSON object",
      ['{"node":"hair","set":"x"}'] = "needs 'value'",
      ['{"node":3,"bypass":true}'] = "'node' must be a string",
      ['{"node":"hair","bypass":true,"run":"ls"}'] = "has no place",
      ['{"node":"hair"}'] = "needs one of",
    } do
      support.assert_fails(function()
        run("return hair", line)
      end, "é.edits:2: not an edit", cause)
    end
    support.assert_fails(function()
      side_file.read(support.write(support.folder() .. "/new.edits", '{"tousle_edits":2}'))
    end, "is version 2")
  end)

  it("reads back what was written, with any line ending; so does its Lua", function()
    local path, state, edits = support.folder() .. "/a.edits", 7, {}
    for index = 1, 50 do
      state = state * 16807 % 2147483647
      local value =
        { { state / 3e9, -state * 1e-20 }, { ["a key"] = 'é"\n\\' .. state, on = index % 2 == 0 } }
      edits[index] = { node = "a/b#" .. index, append = "strokes", value = value }
      assert.same(value, assert(load("return " .. as_lua.value(value)))())
    end
    side_file.write(path, edits)
    assert.same(edits, side_file.read(path))
    local text = support.read(path)
    assert.equal(51, select(2, text:gsub("\n", "")))
    assert.same(
      edits,
      side_file.read(support.write(path, "\239\187\191" .. text:gsub("\n", "\r\n")))
    )
  end)
end)
