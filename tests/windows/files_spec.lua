-- Paths and open files as Windows has them. This runs there, after tests/spec.

local core = require "tousle.native"
local files = require "support.files"
local paths = require "tousle.paths"
local shots = require "support.shots"
local support = require "support"
local tousle = require "tousle"
local windows = require "windows"

local function strand(length)
  return tousle.hair { { { 0, 0, 0 }, { 0, length, 0 } } }
end

local function backwards(path)
  return (path:gsub("/", "\\"))
end

describe("a Windows path", function()
  it("has a folder and a name, with either slash", function()
    for path, expected in pairs {
      [ [[C:\a.b\c.obj]] ] = { "C:/a.b", "c.obj", true },
      [ [[C:\c.obj]] ] = { "C:/", "c.obj", true },
      ["C:/"] = { "C:/", "", true },
      ["d:c.obj"] = { "d:", "c.obj", true },
      [ [[..\a/b\c]] ] = { "../a/b", "c", false },
      [ [[\\farm\shots\a\b]] ] = { "//farm/shots/a", "b", true },
      [ [[\\farm\shots\b]] ] = { "//farm/shots/", "b", true },
    } do
      assert.same(expected, { paths.folder(path), paths.base(path), paths.is_absolute(path) })
    end
  end)

  it("names new folders, numbered files and exports with backslashes", function()
    local folder = core.real_path(support.folder())
    assert.matches("^%u:/[^\\]*$", folder)
    strand(1):save(backwards(folder .. "/take #2/a/b.##.obj"), { frames = { 1, 2 } })
    strand(1):save(backwards(folder .. "/take #2/c.obj"))
    strand(1):save(backwards("//?/" .. folder .. "/long/d.obj"))
    tousle.export(
      { ["rig:hair"] = strand(1) },
      { recipe = "usd", out = backwards(folder .. "/out/") }
    )
    assert.same({
      "long/d.obj",
      "out/rig_hair.usda",
      "take #2/a/b.01.obj",
      "take #2/a/b.02.obj",
      "take #2/c.obj",
    }, support.files_under(folder))
  end)

  it("is refused if it would name a hidden stream or a device", function()
    local folder = support.folder()
    for name, cause in pairs {
      ["a:b.obj"] = "no such name",
      ["a?.obj"] = "no such name",
      ["nul.obj"] = "cannot be written",
    } do
      support.assert_fails(function()
        strand(1):save(folder .. "/" .. name)
      end, cause)
    end
    assert.equal("", files.list(folder))
  end)

  it("is stored in a project with forward slashes", function()
    local folder = support.folder()
    tousle.mannequin():save(folder .. "/my heads/tête.obj")
    local status, _, errors = support.tousle(
      "new",
      backwards(folder .. "/bob/"),
      "--head",
      backwards(folder .. "/my heads/tête.obj")
    )
    assert(status == 0, errors)
    assert.matches('"../my heads/tête.obj"', support.read(folder .. "/bob/groom.lua"), 1, true)
  end)

  it("leaves no trace in a bake", function()
    local script, folder = shots.script()
    shots.bake(script, folder .. "/forwards", "count=2")
    shots.bake(backwards(script), backwards(folder .. "/backwards/"), "count=2", "--jobs=2")
    assert.equal(shots.listing(folder .. "/forwards"), shots.listing(folder .. "/backwards"))
  end)

  it("is refused by --commands if cmd would expand it", function()
    local script, folder = shots.script()
    local status, _, errors =
      support.tousle("bake", script, "--commands", "--out", folder .. "/%PATH%")
    assert.equal(1, status)
    assert.matches('cannot take "%"', errors, 1, true)
  end)
end)

describe("a file that another program holds open", function()
  local folder, before
  local function export(length)
    tousle.export({ a = strand(length), b = strand(length) }, { recipe = "alembic", out = folder })
  end
  before_each(function()
    folder = support.folder()
    export(1)
    before = shots.listing(folder)
  end)

  it("is left whole, with the others of its delivery, and the error says why", function()
    local held = windows.hold(folder .. "/b.abc", true)
    support.assert_fails(function()
      strand(2):save(folder .. "/b.abc")
    end, "b.abc", "another program has it open")
    support.assert_fails(function()
      export(2)
    end, "b.abc", "another program has it open")
    windows.let_go(held)
    assert.equal(before, shots.listing(folder))
  end)

  it("cannot be read if that program forbids it", function()
    local held = windows.hold(folder .. "/a.abc")
    support.assert_fails(function()
      tousle.hair(folder .. "/a.abc"):count()
    end, "a.abc", "another program has it open")
    windows.let_go(held)
  end)

  it("is waited for, as a virus scanner needs", function()
    windows.let_go(windows.hold(folder .. "/b.abc"), true)
    export(2)
    windows.let_go(windows.hold(folder .. "/b.abc"), true)
    assert.near(2, tousle.hair(folder .. "/b.abc"):stats().length.max, 1e-6)
    assert.equal("a.abc b.abc", files.list(folder))
  end)
end)
