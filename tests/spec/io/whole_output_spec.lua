-- Output is whole or absent, and never takes the place of an input or of someone else's file.

local core = require "tousle.native"
local support = require "support"
local tousle = require "tousle"

local GUIDES = [[
local tousle = require "tousle"
local head = tousle.mesh { points = { { 0, 0, 0 }, { 0, 0, 0.1 }, { 0.1, 0, 0 } }, faces = { { 1, 2, 3 } } }
local guides = head:scalp({}):guides { count = 4, points = 4, length = tousle.arg("length", 0.1) }
]]

local function listing(folder)
  local entries = core.list(folder)
  for _, hidden in ipairs(core.list(folder, true)) do
    entries[#entries + 1] = hidden
  end
  table.sort(entries)
  return table.concat(entries, " ")
end

local function line(length)
  return tousle.hair { { { 0, 0, 0 }, { length, 0, 0 } } }
end

describe("an export", function()
  it("changes no file if a later one cannot be put in place", function()
    local out = support.folder()
    tousle.export({ a = line(1) }, { recipe = "alembic", out = out })
    local before = support.read(out .. "/a.abc")
    support.assert_fails(function()
      require("tousle.io.batch").write(function(files)
        require("tousle.io.export").stage(
          { a = line(2), b = line(2), c = line(2) },
          { recipe = "alembic", out = out },
          files
        )
        line(1):save(out .. "/c.abc/in the way.abc")
      end)
    end, "c.abc: cannot be written")
    assert.equal("a.abc c.abc", listing(out))
    assert.is_true(before == support.read(out .. "/a.abc"))
  end)

  it("keeps a link, and the permissions of the file that it replaces", function()
    support.needs_posix("symbolic links and permission bits")
    local out = support.folder()
    support.shell(
      ("cd %s && mkdir far && touch far/x && chmod 640 far/x && ln -s far/x a.abc"):format(
        support.quote(out)
      )
    )
    tousle.export({ a = line(1) }, { recipe = "alembic", out = out })
    assert.matches("far/x$", core.real_path(out .. "/a.abc"))
    assert.equal(
      "640\n",
      (select(2, support.shell("stat -c %a " .. support.quote(out .. "/far/x"))))
    )
    assert.equal(1, tousle.hair(out .. "/a.abc"):count())
  end)
end)

describe("numbered files", function()
  it("are all left out if a later frame fails", function()
    local out = support.folder()
    local hair = line(1):length {
      scale = function(seconds)
        return seconds < 0.1 and 1 or error("no more")
      end,
    }
    assert.is_false(pcall(hair.save, hair, out .. "/new/#.obj", { frames = { 1, 5 } }))
    assert.equal("", listing(out))
  end)
end)

describe("an input", function()
  it("is not written over, under any name, by any command", function()
    local folder = support.folder()
    local hair, map = folder .. "/hair.abc", folder .. "/map.png"
    line(1):save(hair)
    support.grey_png(map, { 255 })
    local alias = folder .. (support.windows and "\\HAIR.ABC" or "/link.abc")
    if not support.windows then support.run { "ln", "-s", "hair.abc", alias } end
    local before = support.read(hair) .. support.read(map)
    local function script(name, text)
      return support.write(folder .. "/" .. name, GUIDES .. text)
    end
    for _, words in ipairs {
      {
        "run",
        script("d.lua", ("tousle.hair 'hair.abc'; guides:save(%q)"):format(alias)),
      },
      {
        "export",
        script("a.lua", "return { hair = tousle.hair 'hair.abc' }"),
        "--recipe=alembic",
        "--out=" .. folder,
      },
      { "run", script("b.lua", ("io.open(%q):read(1); guides:save(%q)"):format(hair, hair)) },
      {
        "render",
        script("c.lua", "tousle.image 'map.png'; return guides"),
        map,
        "--size=16",
      },
    } do
      local status, _, complaint = support.tousle(require("tousle.util").unpack(words))
      assert.equal(1, status, words[1])
      assert.matches("was read as an input", complaint)
    end
    assert.is_true(before == support.read(hair) .. support.read(map))
  end)

  it("may be edited in place, by saving what was read from it", function()
    local folder = support.folder()
    local path = folder .. "/hair.abc"
    line(1):save(path)
    local text = ("tousle.hair(%q):length({ scale = 2 }):save(%q)"):format(path, path)
    assert.equal(0, (support.tousle("run", support.write(folder .. "/a.lua", GUIDES .. text))))
    assert.equal(0, (support.tousle("convert", path, path)))
    assert.near(2, tousle.hair(path):stats().length.max, 1e-6)
  end)

  it("may be one that the script wrote itself", function()
    local path = support.folder() .. "/own.abc"
    line(1):save(path)
    tousle.hair(path):length({ scale = 2 }):save(path)
    assert.near(2, tousle.hair(path):stats().length.max, 1e-6)
  end)
end)

describe("a recut shot", function()
  it("loses the frames of its old cut, and no file of anyone else's", function()
    local folder = support.folder()
    local path = support.write(folder .. "/shots.lua", GUIDES .. [[
return tousle.sequence {
  rigs = { Hair = { guides = guides } },
  shots = { { name = "a", frames = { 1, tousle.arg("last", 4) }, body = head } },
  deliver = { recipe = tousle.arg("recipe", "tressfx") },
  size = { 32, 32 },
}]])
    local function bake(...)
      local status, _, complaint = support.tousle("bake", path, "--out=" .. folder .. "/out", ...)
      assert(status == 0, complaint)
    end
    local shot = folder .. "/out/shots/a/"
    bake("--playblast")
    support.write(shot .. "playblast/notes.txt", "mine")
    support.write(shot .. "tressfx/Hair.0004.guides.tfx", "changed by hand")
    bake("--no-pictures", "last=2")
    assert.equal(
      "Hair.0001.guides.tfx Hair.0002.guides.tfx Hair.0004.guides.tfx",
      listing(shot .. "tressfx")
    )
    assert.equal("notes.txt", listing(shot .. "playblast"))
    bake("--playblast", "last=1", "recipe=alembic")
    assert.equal("Hair.0004.guides.tfx", listing(shot .. "tressfx"))
    assert.equal("0001.png notes.txt", listing(shot .. "playblast"))
  end)
end)

describe("the command", function()
  it("fails if what it prints is lost", function()
    support.needs_posix("/dev/full")
    for _, ending in ipairs { "--version >/dev/full", "help curl >/dev/full", "help curl >&-" } do
      assert.equal(
        1,
        (support.shell(("{ %s %s; }"):format(support.quote(support.command), ending))),
        ending
      )
    end
  end)

  it("frames the whole scene with render --all", function()
    local folder = support.folder()
    local path = support.write(folder .. "/s.lua", GUIDES .. ([[
local scene = { head = head:move { translate = { 1, 0, 0 } }, hair = guides }
tousle.render(scene, %q, { framing = "all", size = { 32, 32 } })
return scene]]):format(folder .. "/script.png"))
    assert.equal(0, (support.tousle("render", path, folder .. "/all.png", "--all", "--size=32")))
    assert.is_true(support.read(folder .. "/script.png") == support.read(folder .. "/all.png"))
  end)
end)
