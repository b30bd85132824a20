-- Runs every flag that a command's help shows, and checks what it does. A new flag needs a case here.

local cli = require "tousle.cli"
local core = require "tousle.native"
local json = require "dkjson"
local platform = require "tousle.system.platform"
local shots = require "support.shots"
local support = require "support"
local tousle = require "tousle"
local util = require "tousle.util"

local folder, files, given = support.folder(), 0, {}

local function fresh(ending)
  files = files + 1
  return ("%s/%d%s"):format(folder, files, ending or "")
end

-- Remembers which flags the running case has given.
local function note(...)
  for _, word in ipairs { ... } do
    given[word:match("^[^=]*")] = true
  end
end

-- Runs the command, which must succeed, and returns its two outputs.
local function run(...)
  local status, output, errors = support.tousle(...)
  note(...)
  assert(status == 0, errors)
  return output, errors
end

local function assert_holds(text, part)
  assert(text:find(part, 1, true), ("expected '%s' in: %s"):format(part, text))
end

-- A strand on a tetrahedron that rises and turns, with another far to one side.
local SCENE = support.write(
  fresh(".lua"),
  [[
local tousle = require "tousle"
local function solid(x)
  return tousle.mesh {
    points = { { x, 0, 0 }, { x - 0.1, -0.2, 0.1 }, { x + 0.1, -0.2, 0.1 }, { x, -0.2, -0.1 } },
    faces = { { 1, 2, 3 }, { 1, 3, 4 }, { 1, 4, 2 }, { 2, 4, 3 } },
  }
end
local body = solid(0):move { translate = function(t) return { 0, t, 0 } end, rotate = function(t) return { 0, 0, 200 * t } end }
local tuft = tousle.hair { { { 0, 0, 0 }, { 0.02, 0.05, 0.01 }, { 0.06, 0.08, 0.05 } } }
return { body = body, other = solid(2), hair = tuft:width({ root = 0.01, name = "wide" }):attach(body) }
]]
)

local STRAND = fresh(".abc")
tousle.hair({ { { 0, 0, 0 }, { 1, 2, 3 } } }):width({ root = 0.2 }):save(STRAND)

local MOVING = fresh(".abc")
tousle
  .hair(STRAND)
  :attach(support.plane(1):move {
    translate = function(t)
      return { 0, t, 0 }
    end,
  })
  :save(MOVING, { frames = { 1, 24 } })

local function facts(path)
  return json.decode((run("info", path, "--json")))
end

local CASES = {}

CASES.tousle = {
  ["--threads"] = function()
    assert_holds(select(2, run("--threads", "3", "--profile", SCENE)), " 3 threads")
  end,
  ["--profile"] = function()
    assert_holds(select(2, run("--profile", SCENE)), "attach")
  end,
  ["--progress"] = function()
    local slow = [[local tousle, clock = require "tousle", os.clock()
      return tousle.hair { { { 0, 0, 0 }, { 0, 1, 0 } } }:length {
        scale = tousle.field.fn(function() repeat until os.clock() > clock + 0.2; return 2 end),
      }:resample { points = 9 }]]
    local _, lines = run("--progress", support.write(fresh(".lua"), slow))
    assert.matches("^progress [01]%.%d+ %a+\n", lines)
  end,
  ["--version"] = function()
    assert.equal("tousle " .. tousle.version .. "\n", (run("--version")))
  end,
}

CASES.help = {
  ["--markdown"] = function()
    assert_holds(run("help", "--markdown"), "### `hair:curl { ... }`")
  end,
}

CASES.info = {
  ["--json"] = function()
    assert.equal(2, facts(STRAND).points)
  end,
}

CASES.new = {
  ["--style"] = function()
    local project = fresh()
    run("new", project, "--style", "bob")
    assert.equal("file", (core.stat(project .. "/styles/bob.lua")))
  end,
}

local BALL = fresh(".obj")
support.sphere(0.1, 8):save(BALL)

for word, written in pairs {
  ["--head=" .. BALL] = ('head = "../%s"'):format(BALL:match("[^/]*$")),
  ["--unit=in"] = 'unit = "in"',
  ["--up=-x"] = 'up = "-x"',
  ["--facing=x"] = 'facing = "x"',
  ["--handed=left"] = 'handed = "left"',
} do
  CASES.new[word:match("^[^=]*")] = function()
    local project = fresh()
    run("new", project, "--style=fur", word, not word:find("head") and "--head=" .. BALL or nil)
    assert_holds(support.read(project .. "/groom.lua"), written)
  end
end

-- The cases of the three flags that time a written motion. `write` returns the file.
local function timing_cases(write)
  local function case(samples, first, last, ...)
    local words = { ... }
    return function()
      local motion = facts(write(util.unpack(words))).motion
      assert.equal(samples, motion.samples)
      assert.near(first, motion.first, 1e-6)
      assert.near(last, motion.last, 1e-6)
    end
  end
  return {
    ["--frames"] = case(3, 2 / 24, 4 / 24, "--frames", "2-4"),
    ["--fps"] = case(3, 0.2, 0.4, "--frames", "2-4", "--fps", "10"),
    ["--shutter"] = case(6, 1.75 / 24, 4.25 / 24, "--frames", "2-4", "--shutter=-0.25,0.25"),
  }
end

CASES.convert = timing_cases(function(...)
  local out = fresh(".abc")
  run("convert", MOVING, out, ...)
  return out
end)

-- Where the tip (1, 2, 3) goes.
for word, tip in pairs {
  ["--unit=cm"] = { 0.01, 0.02, 0.03 },
  ["--to-unit=cm"] = { 100, 200, 300 },
  ["--up=z"] = { 1, 3, -2 },
  ["--to-up=z"] = { 1, -3, 2 },
  ["--facing=x"] = { -3, 2, 1 },
  ["--to-facing=x"] = { 3, 2, -1 },
  ["--handed=left"] = { -1, 2, 3 },
  ["--to-handed=left"] = { -1, 2, 3 },
} do
  CASES.convert[word:match("^[^=]*")] = function()
    local out = fresh(".abc")
    run("convert", STRAND, out, word)
    support.assert_close(tip, tousle.hair(out):strand(1).points[2], 1e-4)
  end
end

CASES.convert["--tolerance"] = function()
  local source, exact, coarse = fresh(".abc"), fresh(".tousle"), fresh(".tousle")
  local hair = support.sphere(0.1, 12):scalp({}):guides({ count = 300 }):scraggle {}
  hair:save(source)
  run("convert", source, exact)
  run("convert", source, coarse, "--tolerance", "1e-3")
  assert.is_true(#support.read(coarse) < 0.7 * #support.read(exact))
  support.assert_close(hair:strand(7).points[5], tousle.hair(coarse):strand(7).points[5], 1e-3)
end

CASES.export = timing_cases(function(...)
  local out = fresh()
  run("export", SCENE, "--recipe", "alembic", "--out", out, ...)
  return out .. "/hair.abc"
end)

CASES.export["--recipe"] = function()
  local out = fresh()
  run("export", STRAND, "--recipe", "usd", "--out", out)
  assert_holds(support.read(out .. "/hair.usda"), "BasisCurves")
end
CASES.export["--out"] = CASES.export["--recipe"]
CASES.export["--cubic"] = function()
  local out = fresh()
  run("export", STRAND, "--recipe", "usd", "--out", out, "--cubic", "1e-4")
  assert_holds(support.read(out .. "/hair.usda"), '"bspline"')
end
CASES.export["--shares"] = function()
  local source, out = fresh(".tousle"), fresh()
  support.plane(1):scalp({}):guides({ count = 100 }):save(source)
  run("export", source, "--recipe", "alembic", "--out", out, "--shares", "0.5,0.1")
  assert.equal(10, tousle.hair(out .. "/hair_lod2.abc"):count())
end

-- A flag of `render` must draw what the library draws with the matching options, and that must
-- differ from what it draws without them.
local function render_case(source, words, options, base)
  return function()
    local function drawn(name, reading, drawing)
      local scene = source == SCENE and dofile(SCENE) or tousle.hair(source, reading)
      drawing = util.merge({ size = { 32, 24 } }, drawing)
      return support.read(tousle.render(scene, fresh(name), drawing)[1])
    end
    local out = fresh(".png")
    local sized = words[1] == "--size" and "--zoom=1" or "--size=32x24"
    run("render", source, out, sized, util.unpack(words))
    local is_file = source ~= SCENE
    local expected = drawn(".png", is_file and options or {}, is_file and {} or options)
    assert(expected == support.read(out), "the command and the library draw different pictures")
    assert(expected ~= drawn(".png", {}, base or {}), "the flag changes nothing")
  end
end

CASES.render = {
  ["--frames"] = render_case(SCENE, { "--frames", "6" }, { frames = { 6, 6 } }),
  ["--fps"] = render_case(
    SCENE,
    { "--frames", "6", "--fps", "12" },
    { frames = { 6, 6 }, fps = 12 },
    { frames = { 6, 6 } }
  ),
  ["--view"] = render_case(SCENE, { "--view", "100,20" }, { view = { 100, 20 } }),
  ["--camera"] = render_case(
    SCENE,
    { "--camera=-1,0.5,1,0,0,0,30" },
    { camera = { position = { -1, 0.5, 1 }, target = { 0, 0, 0 }, fov = 30 } }
  ),
  ["--size"] = render_case(SCENE, { "--size", "20x30" }, { size = { 20, 30 } }),
  ["--zoom"] = render_case(SCENE, { "--zoom", "2" }, { zoom = 2 }),
  ["--all"] = render_case(SCENE, { "--all" }, { framing = "all" }),
  ["--draft"] = render_case(SCENE, { "--draft" }, { quality = "draft" }),
  ["--unit"] = function()
    local out, camera = fresh(".png"), { position = { 0, 0, 9 }, target = { 0, 0, 0 }, fov = 30 }
    run("render", STRAND, out, "--size=32x24", "--camera=0,0,9,0,0,0,30", "--unit", "dm")
    for unit, is_same in pairs { dm = true, m = false } do
      local hair = tousle.hair(STRAND, { unit = unit })
      local drawn = tousle.render(hair, fresh(".png"), { size = { 32, 24 }, camera = camera })[1]
      assert.equal(is_same, support.read(drawn) == support.read(out))
    end
  end,
  ["--up"] = render_case(STRAND, { "--up", "z" }, { up = "z" }),
  ["--facing"] = render_case(STRAND, { "--facing=-z" }, { facing = "-z" }),
  ["--handed"] = render_case(STRAND, { "--handed", "left" }, { handed = "left" }),
}

local screenshots = {}

local function screenshot(...)
  local key = table.concat({ ... }, " ")
  screenshots[key] = screenshots[key] or fresh(".png")
  note("--screenshot", ...)
  if not core.stat(screenshots[key]) then
    run("view", SCENE, "--screenshot", screenshots[key], ...)
  end
  return tousle.image(screenshots[key])
end

-- The flags must change a small screenshot.
local function view_case(...)
  local words = { ... }
  return function()
    local changed = screenshot("--size=64x48", "--bare", util.unpack(words))
    assert.not_equal(screenshot("--size=64x48", "--bare"):hash(), changed:hash())
  end
end

CASES.view = {
  ["--screenshot"] = function()
    assert.equal(64, screenshot("--size=64x48", "--bare"):stats().width)
  end,
  ["--size"] = function()
    assert.equal(40, screenshot("--size=48x40", "--bare"):stats().height)
  end,
  ["--scale"] = function()
    assert.equal(96, screenshot("--size=48x40", "--bare", "--scale=2"):stats().width)
  end,
  ["--bare"] = function()
    assert.not_equal(screenshot("--size=64x48"):hash(), screenshot("--size=64x48", "--bare"):hash())
  end,
  ["--view"] = view_case("--view", "back"),
  ["--node"] = view_case("--node", "wide"),
  ["--drawover"] = view_case("--drawover", support.grey_png(fresh(".png"), { 1, 0.5 })),
  ["--frames"] = view_case("--frames", "6-8"),
  ["--fps"] = function()
    local slow = screenshot("--size=64x48", "--bare", "--frames=3-4", "--fps=12")
    assert.equal(screenshot("--size=64x48", "--bare", "--frames", "6-8"):hash(), slow:hash())
  end,
}

local SEQUENCE = shots.script([[
return tousle.sequence {
  rigs = { Hair = { guides = guides }, Beard = { guides = guides:length { scale = 0.5 }, against = false } },
  shots = {
    { name = "a", frames = { 1, 3 }, body = body(tousle.arg("moved", 1)) },
    { name = "b", frames = { 1, 3 }, body = body(2), expect = { stretch = tousle.arg("stretch", 1) } },
  },
  size = 32,
}
]])

local function bake(out, ...)
  return json.decode((run("bake", SEQUENCE, "--out", out, "--json", ...)))
end

local function count(out, pattern)
  local found = 0
  for _, name in ipairs(support.files_under(out)) do
    if ("/" .. name):find(pattern:gsub("[.-]", "%%%0"):gsub("%*", ".*") .. "$") then
      found = found + 1
    end
  end
  return found
end

-- Runs a bake against stand-ins for Slurm's commands, whose sbatch notes its arguments and, unless
-- the array is held, runs it there and then. tests/farm has the same against real Slurm.
local function bake_on_slurm(...)
  support.needs_posix("Slurm")
  local out, bin = fresh(), support.folder()
  support.write(bin .. "/squeue", "#!/bin/sh\n")
  support.write(bin .. "/scontrol", "#!/bin/sh\n")
  support.write(
    bin .. "/sbatch",
    [[#!/bin/sh
echo "$@" >> "$0.log"
for word; do case $word in --hold) exec echo $$ ;; --array=*) last=${word#*=0-} ;; esac; done
for index in $(seq 0 "$last"); do SLURM_ARRAY_TASK_ID=$index sh "$word" > /dev/null 2>&1; done
echo $$
]]
  )
  note(...)
  local command = "chmod +x %s/* && PATH=%s:$PATH %s bake %s --out %s --no-pictures --json %s"
  local status, output, errors = support.shell(
    command:format(bin, bin, support.command, SEQUENCE, out, table.concat({ ... }, " "))
  )
  assert(status == 0, errors)
  return json.decode(output), support.read(bin .. "/sbatch.log"), out
end

-- A bake with the caches of a shot that has since changed.
local function outdated()
  local out = fresh()
  bake(out, "--no-pictures")
  bake(out, "--no-pictures", "moved=5")
  return out
end

CASES.bake = {
  ["--out"] = function()
    local out = fresh()
    bake(out, "--no-pictures")
    assert.equal("file", (core.stat(out .. "/review.html")))
  end,
  ["--json"] = function()
    assert.equal(4, #bake(fresh(), "--dry-run").cells)
  end,
  ["--shots"] = function()
    local cells = bake(fresh(), "--shots", "b", "--dry-run").cells
    assert.same({ 2, "b", "b" }, { #cells, cells[1].shot, cells[2].shot })
  end,
  ["--rigs"] = function()
    local cells = bake(fresh(), "--rigs", "Beard", "--dry-run").cells
    assert.same({ 2, "Beard", "Beard" }, { #cells, cells[1].rig, cells[2].rig })
  end,
  ["--jobs"] = function()
    local one, two = fresh(), fresh()
    bake(one, "--no-pictures", "--jobs", "1")
    bake(two, "--no-pictures", "--jobs", "2")
    local file = "/shots/b/Hair.guides.tousle"
    assert(support.read(one .. file) == support.read(two .. file))
  end,
  ["--strict"] = function()
    local out = fresh()
    assert.equal(0, bake(out, "--no-pictures", "--strict").flagged)
    local status, _, errors =
      support.tousle("bake", SEQUENCE, "--out", out, "--no-pictures", "--strict", "stretch=0")
    assert.equal(1, status)
    assert_holds(errors, "limits are broken")
  end,
  ["--playblast"] = function()
    local sheet, frames = fresh(), fresh()
    bake(sheet, "--shots=a")
    bake(frames, "--shots=a", "--playblast")
    assert.equal(count(sheet, "*.png") + 3, count(frames, "*.png"))
  end,
  ["--no-pictures"] = function()
    local out = fresh()
    assert.equal(4, bake(out, "--no-pictures").simulated)
    assert.equal(0, count(out, "*.png"))
  end,
  ["--wedge"] = function()
    local made = bake(fresh(), "--shots=a", "--wedge=stiffness=1,2,4", "--no-pictures")
    assert.same({ 6, "a stiffness=4" }, { made.simulated, made.cells[6].shot })
  end,
  ["--checkpoint"] = function()
    local usual, often = fresh(), fresh()
    bake(usual, "--no-pictures")
    bake(often, "--no-pictures", "--checkpoint", "0")
    assert.equal(shots.listing(usual), shots.listing(often))
  end,
  ["--dry-run"] = function()
    local out = fresh()
    assert.equal(4, bake(out, "--dry-run").simulated)
    assert.is_nil((core.stat(out)))
  end,
  ["--commands"] = function()
    local out = fresh()
    local commands = run("bake", SEQUENCE, "--out", out, "--no-pictures", "--commands")
    assert.equal(0, shots.run_commands(commands, folder))
    assert.equal(4, bake(out, "--no-pictures").reused)
  end,
  ["--job"] = function()
    local out = fresh()
    local id = bake(out, "--no-pictures", "--commands").jobs[1].id
    run("bake", SEQUENCE, "--out", out, "--no-pictures", "--job", id)
    assert.equal(1, bake(out, "--no-pictures", "--dry-run").reused)
  end,
  ["--unused"] = function()
    local out = outdated()
    local before = shots.listing(out)
    assert.equal(2, #bake(out, "moved=5", "--unused").unused)
    assert.equal(before, shots.listing(out))
  end,
  ["--prune"] = function()
    local out = outdated()
    assert.equal(2, #bake(out, "moved=5", "--prune").unused)
    assert.equal(0, #bake(out, "moved=5", "--unused").unused)
    assert.equal(4, bake(out, "moved=5", "--no-pictures").reused)
  end,
  ["--slurm"] = function()
    local made, submitted = bake_on_slurm("--slurm")
    assert.equal(4, made.simulated)
    assert_holds(submitted, "--array=0-3")
  end,
  ["--sbatch"] = function()
    assert_holds(select(2, bake_on_slurm("--slurm", "--sbatch=--time=30")), " --time=30 ")
    local either = "--sbatch=--dependency=afterok:1?afterok:2"
    local status, _, errors = support.tousle("bake", SEQUENCE, "--out", fresh(), "--slurm", either)
    assert.equal(2, status)
    assert_holds(errors, "a dependency cannot use '?'")
  end,
  ["--detach"] = function()
    local made, _, out = bake_on_slurm("--slurm", "--detach", "--sbatch=--hold")
    assert.is_true(#made.slurm.arrays > 0)
    assert.equal(0, count(out, "*.tousle"))
  end,
}

local parser = cli.parser()
local has_viewer =
  core.stat(support.command:match("^(.*)/") .. "/lib/tousle/viewer" .. platform.module)

for _, command in ipairs { parser, util.unpack(parser._commands) } do
  describe("the flags of " .. command._name .. ":", function()
    local cases = CASES[command._name] or {}

    for _, option in ipairs(command._options) do
      local flag = option._aliases[#option._aliases]
      if flag == "--help" then
        it("--help shows all the others", function()
          local help = command == parser and run("--help") or run(command._name, "--help")
          for name in pairs(cases) do
            assert_holds(help, name)
          end
        end)
      elseif not option._hidden then
        it(flag .. " works", function()
          if command._name == "view" and not has_viewer then pending("needs the viewer") end
          given = {}
          assert(cases[flag], "it has no case in flags_spec.lua")()
          assert(given[flag], "its case does not give it to the command")
        end)
      end
    end
  end)
end
