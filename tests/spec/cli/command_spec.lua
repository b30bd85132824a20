local programs = require "support.programs"
local support = require "support"
local util = require "tousle.util"

local function run(source, ...)
  local folder = support.folder()
  local script = support.write(
    folder .. "/job.lua",
    'local tousle = require "tousle"\n' .. source:gsub("OUT", folder .. "/out.hair")
  )
  local status, output, errors = support.tousle("run", script, ...)
  return status, output, errors, folder
end

describe("the command", function()
  it("reports bad input on one line that says what to do, and leaves no file", function()
    local cut =
      support.write(support.folder() .. "/cut.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2")
    local huge = support.folder() .. "/huge.obj"
    require("tousle").mannequin():save(huge, { unit = "cm" })
    local guides = "tousle.mannequin():scalp{}:guides"
    for source, expected in pairs {
      [guides .. "{}:curl { raduis = 1 }"] = "curl: no option 'raduis'; did you mean 'radius'",
      [guides .. "{ length = 0 / 0 }"] = "'length' must be a finite number",
      [guides .. "{ length = 1 / (0 * tousle.field.random()) }"] = "division by zero",
      [guides .. "{ count = 1e11 }"] = "lower the count",
      ["tousle.mannequin():scalp { mask = 0 }:guides {}"] = "the scalp is empty",
      ["tousle.mesh { points = { { 0, 0, 0 }, { 1e11, 0, 0 }, { 0, 0, 1e11 } }, faces = { { 1, 2, 3 } } }:scalp{}:guides{}"] = "too large",
      ["tousle.mesh('absent.obj'):scalp{}:guides{}"] = "no such file; check the path",
      [("tousle.mesh(%q):scalp{}:guides{}"):format(cut)] = "line 5",
      [("tousle.mesh(%q):scalp { hairline = 'round' }:guides{}"):format(huge)] = 'unit = "cm"',
    } do
      local status, _, errors, folder = run(source .. ":save('OUT')")
      assert.equal(1, status)
      assert(errors:find("job.lua:2", 1, true) and errors:find(expected, 1, true), errors)
      assert.equal(1, select(2, errors:gsub("\n", "")))
      assert.same({ "job.lua" }, support.names(folder))
    end
  end)

  it("exits with 2 for wrong usage", function()
    for _, words in ipairs {
      { "rendr" },
      { "render" },
      { "render", "examples/groom.lua", "unwritten.png", "--size", "0x0" },
      { "render", "examples/groom.lua", "unwritten.png", "--view", "frnt" },
      { "help", "curll" },
      { "--threads", "0", "help" },
    } do
      assert.equal(2, (support.tousle(util.unpack(words))))
    end
  end)

  it("stops at the first signal, even inside a user's endless function", function()
    if support.luajit then pending("a compiled loop stops only at the second signal") end
    local script = support.write(
      support.folder() .. "/loop.lua",
      [[
      local tousle = require "tousle"
      local forever = tousle.field.fn(function() print() io.flush() while true do end end)
      return tousle.hair({ { { 0, 0, 0 } } }):length { scale = forever }]]
    )
    local program = programs.start { support.command, script }
    repeat
    until program:ends_within(0.05) or program.chunks[1]
    local status, _, errors = program:interrupt()
    assert.equal(1, status)
    assert.matches("interrupted", errors)
  end)

  it("passes typed arguments, and profiles", function()
    local status, output, errors =
      run("print(tousle.arg('n', 1) + 1) return tousle.mannequin()", "n=4", "--profile")
    assert.same({ 0, "5\n" }, { status, output })
    assert.matches("mannequin +1 ", errors)
  end)

  it("describes operators, fields and styles", function()
    assert.matches(
      "radius +Radius of the helix.*default 0.005",
      (select(2, support.tousle("help", "curl")))
    )
    assert.matches("field.along", (select(2, support.tousle("help", "field.along"))))
    assert.matches("Styles\n.*ringlets", (select(2, support.tousle("help"))))
  end)

  it("starts a project that renders, and never writes over one", function()
    local folder = support.folder() .. "/été project"
    assert.equal(0, (support.tousle("new", folder, "--style", "eyebrows")))
    assert.equal(
      0,
      (
        support.tousle(
          "render",
          folder .. "/groom.lua",
          folder .. "/groom.png",
          "--size",
          "40x30",
          "--draft"
        )
      )
    )
    assert.same(
      { width = 40, height = 30, channels = 3 },
      require("tousle").image(folder .. "/groom.png"):stats()
    )
    assert(loadfile(folder .. "/.types/tousle.lua"))
    assert.equal(1, (support.tousle("new", folder)))
  end)

  it("runs the demo, the gallery and the basic groom", function()
    local folder = support.folder()
    for _, words in ipairs {
      { "examples/demo.lua", "count=2000", "size=40", "out=" .. folder },
      { "examples/gallery.lua", "only=eyebrows", "size=40", "out=" .. folder },
      {
        "render",
        "examples/groom.lua",
        folder .. "/groom.png",
        "count=2000",
        "--frames",
        "3",
        "--size",
        "32",
        "--draft",
      },
    } do
      local status, _, errors = support.tousle(util.unpack(words))
      assert.same({ 0, "" }, { status, errors })
    end
    local tousle = require "tousle"
    assert.equal(2000, tousle.hair(folder .. "/hair.hair"):count())
    local shot = tousle.hair(folder .. "/shot.tousle")
    assert(shot:at(0.1):diff(shot:at(1)).max > 0.05)
  end)
end)
