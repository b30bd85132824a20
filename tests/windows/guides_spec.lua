-- Whole jobs from the Windows download, unzipped under a path with a space and an accent. This runs
-- on Linux, so that it can give the same work to both systems and compare every byte.

local core = require "tousle.native"
local json = require "dkjson"
local pages = require "snippets.pages"
local programs = require "support.programs"
local shots = require "support.shots"
local support = require "support"

local root, here = core.real_path("."), core.real_path(support.command)
local place = core.real_path(support.make_folder(support.folder() .. "/Mes outils d'été"))
assert(support.run { "unzip", "-q", assert(os.getenv("TOUSLE_ZIP")), "-d", place } == 0)
local top = place .. "/" .. support.names(place)[1]

local SYSTEMS = {
  linux = { command = { here }, folder = core.real_path(support.folder()) },
  windows = { command = { "wine", top .. "/bin/tousle.exe" }, folder = top },
}
support.copy("examples", SYSTEMS.linux.folder .. "/examples")

local function start(name, line)
  local words = { "env", "-u", "TOUSLE_BUILD" }
  for _, word in ipairs(SYSTEMS[name].command) do
    words[#words + 1] = word
  end
  for word in line:gmatch("%S+") do
    words[#words + 1] = name == "windows" and word:gsub("/", "\\") or word
  end
  return programs.start(words, { folder = SYSTEMS[name].folder })
end

local function run(name, line)
  local status, output, errors = start(name, line):finish()
  assert(status == 0, ("%s: tousle %s: %s"):format(name, line, errors))
  return output
end

local function assert_same_files(name, other)
  local ours, theirs = SYSTEMS.linux.folder .. "/" .. name, top .. "/" .. (other or name)
  if core.stat(ours) == "file" then
    return assert(support.read(ours) == support.read(theirs), name)
  end
  assert.not_equal("", shots.listing(ours))
  assert.equal(shots.listing(ours), shots.listing(theirs))
end

describe("on Windows, with the same results as on Linux,", function()
  setup(function()
    local inputs = support.folder()
    local status, _, errors = support.run(
      { here, root .. "/tests/windows/inputs.lua", "root=" .. root },
      { folder = inputs }
    )
    assert(status == 0, errors)
    for _, system in pairs(SYSTEMS) do
      support.copy(inputs, system.folder)
    end
  end)

  for guide, results in pairs {
    ["game-artist"] = { "hair" },
    ["groom-td"] = { "front.png", "v1", "v2" },
    ["simulation-artist"] = { "baked", "fixed.png" },
  } do
    it("the guide " .. guide .. " is followed", function()
      for _, block in ipairs(pages.blocks("docs/guides/" .. guide .. ".md")) do
        local text = block.kind == "shell" and block.text:gsub("\\\n", " ") or ""
        for line in text:gmatch("tousle ([^\n#]*)") do
          if not line:find("^view") then -- make test-windows-viewer has that
            run("linux", line)
            run("windows", line)
          end
        end
      end
      for _, name in ipairs(results) do
        assert_same_files(name)
        for _, system in pairs(SYSTEMS) do
          support.run { "rm", "-r", system.folder .. "/" .. name }
        end
      end
    end)
  end
end)

describe("a bake", function()
  local BAKE = "bake shots.lua count=3 frames=300 chained=2 --no-pictures --json --jobs=2 --out="
  setup(function()
    for _, system in pairs(SYSTEMS) do
      support.write(system.folder .. "/shots.lua", support.read((shots.script())))
    end
    run("linux", BAKE .. "whole")
  end)

  it("that is killed on Windows goes on from its checkpoint, to Linux's bytes", function()
    local bake = start("windows", BAKE .. "killed --checkpoint=0")
    repeat
      assert(not bake:ends_within(0.05), "it ended too soon")
    until table.concat(support.files_under(top .. "/killed"), " "):find("%.parts/%d%d%.state")
    assert.equal(programs.KILLED, (bake:kill()))
    local resumed = false
    for _, cell in ipairs(json.decode(run("windows", BAKE .. "killed")).cells) do
      resumed = resumed or cell.resumed
    end
    assert.truthy(resumed)
    assert_same_files("whole", "killed")
  end)

  it("is reused by the other system", function()
    support.copy(SYSTEMS.linux.folder .. "/whole", top .. "/moved")
    assert.equal(3, json.decode(run("windows", BAKE .. "moved")).reused)
    assert.equal(1, json.decode(run("windows", BAKE .. "moved loose=3")).simulated)
    support.copy(top .. "/moved", SYSTEMS.linux.folder .. "/back")
    assert.equal(3, json.decode(run("linux", BAKE .. "back loose=3")).reused)
  end)
end)
