local project = require "tousle.cli.project"
local runner = require "tousle.script.runner"
local setup = require "tousle.cli.project.setup"
local support = require "support"
local tousle = require "tousle"

describe("a project", function()
  it("reads a head in centimetres with Z up at its true size, wherever both are moved", function()
    local folder = support.folder()
    local file = folder .. "/before/a " .. (support.windows and "'head'" or '"head"') .. " é.obj"
    tousle.mannequin():save(file, { unit = "cm", up = "z" })
    local status, output, errors = support.tousle("new", folder .. "/before/p", "--head", file)
    assert.same({ 0, "" }, { status, errors })
    assert.matches("unit cm, up z and facing %-y", output)
    assert(os.rename(folder .. "/before", folder .. "/after"))
    local read = runner.run(folder .. "/after/p/groom.lua").body:stats().bounds
    local true_size = tousle.mannequin():stats().bounds
    for axis = 1, 3 do
      assert.near(true_size.min[axis], read.min[axis], 1e-5)
      assert.near(true_size.max[axis], read.max[axis], 1e-5)
    end
  end)

  it("can be named by its folder in a command", function()
    local folder, out = support.folder(), support.folder()
    project.create(folder, { style = "buzz" })
    local status, _, errors =
      support.tousle("export", folder, "count=7", "--recipe=alembic", "--out", out)
    assert.same({ 0, "" }, { status, errors })
    assert.equal(7, tousle.hair(out .. "/hair.abc"):count())
    assert.equal(
      0,
      support.tousle("render", folder .. "/", out .. "/a.png", "count=7", "--size=8x8")
    )
  end)

  it("is not begun for a file that cannot be read, nor over another project", function()
    local folder = support.folder()
    local status, _, errors = support.tousle("new", folder .. "/p", "--head", folder .. "/no.obj")
    assert.equal(1, status)
    assert.matches("no.obj: there is no such file", errors)
    assert.is_nil(io.open(folder .. "/p"))
    support.sphere(0.1, 8):save(folder .. "/head.obj")
    project.create(folder, { head = folder .. "/head.obj" })
    assert.matches('head = "head.obj"', support.read(folder .. "/groom.lua"))
    assert.error_matches(function()
      project.create(folder, { head = folder .. "/head.obj" })
    end, "already holds something")
  end)
end)

describe("a script's setup table", function()
  local WRITTEN = table.concat({
    "-- local setup = { style = 'no' }",
    "local note = [==[ local setup = { style = 1 } ]==]",
    "local setup = {",
    '  head = "a}, style = \\"b\\\\", --[[ style = }, ]] read = { style = { 1, 2 } };',
    "  turn = function(a, b) if a then return a, b end end,",
    "  style = ('bo' .. 'b'):rep(1, ','), -- mine, with a } in it",
    "  last = 3 - -1",
    "}",
    "return setup",
  }, "\r\n")

  it("is read with any line endings that Lua takes", function()
    for _, ending in ipairs { "\n", "\r\n", "\r" } do
      assert.equal(4, setup.read((WRITTEN:gsub("\r\n", ending))).last)
    end
  end)

  it("changes only the values that are named", function()
    assert.equal(
      (WRITTEN:gsub("%('bo' .. 'b'%):rep%(1, ','%)", '"bun"'):gsub("3 %- %-1", "false")),
      setup.changed(WRITTEN, { style = "bun", last = false })
    )
    assert.is_nil(setup.changed("return { style = 1 }", { style = "bun" }))
    assert.is_nil(setup.changed("local setup = { style = 'unfinished", { style = "bun" }))
  end)

  it("reads back any text and lists as they were given", function()
    math.randomseed(21)
    local pieces =
      { '"', "'", "\\", "\n", "\r", "]]", "--", "}", "{", ",", "%1", "é", "end", "\1" }
    local text = WRITTEN
    for round = 1, 100 do
      local names = {}
      for index = 1, math.random(1, 30) do
        names[index] = pieces[math.random(#pieces)] .. pieces[math.random(#pieces)]
      end
      local changes = { head = table.concat(names), read = { parts = names, unit = round / 7 } }
      changes["new" .. round % 3] = round
      text = assert(setup.changed(text, changes))
      local read = assert(load(text))()
      for name, value in pairs(changes) do
        assert.same({ value, value }, { read[name], setup.read(text)[name] })
      end
      assert.same({ "bob", 4 }, { read.style, read.last })
    end
  end)
end)
