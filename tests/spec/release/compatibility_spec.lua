-- The promises of docs/compatibility.md.

local core = require "tousle.native"
local json = require "dkjson"
local runner = require "tousle.script.runner"
local store = require "tousle.shots.store"
local support = require "support"
local tousle = require "tousle"

local function lines_of(text)
  local lines = {}
  for line in text:gmatch("[^\n]+") do
    lines[line] = true
  end
  return lines
end

describe("the public API", function()
  it("is what docs/api.txt lists", function()
    local status, listing, complaint = support.tousle("tests/checks/api.lua")
    assert(status == 0, complaint)
    local now, kept, changes = lines_of(listing), lines_of(support.read("docs/api.txt")), {}
    for line in pairs(kept) do
      changes[#changes + 1] = not now[line] and "gone: " .. line or nil
    end
    for line in pairs(now) do
      changes[#changes + 1] = not kept[line] and "new:  " .. line or nil
    end
    table.sort(changes)
    assert(#changes == 0, table.concat(changes, "\n") .. "\nIf that is meant, run 'make docs'.")
  end)

  it("keeps every line of each release's list, or takes more than it did", function()
    local listing, released = "\n" .. support.read("docs/api.txt"), ""
    for _, name in ipairs(core.list("tests/fixtures")) do
      if name:find("^api%-") then released = released .. support.read("tests/fixtures/" .. name) end
    end
    assert.matches("lua tousle.mannequin", released)
    for line in pairs(lines_of(released)) do
      local function starts(text)
        return listing:find("\n" .. text, 1, true)
      end
      local more_arguments = line:find "%)$" and starts(line:sub(1, -2) .. ", ")
      local more_values = starts(line .. " or ") or starts(line .. "|")
      assert(starts(line .. "\n") or more_values or more_arguments, "gone: " .. line)
    end
  end)

  it("has one version", function()
    assert.equal("file", core.stat(("tousle-%s-1.rockspec"):format(tousle.version)))
  end)
end)

describe("roots", function()
  it("have the ids and places that version 1.0.0 gave them, which side files rely on", function()
    local points = { { 0, 0, 0 }, { 0.2, 0, 0 }, { 0.2, 0.05, -0.2 }, { 0, 0, -0.1 } }
    local scalp = tousle.mesh({ points = points, faces = { { 1, 2, 3 }, { 1, 3, 4 } } }):scalp {}
    local roots = scalp:guides { count = 20000, points = 2, seed = 3 }
    for index, was in pairs {
      [1] = { 1, { 0.033601, 0.008400, -0.036716 } },
      [500] = { 3500, { 0.008528, 0.002132, -0.017817 } },
      [20000] = { 158331, { 0.192884, 0.027848, -0.111394 } },
    } do
      assert.equal(was[1], roots:strand(index).id)
      support.assert_close(was[2], roots:strand(index).points[1], 2e-6)
    end
  end)
end)

-- Everything in `expected` is in `actual`, which may hold more.
local function assert_holds(expected, actual, within, path)
  if type(expected) == "table" then
    assert(type(actual) == "table", path .. " is missing")
    assert(#expected == #actual, path .. " has another length")
    for key, part in pairs(expected) do
      assert_holds(part, actual[key], key == "normals" and 1e-2 or within, path .. "." .. key)
    end
  elseif type(expected) == "number" then
    assert.near(expected, actual, within, path)
  else
    assert.equal(expected, actual, path)
  end
end

local function assert_hair(expected, hair, name)
  assert.equal(expected.count, hair:count())
  local strands = { hair:strand(1), hair:strand(expected.count) }
  assert_holds(expected.strands, strands, expected.within or 1e-5, name)
end

describe("a side file", function()
  it("of version 2 gives the hair that it gave, and on a moved head too", function()
    local expected = json.decode(support.read("tests/fixtures/version-2.edits.json"))
    for _, lift in ipairs { 0, 0.25 } do
      local scene
      local warnings = support.warnings(function()
        scene = runner.run("tests/fixtures/version-2.lua", { lift = tostring(lift) })
      end)
      assert.equal("", warnings)
      local hair = scene.hair:move { translate = { 0, -lift, 0 } }
      assert.equal(#expected, hair:count())
      for index, tip in ipairs(expected) do
        support.assert_close(tip, hair:strand(index).points[6], 2e-5)
      end
    end
  end)

  it("of version 1 gives the same hair once the viewer has saved it as version 2", function()
    local folder = support.copy("tests/fixtures/1.0.0", support.folder())
    local path = folder .. "/edited.lua"
    local before = runner.run(path)
    local session = require("tousle.cli.viewing")("session")(path, {})
    session:settle()
    session.edits:preview(session.edits:changed())
    session.edits:commit()
    assert.matches('^{"tousle_edits":2}\n.*\n{"call":', support.read(folder .. "/edited.edits"))
    support.write(path, (support.read(path):gsub('"longer"', '"renamed"')))
    support.warnings(function()
      for name, value in pairs(runner.run(path)) do
        assert.equal(before[name]:hash(), value:hash())
      end
    end)
  end)
end)

for _, version in ipairs(core.list("tests/fixtures")) do
  local folder = "tests/fixtures/" .. version .. "/"
  if core.stat(folder) == "folder" then
    describe("of the files that version " .. version .. " wrote", function()
      local expected = json.decode(support.read(folder .. "expected.json"))

      for name, entry in pairs(expected) do
        if name:find("%.tousle$") then
          it(name .. " reads as it was written", function()
            local value = tousle[entry.type](folder .. name)
            value = entry.seconds and value:at(entry.seconds) or value
            if entry.type == "hair" then return assert_hair(entry, value, name) end
            assert_holds(entry.stats, value:stats(), entry.within, name)
          end)
        end
      end

      it("a groom keeps its scalp", function()
        assert.equal(30, tousle.hair(folder .. "groom.tousle"):grow({ count = 30 }):count())
      end)

      it("a simulation continues from a state", function()
        local continued = runner.run(folder .. "state.lua", { from = folder .. "falling.state" })
        assert_hair(expected["falling.state"], continued:evaluate(), "falling.state")
        assert.near(0.2, continued:at(0.5):stats().length.max, 1e-3)
      end)

      it("every edit of a side file applies", function()
        local scene
        local warnings = support.warnings(function()
          scene = runner.run(folder .. "edited.lua")
        end)
        assert.equal("", warnings)
        assert_hair(expected["edited.edits"].hair, scene.hair, "hair")
        assert_hair(expected["edited.edits"].aside, scene.aside, "aside")
        assert_holds(expected["edited.edits"].floor, scene.floor:stats(), 1e-6, "floor")
      end)

      if expected["edited.undo"] then
        it("a side file's last edit is undone", function()
          local copy = support.folder() .. "/"
          for _, name in ipairs { "edited.lua", "edited.edits", "edited.undo" } do
            support.write(copy .. name, support.read(folder .. name))
          end
          local session = require("tousle.cli.viewing")("session")(copy .. "edited.lua", {})
          session:settle()
          session.project:travel("undo")
          assert_hair(expected["edited.undo"], runner.run(copy .. "edited.lua").hair, "hair")
        end)
      end

      it("a bake's folder is read, and a shot list bakes into it", function()
        local copy = support.copy(folder, support.folder())
        local old, caches = store.new(copy .. "/baked"), 0
        for _, name in ipairs(core.list(old:path("cache"))) do
          local key = name:match("^(%x+)%.tousle$")
          if key then
            assert.equal("fresh", old:check("cache/" .. key, key))
            assert.equal(2, tousle.hair(old:path("cache/" .. name)):count())
            caches = caches + 1
          end
        end
        assert.equal(2, caches)
        local status, output, complaint = support.tousle(
          "bake",
          copy .. "/shots.lua",
          "--out",
          old.folder,
          "--no-pictures",
          "--json"
        )
        assert(status == 0, complaint)
        local counts = json.decode(output)
        assert.same({ 2, 0 }, { counts.simulated + counts.reused, counts.failed })
      end)
    end)
  end
end
