-- `tousle host`, as another program uses it.

local controls = require "tousle.host.controls"
local host = require "tousle.host"
local json = require "dkjson"
local support = require "support"
local tousle = require "tousle"
local util = require "tousle.util"

local op, folder = tousle.op, support.folder()
local HEAD, OUT = folder .. "/head.obj", folder .. "/out.tousle"

-- Ten times too large, with Z up, and facing +X.
tousle.mannequin():save(HEAD, { unit = 0.1, up = "z", facing = "x" })

local SCRIPT = [[
local tousle = require "tousle"
local head = tousle.mesh(tousle.arg "head", { unit = tousle.arg("unit", "auto") })
local length = tousle.arg(tousle.op.length("length", { default = 0.05, max = 0.3, doc = "Its length." }))
return { head = head, hair = head:scalp { hairline = "round" }:guides { count = 20, length = length } }
]]

local function ask(request)
  local told = {}
  local whole = util.merge({ out = OUT, scratch = folder, character = HEAD, up = "z" }, request)
  local answer = host.answer(whole, function(message)
    told = util.merge(told, message)
  end)
  return answer, told
end

describe("tousle host", function()
  it("answers each line in turn, and goes on after a bad one", function()
    local script = support.write(folder .. "/loud.lua", 'io.write "no end" error("it failed", 0)')
    local good = { out = OUT, scratch = folder, script = script }
    local input = '{"out": \n\r\n[]\n' .. json.encode(good) .. "\r\n"
    local status, output = support.run({ support.command, "host" }, { input = input })
    local messages = {}
    for text in output:gmatch("\30([^\n]*)") do
      messages[#messages + 1] = json.decode(text)
    end
    assert.same({ 0, 4 }, { status, #messages })
    assert.truthy(util.map(messages[1].styles, function(style)
      return style.name
    end)[3] == "bob")
    assert.matches("^request: ", messages[2].error)
    assert.matches("needs 'out'", messages[3].error)
    assert.equal("it failed", messages[4].error)
    assert.is_true(("\n" .. table.concat(messages[4].read, "\n")):find(script, 1, true) ~= nil)
  end)

  it("grooms at life size, and gives the matrix back to the host's character", function()
    local answer, told = ask { style = "buzz", options = { count = 50, stale = 1 } }
    assert.is_nil(answer.error)
    assert.equal("count", told.options[1].name)
    local scale = answer.matrix[3]
    assert.is_true(scale > 7 and scale < 13)
    support.assert_close({ 0, 0, scale, 0, scale, 0, 0, 0, 0, scale, 0, 0 }, answer.matrix, 1e-9)
    local head = tousle.mesh(HEAD, { unit = 1 / scale, up = "z", facing = "x" })
    tousle.expect(tousle.hair(OUT):bind(head:scalp {}), { root_gap = 1e-5 })
  end)

  it("writes hair that reads back, when it is clumped by an attribute", function()
    local text = SCRIPT:gsub("length = length }", '%0:grow { count = 60 }:clump { by = "guide" }')
    assert.is_nil(ask({ script = support.write(folder .. "/clumped.lua", text) }).error)
    assert.equal(60, tousle.hair(OUT):count())
  end)

  it("makes controls of a script's arguments, and checks their values", function()
    local script = support.write(folder .. "/groom.lua", SCRIPT)
    local answer, told = ask { script = script, options = { length = 0.25 } }
    assert.is_true(answer.on_character)
    assert.same({ 1, "length", 0.3 }, { #told.options, told.options[1].name, told.options[1].high })
    assert.near(0.25, tousle.hair(OUT):stats().length.mean, 1e-5)
    answer = ask { script = script, options = { length = 0.5 } }
    assert.matches("groom.lua:3: arg: 'length' must be at most 0.3", answer.error, 1, true)
  end)

  it("gives a project's style its controls", function()
    assert.equal(0, (support.tousle("new", folder .. "/project", "--style", "buzz")))
    local request =
      { script = folder .. "/project/groom.lua", options = { count = 60, length = 0.04 } }
    local answer, told = ask(request)
    local types = {}
    for _, control in ipairs(told.options) do
      types[control.name] = control.type
    end
    assert.same({ "integer", "number", "number" }, { types.count, types.length, types.melanin })
    assert.is_true(told.options[1].default > 60)
    assert.same({ nil, 60 }, { answer.error, tousle.hair(OUT):count() })
    assert.is_true(tousle.hair(OUT):stats().length.max > 0.035)
  end)

  it("applies a script's side file, and saves nothing that the script would", function()
    local text = SCRIPT:gsub("return {", 'head:save("' .. folder .. '/no.obj") return {')
    local script = support.write(folder .. "/edited.lua", text)
    local side = require "tousle.edits.side_file"
    side.write(side.path(script), { { node = "mesh/guides", set = "count", value = 7, was = 20 } })
    local answer, told = ask { script = script }
    assert.same({}, { answer.error, told.warning })
    assert.equal(7, tousle.hair(OUT):count())
    assert.is_nil(io.open(folder .. "/no.obj"))
  end)

  it("says why a script's hair cannot be given or moved", function()
    local script = support.write(folder .. "/bald.lua", 'return require("tousle").mannequin()')
    assert.matches("returns no hair", ask({ script = script }).error)
    support.write(script, 'return require("tousle").hair { { { 0, 0, 0 }, { 0, 1, 0 } } }')
    assert.is_false(ask({ script = script }).on_character)
    assert.matches("nothing moves its hair", ask({ script = script, frames = { 1, 2 } }).error)
  end)

  it("gives every option of every style a control whose slider holds its default", function()
    for name, apply in pairs(tousle.styles) do
      local options = require("tousle.groom.style").declared[apply].options
      local made = controls.of(options, 1.1)
      assert.equal(#options, #made, name)
      for _, control in ipairs(made) do
        local unset = control.default == 0
        assert(not control.low or unset or control.low <= control.default, control.name)
        assert(not control.low or control.default <= control.high, control.name)
      end
    end
    assert.same({}, controls.of { op.list("many", op.number("one", {}), { doc = "" }) })
  end)
end)

describe("tousle.arg with an option", function()
  local script = support.write(
    folder .. "/args.lua",
    [[
local tousle = require "tousle"
local op = tousle.op
local wind = tousle.arg(op.vector("wind", { default = { 0, 0, 1 } }))
print(wind[1], wind[3], tousle.arg(op.integer("n", { default = 2 })), tousle.arg(op.parting "left"))
]]
  )

  it("reads its type from the command line, or gives its default", function()
    assert.equal("0\t1\t2\t22\n", (select(2, support.tousle(script))))
    assert.equal(
      "3\t-1\t5\t-9\n",
      (select(2, support.tousle(script, "wind=3,0,-1", "n=5", "parting=-9")))
    )
  end)

  it("refuses what the option would", function()
    assert.matches("'n' must be a whole number", select(3, support.tousle(script, "n=1.5")))
    assert.matches("must be three numbers", select(3, support.tousle(script, "wind=1,2")))
  end)
end)
