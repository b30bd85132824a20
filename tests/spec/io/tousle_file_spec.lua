local files = require "support.files"
local support = require "support"
local tousle = require "tousle"

local field = tousle.field

describe("the .tousle file", function()
  local folder, path
  before_each(function()
    folder = support.folder()
    path = folder .. "/a.tousle"
  end)

  local head = support.sphere(0.1, 24)
  local body = head:move {
    rotate = function(seconds)
      return { 0, 60 * math.sin(8 * seconds), 0 }
    end,
  }

  local function groom(count)
    local scalp = head:scalp { mask = field.ball { center = { 0, 0.1, 0 }, radius = 0.13 } }
    local guides = scalp:guides { count = 30, points = 12, length = 0.2 }
    return guides, guides:grow({ count = count, points = 32 }):curl { radius = 0.004, pitch = 0.06 }
  end

  it("keeps a groom so exactly that work done on it afterwards is the same", function()
    local guides, hair = groom(200)
    hair = hair:paint { attribute = "flow", value = { 1, field.random(), 0 }, meaning = "vector" }
    hair:save(path)
    guides:save(folder .. "/guides.tousle")
    assert.equal(hair:hash(), tousle.hair(path):hash())
    assert.equal(hair:attach(body):at(0.1):hash(), tousle.hair(path):attach(body):at(0.1):hash())
    local regrown = tousle.hair(folder .. "/guides.tousle"):grow { count = 50 }
    assert.equal(guides:grow({ count = 50 }):hash(), regrown:hash())
    assert.equal(head:hash(), tousle.mesh(path):hash())
  end)

  it("stores an overlay as the few points that it moves", function()
    local guides, hair = groom(300)
    local bump = support.sphere(0.03, 12):move { translate = { 0.05, 0.2, 0 } }
    local moving = hair:follow(guides:attach(body))
    local pushed, timing = moving:overlay { body = bump }, { frames = { 1, 8 } }
    moving:save(folder .. "/plain.tousle", timing)
    pushed:save(path, timing)
    local loaded = tousle.hair(path)
    for _, frame in ipairs { 1, 5, 8 } do
      assert.is_true(moving:at(frame / 24):diff(pushed:at(frame / 24)).max > 0.005)
      assert.equal(pushed:at(frame / 24):hash(), loaded:at(frame / 24):hash())
    end
    local between = 5.02 / 24
    assert.is_true(pushed:at(between):diff(loaded:at(between)).mean < 0.002)
    local one_frame = 12 * 300 * 32
    assert.is_true(#support.read(path) - #support.read(folder .. "/plain.tousle") < one_frame / 2)
  end)

  it("keeps a scalp's regions for the roots that grow later", function()
    local side = field.plane { normal = { 1, 0, 0 } } + field.noise { size = 0.05, max = 0.02 }
    local guides = head:scalp({ regions = 1 + side:above(0) }):guides { count = 6 }
    guides:save(path)
    tousle.hair(path):save(folder .. "/again.tousle")
    local regrown = tousle.hair(folder .. "/again.tousle"):grow { count = 300, points = 4 }
    assert.equal(guides:grow({ count = 300, points = 4 }):hash(), regrown:hash())
  end)

  it("keeps the hairline that a transfer draws on the new head", function()
    local mannequin = tousle.mannequin()
    local guides = mannequin:scalp({ hairline = "square" }):guides { count = 40, length = 0.01 }
    local moved = mannequin:move { translate = { 1, 0, 0 } }
    guides:save(path)
    local regrown = tousle.hair(path):transfer(moved):grow { count = 200 }
    local expected = guides:transfer(moved):grow { count = 200 }
    assert.is_true(expected:diff(regrown).max < 1e-4)
    assert.equal(0, #expected:diff(regrown).added)
  end)

  it("keeps a scalp's hairline, maps and sampled functions", function()
    local map = folder .. "/map.png"
    tousle.render(head, map, { size = { 16, 16 } })
    local mask = field.map(map)
      * field.noise { min = 0.5, max = 1 }
      * field.fn(function(at)
        return at.x > 0 and 1 or 0.2
      end)
    local guides =
      tousle.mannequin():scalp({ hairline = "round", mask = mask }):guides { count = 20 }
    guides:save(path)
    assert.equal(guides:grow({ count = 99 }):hash(), tousle.hair(path):grow({ count = 99 }):hash())
  end)

  it("moves no point further than the tolerance, and no attribute at all", function()
    for seed, tolerance in ipairs { 1e-9, 1e-7, 1e-5, 1e-3 } do
      local hair = files.tapered(tousle.hair(files.wandering(seed, 100)))
      hair:save(path, { tolerance = tolerance })
      assert.is_true(files.gap(hair, tousle.hair(path)) <= tolerance)
      assert.same(hair:strand(9).widths, tousle.hair(path):strand(9).widths)
    end
  end)

  it("keeps the frames of curls to half a degree under a tolerance", function()
    local _, hair = groom(20)
    hair:save(path, { tolerance = 1e-5 })
    for index = 1, 20 do
      local theirs = tousle.hair(path):strand(index).normals
      for k, normal in ipairs(hair:strand(index).normals) do
        support.assert_close(normal, theirs[k], math.rad(0.5))
      end
    end
  end)

  it("shrinks real hair 4 times, and real curls 2.5 times, at 0.01 mm", function()
    for name, case in pairs {
      ["sintel_16points.tfx"] = { unit = "m", ratio = 4 },
      ["curlycue_guides_70.obj"] = { unit = "cm", ratio = 2.5 },
    } do
      local hair = tousle.hair(support.data("hair/" .. name), { unit = case.unit })
      hair:save(path, { tolerance = 1e-5 })
      assert.is_true(12 * hair:stats().points / files.size(path) >= case.ratio, name)
      assert.is_true(files.gap(hair, tousle.hair(path), 7) <= 1e-5, name)
    end
  end)

  it("stores a simulated shot as its guides, and gives every frame back exactly", function()
    local guides, hair = groom(2000)
    local moving = hair:follow { guides:attach(body):simulate(), neighbours = 3 }
    for _, shot in ipairs { moving, moving:color { melanin = 0.3 }, hair:attach(body) } do
      shot:save(path, { frames = { 1, 24 } })
      assert.is_true(files.size(path) < 0.15 * 24 * 12 * hair:stats().points)
      for _, frame in ipairs { 24, 1, 13 } do
        assert.equal(shot:at(frame / 24):hash(), tousle.hair(path):at(frame / 24):hash())
      end
      assert.equal(shot:rest():hash(), tousle.hair(path):rest():hash())
    end
    moving:save(path, { frames = { 1, 24 }, tolerance = 1e-5 })
    assert.is_true(files.gap(moving:at(0.5), tousle.hair(path):at(0.5), 10) <= 1e-5)
  end)

  it("stores dense frames when an operator after the motion is animated", function()
    local guides, hair = groom(50)
    local wet = hair:follow(guides:attach(body)):paint {
      attribute = "wet",
      value = tousle.keys { [0] = 0, [2 / 24] = 1, [3 / 24] = 0 },
    }
    wet:save(path, { frames = { 0, 3 } })
    assert.equal(wet:at(2 / 24):hash(), tousle.hair(path):at(2 / 24):hash())
    assert.near(0.5, tousle.hair(path):at(2.5 / 24):strand(1).attributes.wet, 1e-6)
  end)

  it("reads a frame without the others, so damage to one spares the rest", function()
    local hair = tousle.hair(files.wandering(1, 100)):attach(body)
    hair = hair:paint { attribute = "t", value = tousle.keys { [0] = 0, [1] = 1 } }
    hair:save(path, { frames = { 1, 5 } })
    local bytes = support.read(path)
    support.write(path, files.patched(bytes, math.floor(#bytes * 0.93), "damage"))
    assert.equal(hair:at(2 / 24):hash(), tousle.hair(path):at(2 / 24):hash())
    support.assert_fails(function()
      tousle.hair(path):at(5 / 24):evaluate()
    end, "a.tousle", "fails its checksum")
  end)

  it("notices a change to any byte", function()
    files.tapered(tousle.hair(files.wandering(1, 2, 3))):save(path)
    local bytes = support.read(path)
    for offset = 0, #bytes - 1 do
      os.remove(path) -- overwriting would wait for the disk
      support.write(
        path,
        files.patched(bytes, offset, string.char((bytes:byte(offset + 1) + 1) % 256))
      )
      support.assert_fails(function()
        tousle.hair(path):evaluate()
      end, "a.tousle: ")
    end
    support.write(path, files.patched(bytes, 8, "\3"))
    support.assert_fails(function()
      tousle.hair(path)
    end, "format version 3")
  end)

  it("refuses a manifest that makes no sense", function()
    local archive, core = require "tousle.io.archive", require "tousle.native"
    for _, change in ipairs {
      { tracks = "none" },
      { times = { 2, 1 } },
      { follow = { neighbours = 4 } },
      { colliders = { { track = "value" } } },
      { colliders = { { samples = { { center = { 0, 0 }, radius = 1 } } } } },
      { tracks = { value = { samples = { 40, 40 } } } },
      { tracks = { value = { rest = 41 } } },
      { tracks = { value = { rest = 1e15 } } },
    } do
      archive.write({ path = path }, function(put)
        local value = { type = "hair", rest = put(core.hair_from(files.wandering(1, 2))) }
        return require("tousle.util").merge({ tracks = { value = value } }, change)
      end)
      support.assert_fails(function()
        tousle.hair(path):evaluate()
      end, "a.tousle: is damaged")
    end
  end)

  describe("as a cache", function()
    local function run(...)
      local script = support.write(
        folder .. "/script.lua",
        [[
        local tousle = require "tousle"
        tousle.op.define { name = "costly", doc = "Says when it runs.", input = "any",
          prepare = function(node) node.type = node.inputs[1].type end,
          evaluate = function(data) io.write("ran ") return data end }
        local folder = tousle.arg("folder", "")
        local body = tousle.mesh { points = { { 0, 0, 0 }, { 0.1, 0, 0 }, { 0, 0, -0.1 } }, faces = { { 1, 2, 3 } } }
        body = body:costly():cache(folder)
        local guides = body:scalp({ mask = 1 }):cache(folder):guides { count = 5, length = tousle.arg("length", 0.1) }
        local moved = guides:attach(body:move { translate = function(t) return { t, 0, 0 } end })
        moved = moved:simulate():costly():cache(folder)
        print(guides:grow({ count = 20 }):follow(moved):at(0.1):hash())
      ]]
      )
      local status, output, message = support.tousle(script, "folder=" .. folder .. "/cache", ...)
      assert.equal(0, status, message)
      return select(2, output:gsub("ran ", "")), output:match("%x+\n"), message
    end

    it("spares a later run the work, until an input changes", function()
      local runs, cold = run()
      assert.equal(3, runs) -- the mesh, and the guides at rest and at one time
      assert.same({ 0, cold, "" }, { run() })
      local again, changed = run("length=0.2")
      assert.equal(2, again)
      assert.not_equal(cold, changed)
    end)

    it("replaces damaged files, with a warning", function()
      local runs, cold = run()
      for _, name in ipairs(support.names(folder .. "/cache")) do
        local cached = folder .. "/cache/" .. name
        support.write(cached, support.read(cached):sub(1, 100))
      end
      local again, warm, message = run()
      assert.same({ runs, cold }, { again, warm })
      assert.truthy(message:find("computing it afresh"))
      assert.equal(0, (run()))
    end)
  end)
end)
