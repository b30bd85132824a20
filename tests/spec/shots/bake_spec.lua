local json = require "dkjson"
local programs = require "support.programs"
local shots = require "support.shots"
local support = require "support"
local tousle = require "tousle"

local bake = shots.bake
local PLAIN = "--no-pictures"

local function counts(result)
  return { result.simulated, result.reused, result.failed }
end

local function delivered(out, shot)
  return tousle.hair(("%s/shots/%s/Hair.guides.tousle"):format(out, shot))
end

local function command(script, out, rest)
  local words = { support.command, "bake", script, "--out", out }
  for word in rest:gmatch("%S+") do
    words[#words + 1] = word
  end
  return words
end

describe("bake", function()
  it("simulates only what changed in 40 shots, and says why", function()
    local script, folder = shots.script()
    local out, words = folder .. "/out", { PLAIN, "count=40", "frames=2", "chained=21" }
    local function change(word, simulated, reasons)
      words[#words + 1] = word
      local result = bake(script, out, (table.unpack or unpack)(words)) -- luacheck: ignore
      assert.same({ simulated, 40 - simulated, 0 }, counts(result))
      if reasons then assert.same(reasons, shots.reasons(result)) end
      return result
    end
    change(nil, 40)
    change(nil, 0, {})
    change("moved=7", 1, { s07 = "animation changed" })
    change("loose=8", 1, { s08 = "preset changed" })
    local before = support.read(out .. "/shots/s09/Hair.guides.tousle")
    change("fixed=9", 0, { s09 = "fixes changed" })
    assert.are_not.equal(before, support.read(out .. "/shots/s09/Hair.guides.tousle"))
    change("moved=20", 2, {
      s07 = "back to an earlier cache",
      s20 = "animation changed",
      s21 = "s20 changed",
    })
    for _, why in pairs(shots.reasons(change("length=0.13", 40))) do
      assert.equal("groom changed", why)
    end
  end)

  it("says the same in a dry run, and writes nothing", function()
    local script, folder = shots.script()
    assert.same({ 4, 0, 0 }, counts(bake(script, folder .. "/out", "--dry-run")))
    assert.is_nil(io.open(folder .. "/out"))
    bake(script, folder .. "/out", PLAIN)
    local before = shots.listing(folder .. "/out")
    local dry = bake(script, folder .. "/out", PLAIN, "--dry-run", "loose=2")
    assert.equal(before, shots.listing(folder .. "/out"))
    local done = bake(script, folder .. "/out", PLAIN, "loose=2")
    done.cells[2].measures = nil -- which only simulating can tell
    assert.same(dry.cells, done.cells)
  end)

  it("continues a shot exactly where the last one ended", function()
    local script, folder = shots.script [[
      local nod = body(1)
      return tousle.sequence { rigs = { Hair = { guides = guides } }, body = nod, shots = {
        { name = "whole", frames = { 1, 12 } },
        { name = "a", frames = { 1, 6 }, handles = { 0, 3 } },
        { name = "b", frames = { 7, 12 }, continues = "a" },
        { name = "later", frames = { 101, 104 }, continues = "a", body = nod:at(6 / 24) },
      } }
    ]]
    local out = folder .. "/out"
    assert.same({ 2, 0, 0 }, counts(bake(script, out, PLAIN, "--shots=b")))
    assert.same({ 2, 2, 0 }, counts(bake(script, out, PLAIN)))
    for frame = 7, 12 do
      assert.equal(
        delivered(out, "whole"):at(frame / 24):hash(),
        delivered(out, "b"):at(frame / 24):hash()
      )
    end
    local ended, began = delivered(out, "a"):at(6 / 24), delivered(out, "later"):at(101 / 24)
    for strand = 1, 6 do
      support.assert_close(ended:strand(strand).points[6], began:strand(strand).points[6], 1e-7)
    end
  end)

  it("gives the bytes of an unbroken bake after 20 kills", function()
    local script, folder = shots.script()
    local rest = "--no-pictures --checkpoint 0.01 count=6 frames=40 chained=2 --jobs "
    local core = require "tousle.native"
    local started = core.clock()
    local whole = "--checkpoint 1000 --no-pictures count=6 frames=40 chained=2 --jobs 1"
    assert.equal(0, (support.run(command(script, folder .. "/whole", whole))))
    local took, kills, round = core.clock() - started, 0, 0
    math.randomseed(9)
    while kills < 20 do
      round = round + 1
      local out, status = ("%s/killed%d"):format(folder, round), programs.KILLED
      while status == programs.KILLED and kills < 20 do
        local program = programs.start(command(script, out, rest .. (1 + kills % 2)))
        local ended = program:ends_within(took * (0.1 + 0.3 * math.random()))
        status = ended and program:finish() or program:kill()
        kills = kills + (status == programs.KILLED and 1 or 0)
      end
      assert.equal(0, (support.run(command(script, out, rest .. 1))))
      assert.equal(shots.listing(folder .. "/whole"), shots.listing(out))
      took = took * 0.8
    end
  end)

  it("resumes from its last whole checkpoint, and not from a damaged one", function()
    -- Making keys does not evaluate the body, so the process ends only once the solver gets there.
    local script, folder = shots.script [[
      local moving = body(1)
      local dying = tousle.op.define { name = "dying", input = "mesh", poses = true, hidden = true,
        evaluate = function(mesh, _, _, seconds)
          if seconds > (os.getenv("STOP") or 99) / 24 then os.exit(3) end
          return mesh
        end }
      return tousle.sequence { rigs = { Hair = { guides = guides } },
        shots = { { name = "a", frames = { 1, 12 }, body = dying.call(moving) } } }
    ]]
    bake(script, folder .. "/whole", PLAIN)
    for damaged, frame in pairs { none = 8, ["8.state"] = 7, ["3.tousle"] = false } do
      local out = support.folder()
      local words = command(script, out, "--no-pictures --checkpoint 0")
      assert.equal(3, (support.run(words, { env = { STOP = "8.5" } })))
      for _, name in ipairs(support.files_under(out)) do
        if name:match("%.parts/(.*)") == damaged then
          support.write(out .. "/" .. name, support.read(out .. "/" .. name) .. "x\n")
        end
      end
      assert.equal(frame, bake(script, out, PLAIN).cells[1].resumed or false)
      assert.equal(shots.listing(folder .. "/whole"), shots.listing(out))
    end
  end)

  it("notices damage anywhere, and rebuilds just that", function()
    local script, folder = shots.script()
    local out = folder .. "/out"
    local cells = bake(script, out, PLAIN).cells
    local whole = shots.listing(out)
    local function flip(name)
      local bytes = support.read(out .. "/" .. name)
      local at = math.floor(#bytes / 2)
      support.write(
        out .. "/" .. name,
        bytes:sub(1, at - 1) .. string.char((bytes:byte(at) + 1) % 256) .. bytes:sub(at + 1)
      )
    end
    flip(cells[1].cache)
    flip((cells[2].cache:gsub("tousle$", "json")))
    os.remove(out .. "/" .. cells[3].cache)
    local left = out .. "/" .. cells[4].cache:gsub("tousle$", "parts") -- by a late kill
    support.write(support.make_folder(left) .. "/1.state", "")
    flip("shots/s04/Hair.guides.tousle")
    local result = bake(script, out, PLAIN)
    assert.same({ 3, 1, 0 }, counts(result))
    assert.same({
      s01 = "cache damaged",
      s02 = "cache damaged",
      s03 = "cache missing",
      s04 = "delivery damaged",
    }, shots.reasons(result))
    assert.equal(whole, shots.listing(out))
  end)

  it("goes on past a failed shot, and fails what continues from it", function()
    local script, folder = shots.script()
    for _, jobs in ipairs { "--jobs=1", "--jobs=3" } do
      local out = folder .. "/out" .. jobs
      local result, status, errors = bake(script, out, PLAIN, jobs, "broken=2", "chained=3")
      assert.same({ 1, 2, 0, 2 }, { status, result.simulated, result.reused, result.failed })
      assert.equal("continues from s02, which failed", result.cells[3].error)
      assert.matches("^s02 Hair: [^\n]*strands[^\n]*\n$", errors)
      assert.same({ 2, 2, 0 }, counts(bake(script, out, PLAIN, jobs, "chained=3")))
      assert.is_nil(support.read(out .. "/review.html"):find('<b class="failed">'))
    end
  end)

  it("continues from a shot whose delivery failed", function()
    local script, folder = shots.script()
    support.make_folder(folder .. "/shots/s01/Hair.guides.tousle")
    local result = bake(script, folder, PLAIN, "count=2", "chained=2")
    assert.same({ 1, 0, 1 }, counts(result))
    assert.matches("it is a folder", result.cells[1].error)
  end)

  it("outlives a worker that dies", function()
    local script, folder = shots.script [[
      print("chatter")
      local dying = tousle.op.define { name = "dying", input = "mesh", poses = true, hidden = true,
        evaluate = function() os.exit(7) end }
      local list = {}
      for n = 1, 4 do
        list[n] = { name = "s" .. n, frames = { 1, 2 }, body = n == 1 and dying.call(box) or body(n) }
      end
      return tousle.sequence { rigs = { Hair = { guides = guides } }, shots = list }
    ]]
    local result = bake(script, folder .. "/out", PLAIN, "--jobs=2")
    assert.same({ 3, 0, 1 }, counts(result))
    assert.equal("its process ended with status 7", result.cells[1].error)
  end)

  it("shares a folder with another bake", function()
    local script, folder = shots.script()
    local rest = "--checkpoint 0 --jobs 2 count=5 frames=6 chained=2"
    local one = command(script, folder .. "/shared", rest)
    local first = programs.start(one)
    assert.same({ 0, 0 }, { (support.run(one)), (first:finish()) })
    bake(script, folder .. "/alone", "count=5", "frames=6", "chained=2")
    assert.equal(shots.listing(folder .. "/alone"), shots.listing(folder .. "/shared"))
  end)

  it("lists and prunes unused caches, and nothing else", function()
    local script, folder = shots.script()
    local out = folder .. "/out"
    local old = bake(script, out, PLAIN).cells[2].cache
    bake(script, out, PLAIN, "loose=2")
    support.write(out .. "/cache/notes.txt", "mine")
    local listed = bake(script, out, "--unused", "loose=2")
    assert.same({ 1, old:match("%x+", 7) }, { #listed.unused, listed.unused[1].key })
    local busy = require("tousle.shots.store").new(out)
    busy:enter()
    assert.matches(
      "is being baked",
      select(3, support.tousle("bake", script, "--out", out, "--prune"))
    )
    busy.lock:release()
    assert.truthy(support.read(out .. "/" .. old))
    bake(script, out, "--prune", "loose=2")
    assert.is_nil(io.open(out .. "/" .. old))
    assert.equal("mine", support.read(out .. "/cache/notes.txt"))
    assert.same({ 0, 4, 0 }, counts(bake(script, out, PLAIN, "loose=2")))
  end)

  it("prints commands that bake the same bytes, whatever the names are", function()
    local script, folder = shots.hostile()
    local out = folder .. "/it's $(touch pwned) out"
    local _, commands = support.tousle("bake", script, "--out", out, "--commands")
    assert.equal(0, shots.run_commands(commands, folder))
    assert.same({ 6, 0, 0 }, counts(bake(script, folder .. "/local")))
    assert.equal(shots.listing(folder .. "/local"), shots.listing(out))
    assert.same(
      { "it's $(touch pwned) out", "jobs.cmd", "local", "shots.lua" },
      support.names(folder)
    )
    assert.is_nil(io.open("pwned"))
    for name in shots.listing(out):gmatch("%x+ ([^\n]*)") do
      assert.matches("^[%w_./-]+$", name)
    end
    local page = support.read(out .. "/review.html")
    assert.truthy(page:find("&lt;b&gt;bold&lt;/b&gt;&lt;script&gt;", 1, true))
    assert.is_nil(page:find("<script") or page:find("<i>") or page:find("<b>"))
  end)

  it("puts the worst shot first, and names the frame and strand", function()
    local script, folder = shots.script [[
      local function sunk(frame, depth) -- strand 4 is swapped for one that stands that deep in the box
        local other = {}
        for i, strand in ipairs(strands) do other[i] = strand end
        other[4] = { strands[4][1] }
        for k = 2, 6 do other[4][k] = { strands[4][1][1], -depth, 0.01 * k } end
        return function(sim)
          local weight = function(t) return math.abs(t * 24 - frame) < 0.5 and 1 or 0 end
          return sim:blend { tousle.hair(other):attach(box), weight = weight, mode = "linear" }
        end
      end
      return tousle.sequence {
        rigs = { Hair = { guides = guides } }, body = box, size = 32, expect = { stretch = false },
        shots = {
          { name = "good", frames = { 1, 4 } },
          { name = "bad", frames = { 1, 4 }, fixes = { Hair = sunk(2, 0.005) } },
          { name = "worse", frames = { 1, 4 }, fixes = { Hair = sunk(3, 0.02) } },
        },
      }
    ]]
    local result, status = bake(script, folder .. "/out")
    local complaint = "penetration is 20 mm at frame 3 on strand 4, over the limit of 3 mm"
    assert.same({ 0, 2, { complaint } }, { status, result.flagged, result.cells[3].flags })
    local page, order = support.read(folder .. "/out/review.html"), {}
    for name in page:gmatch("</b>(%a+)<small>") do
      order[#order + 1] = name
    end
    assert.same({ "worse", "bad", "good" }, order)
    assert.truthy(page:find(complaint, 1, true))
    assert.truthy(page:find("shots/worse/flagged/0003.png", 1, true))
    for source in page:gmatch('src="([^"]*)"') do
      tousle.image(folder .. "/out/" .. source):evaluate()
    end
    assert.equal(1, select(2, bake(script, folder .. "/out", "--strict")))
  end)

  it("delivers by recipes, with handles, and redelivers without simulating", function()
    local script, folder = shots.script [[
      local hair = guides:resample { points = tousle.arg("points", 9) }
      return tousle.sequence {
        rigs = { Hair = { guides = guides, hair = hair } }, size = 32,
        deliver = { { recipe = "houdini" }, { recipe = "blender", as = "guides" } },
        shots = { { name = "a", frames = { 3, 5 }, handles = 1, body = body(1) } },
      }
    ]]
    local out = folder .. "/out"
    local cache = tousle.hair(out .. "/" .. bake(script, out, "--playblast").cells[1].cache)
    local function file(recipe, kind)
      return tousle.hair(
        ("%s/shots/a/%s/Hair.%s.%s"):format(out, recipe, kind, tousle.recipes[recipe].motion.format),
        {
          unit = tousle.recipes[recipe].motion.unit,
          up = tousle.recipes[recipe].motion.up,
          facing = tousle.recipes[recipe].motion.facing,
        }
      )
    end
    for frame = 2, 6 do
      local tip = cache:at(frame / 24):strand(2).points[6]
      support.assert_close(tip, file("blender", "guides"):at(frame / 24):strand(2).points[6], 1e-5)
      support.assert_close(tip, file("houdini", "hair"):at(frame / 24):strand(2).points[9], 1e-3)
      tousle.image(("%s/shots/a/playblast/%04d.png"):format(out, frame)):evaluate()
    end
    local result = bake(script, out, PLAIN, "points=7")
    assert.same({ 0, "hair changed" }, { result.simulated, result.cells[1].why })
    assert.equal(42, file("houdini", "hair"):stats().points)
  end)

  it("delivers a numbered file for each frame by a recipe that takes no motion", function()
    local script, folder = shots.script [[
      return tousle.sequence { rigs = { Hair = { guides = guides } },
        deliver = { recipe = { still = { format = "obj" }, rest = true }, folder = "stills" },
        shots = { { name = "a", frames = { 3, 5 }, body = body(1) } } }
    ]]
    local cache = tousle.hair(folder .. "/" .. bake(script, folder, PLAIN).cells[1].cache)
    local still = tousle.hair(folder .. "/shots/a/stills/Hair.0004.guides.obj")
    support.assert_close(cache:at(4 / 24):strand(2).points[6], still:strand(2).points[6], 1e-5)
  end)

  it("wedges a setting, and the shot then reuses the take that is chosen", function()
    local script, folder = shots.script()
    local out = folder .. "/out"
    local result = bake(script, out, "--shots=s02", "--wedge=preset=tight,Medium,Loose", "--jobs=2")
    assert.same(
      { "Tight", "Loose", 3 },
      { result.cells[1].preset, result.cells[3].preset, result.simulated }
    )
    assert.equal(3 * 32 + 2 * 2, tousle.image(out .. "/wedges/s02/wedge/0003.png"):stats().width)
    assert.truthy(support.read(result.review):find("3: preset=Loose", 1, true))
    assert.same({ 0, 1, 0 }, counts(bake(script, out, PLAIN, "--shots=s02", "loose=2")))
    result = bake(script, out, PLAIN, "--shots=s01", "--wedge=air.drag=0..1:3")
    assert.equal("s01 air.drag=0.5", result.cells[2].shot)
  end)

  it("refuses wrong usage in one line", function()
    local script, folder = shots.script()
    for words, expected in pairs {
      ["--jobs 0"] = { 2, "--jobs takes a number" },
      ["--detach"] = { 2, "go with --slurm" },
      ["--wedge damping=1,2"] = { 2, "needs --shots" },
      ["--shots s1"] = { 1, "did you mean 's01'" },
      ["--shots s01 --wedge damping=1"] = { 1, "takes 2 to 32 values" },
      ["--prune"] = { 1, "holds no bake" },
    } do
      local status, _, errors = support.run(command(script, folder .. "/out", words))
      assert.equal(expected[1], status)
      assert.truthy(errors:find(expected[2], 1, true), errors)
      assert.is_nil(errors:find("\n."))
    end
  end)

  it("has the talk's table in its example", function()
    local _, output = support.tousle(
      "bake",
      "examples/sequence.lua",
      "--out",
      support.folder(),
      "--dry-run",
      "--json",
      PLAIN
    )
    local rows = {}
    for _, cell in ipairs(json.decode(output).cells) do
      rows[cell.rig] = (rows[cell.rig] or "") .. cell.preset:sub(1, 1)
    end
    assert.same({ Crow_Hair = "MMMMM", Crow_Pelts = "TTLTT", Queen_Hair = "MMMMM" }, rows)
  end)
end)
