local errors = require "tousle.errors"
local runner = require "tousle.script.runner"
local side_file = require "tousle.edits.side_file"
local support = require "support"
local tousle = require "tousle"

local as_lua = require("tousle.cli.viewing")("session.as_lua")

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
    return runner.run(support.write(folder .. "/é.lua", GROOM .. text))
  end

  local function length(...)
    return run(...):stats().length.max
  end

  it("sets, scales and bypasses", function()
    local text = "return hair:length { scale = 2 }:length { add = tousle.field.random(0.1, 0.1) }"
    assert.near(0.7, length(text, '{"node":"hair/length","set":"scale","value":3,"was":2}'), 1e-6)
    assert.near(0.3, length(text, '{"node":"hair/length","bypass":true}'), 1e-6)
    -- Files in use hold such digests, so this one must never change.
    local scale = '{"node":"hair/length#2","scale":"add","value":0.5,"was":"field 4fed4bb3"}'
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

  it("reaches into lists and fields, and shifts what the script animates", function()
    local text = [[local ball = tousle.field.ball
      local path = function(t) return { t, 0.2, 0 } end
      local mask = ball { center = { 5, 0, 0 }, radius = 0.05 } + ball { center = path, radius = 0.05 }
      return hair:offset { move = { { 0, 0, 0 }, { 0, 0, 0.1 } }, mask = mask }]]
    local function tip(seconds, ...)
      return run(text, ...):at(seconds):strand(1).points[3][3]
    end
    local edit = '{"node":"hair/offset",%s}'
    assert.near(0, tip(1), 1e-6)
    assert.near(
      0.1,
      tip(1, edit:format '"set":"mask.ball.center","value":[0,0.2,0],"was":[5,0,0]'),
      1e-6
    )
    local shift = edit:format '"shift":"mask.ball#2.center","value":[-1,0,0],"was":"function"'
    assert.near(0.1, tip(1, shift), 1e-6)
    assert.near(0, tip(0, shift), 1e-6)
    assert.near(0.3, tip(0, edit:format '"set":"move.2","value":[0,0,0.3],"was":[0,0,0.1]'), 1e-6)
    assert.near(
      0,
      tip(0, edit:format '"ball":"mask","value":{"center":[1,0,0],"radius":0.1}'),
      1e-6
    )
    assert.same({}, warnings)
    assert.near(0.1, tip(0, edit:format '"set":"mask.ball#3.radius","value":1'), 1e-6)
    assert.matches("has no 'mask.ball#3.radius' now", warnings[1])
  end)

  it("makes branches, which other nodes can read and the scene can hold", function()
    local scene = run(
      "return hair:smooth {}",
      '{"node":"hair/smooth","add":"blend","as":"+blend"}',
      '{"node":"+blend","input":2,"from":"+more"}',
      '{"node":"hair","add":"length","as":"+long","branch":true}',
      '{"node":"+long","set":"scale","value":2}',
      '{"node":"+long","add":"length","as":"+more"}',
      '{"node":"+more","set":"add","value":0.2}',
      '{"node":"+long","show":"long"}'
    )
    assert.near(0.4, scene.hair:stats().length.max, 1e-6)
    assert.near(0.6, scene.long:stats().length.max, 1e-6)
    assert.same({}, warnings)
  end)

  it("passes over an added node that is unfinished, circular or has lost its group", function()
    local edits = {
      '{"node":"hair","add":"cut","as":"+cut"}',
      '{"node":"+cut","add":"sculpt","as":"+sculpt"}',
      '{"node":"+sculpt","set":"id","value":7}',
      '{"node":"+sculpt","set":"tip","value":[0.1,0,0]}',
      '{"node":"+b","add":"curl","as":"+a","branch":true}',
      '{"node":"+a","add":"curl","as":"+b","branch":true}',
    }
    support.assert_close(
      { 0, 0.2, 0 },
      run("return hair", table.concat(edits, "\n")):strand(1).points[3],
      1e-6
    )
    local text = table.concat(warnings, "\n")
    for _, cause in ipairs { "needs one of", "no such node", "%+sculpt: .*no level 1" } do
      assert.matches(cause, text)
    end
  end)

  it("is the same as its Lua", function()
    local edits = {
      { node = "hair", add = "offset", as = "+offset" },
      {
        node = "+offset",
        set = "move",
        value = { { keys = { { 0, { 0, 0, 0 } }, { 1, { 0.1, 0, 0 } } } } },
      },
      {
        node = "+offset",
        set = "scale",
        value = { along = { 1, { keys = { { 0, 1 }, { 1, 2 } } } } },
      },
      { node = "+offset", ball = "mask", value = { center = { 0, 0.2, 0 }, radius = 0.3 } },
      { node = "+offset", ball = "mask", value = { center = { 0, 0.1, 0 }, radius = 0.1 } },
    }
    local path = support.write(support.folder() .. "/a.lua", GROOM .. "return hair")
    local calls = require("tousle.edits.replay").new("", edits)
    local edited = runner.run(path, nil, calls)
    local pasted = run("return hair" .. as_lua.call(calls.by_address["+offset"], edits))
    assert.is_true(edited:at(0.5):strand(1).points[3][1] > 0.04)
    assert.equal(edited:at(0.5):hash(), pasted:at(0.5):hash())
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
    require("tousle.graph.cache").clear()
    assert.equal(one_by_one, run("return hair"):brush({ strokes = strokes }):hash())
    assert.are_not.equal(one_by_one, run("return hair"):hash())
  end)

  it("tunes the options of a style or a rig, and knows a style's steps", function()
    local text = [[local bob = tousle.styles.bob(tousle.mannequin(), { count = 200, fringe = %s })
      return tousle.rigs.ponytail(bob.hair, { fullness = %s })]]
    local calls = require("tousle.edits.replay").new("", {
      { node = "mannequin/styles.bob", set = "fringe", value = true, was = false },
      { node = "mannequin/ponytail", set = "fullness", value = 2, was = 1 },
    })
    local path = support.write(support.folder() .. "/a.lua", GROOM .. text:format(false, 1))
    assert.equal(run(text:format(true, 2)):hash(), runner.run(path, nil, calls):hash())
    local bob = calls.styles[1]
    assert.is_true(bob.options.fringe)
    assert.equal(bob, calls.by_address["mannequin/bob.fringe"].within)
    assert.equal(#calls.calls - 3, #bob.steps) -- all but the hair, the head and the rig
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
    run(
      "return { hair:simulate {}, tousle.mannequin():play {} }",
      '{"node":"hair/simulate","set":"from","value":"a.state"}',
      '{"node":"hair/simulate","set":"preset","value":{"from":"a.state"}}',
      '{"node":"mannequin/play","set":"clip","value":"a.bvh"}'
    )
    for index = 3, 5 do
      assert.matches("could name a file", warnings[index])
    end
  end)

  it("is refused whole if any line is code or damaged", function()
    for line, cause in pairs {
      ["os.exit(3)"] = "not one JSON object",
      ['{"node":"hair","bypass":true} os.exit(3)'] = "not one JSON object",
      ['{"node":"hair","set":"x","value":1e999}'] = "a number that is too large",
      ['{"node":"hair","set":"x","value":NaN}'] = "not one JSON object, from column 34",
      ['{"node":"hair","set":"x","value":null}'] = "holds null",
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
      side_file.read(support.write(support.folder() .. "/new.edits", '{"tousle_edits":3}'))
    end, "is version 3")
  end)

  it("of version 2 reads back whole, and at worst is refused when any part is damaged", function()
    local folder = support.folder()
    local text = support.read("tests/fixtures/version-2.edits")
    assert.equal(text, table.concat(side_file.lines(side_file.parse(text, "a")), "\n") .. "\n")
    local script = support.write(folder .. "/a.lua", support.read("tests/fixtures/version-2.lua"))
    local pieces, state, refused = {}, 11, 0
    local function random(count)
      state = state * 16807 % 2147483647
      return state % count + 1
    end
    for _, pattern in ipairs { '()"[^"]*"()', "()%-?[%d.]+()", "()%b[]()", ":()%b{}()", "()[^\n]+()" } do
      local own = {}
      for from, to in text:gmatch(pattern) do
        own[#own + 1] = { from, to }
      end
      pieces[#pieces + 1] = own
    end
    local junk =
      { "0", "-1", "1e30", "0.5", "true", '""', '"+brush"', "[]", "{}", "[[0]]", '{"a":1}' }
    for _ = 1, tonumber(os.getenv("ROUNDS") or "") or 200 do
      local kind = pieces[random(#pieces)]
      local at, other = kind[random(#kind)], kind[random(#kind)]
      local put = random(2) == 1 and junk[random(#junk)] or text:sub(other[1], other[2] - 1)
      support.write(folder .. "/a.edits", text:sub(1, at[1] - 1) .. put .. text:sub(at[2]))
      local ok, message = pcall(function()
        return runner.run(script, { count = "50", lift = "0.1" }).hair:hash()
      end)
      local blame = text:sub(at[1], at[2] - 1) .. " as " .. put .. ": " .. tostring(message)
      assert(ok or not message:find("lua/tousle/[%w_/]+%.lua:%d"), blame)
      refused = refused + (ok and 0 or 1)
    end
    assert.is_true(refused > 20)
    for _, warning in ipairs(warnings) do
      assert.not_matches("attempt to", warning)
    end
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
