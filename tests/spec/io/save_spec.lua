local files = require "support.files"
local json = require "dkjson"
local programs = require "support.programs"
local support = require "support"
local tousle = require "tousle"

describe("saving motion", function()
  local folder, hair
  before_each(function()
    folder = support.folder()
    hair = tousle.hair({ { { 0.1, 0, -0.1 }, { 0.1, 0.1, -0.1 } } }):attach(files.slider())
  end)

  local function script(text)
    return support.write(folder .. "/script.lua", 'local tousle = require "tousle"\n' .. text)
  end

  for _, format in ipairs { "abc", "usda" } do
    it("." .. format .. " reads a steady 2 m/s at every shutter sample", function()
      local path = folder .. "/a." .. format
      hair:save(path, { frames = { 1, 3 }, shutter = { -0.25, 0, 0.25 } })
      for _, frame in ipairs { 0.75, 1, 1.25, 1.75, 3.25 } do
        local strand = tousle.hair(path):at(frame / 24):strand(1)
        assert.near(0.1 + 2 * frame / 24, strand.points[2][1], 1e-6)
        support.assert_close({ 2, 0, 0 }, strand.attributes.velocity[2], 1e-4)
      end
    end)
  end

  it("gives the true velocity under acceleration, between uneven samples", function()
    local falling = support.plane(0.2):move {
      translate = function(seconds)
        return { 0, -5 * seconds ^ 2, 0 }
      end,
    }
    hair
      :rest()
      :attach(falling)
      :save(folder .. "/a.usda", { frames = { 11, 13 }, shutter = { 0, 0.1 } })
    local velocity = tousle.hair(folder .. "/a.usda"):at(0.5):strand(1).attributes.velocity[1]
    support.assert_close({ 0, -5, 0 }, velocity, 1e-3)
  end)

  it("gives an attribute that starts to change late all the times of the points", function()
    local width = tousle.keys { [2 / 24] = 1e-4, [4 / 24] = 3e-4 }
    hair
      :paint({ attribute = "width", value = width, meaning = "length" })
      :save(folder .. "/a.usda", { frames = { 1, 4 } })
    local text = support.read(folder .. "/a.usda")
    for _, name in ipairs { "points", "extent", "velocities", "widths" } do
      local samples = text:match(name .. "%.timeSamples = (%b{})")
      assert.equal("{1234}", (samples:gsub(": %b[],", ""):gsub("%s", "")), name)
    end
    assert.near(2e-4, tousle.hair(folder .. "/a.usda"):at(3 / 24):strand(1).widths[1], 1e-10)
    assert.equal("a.usda", files.list(folder))
  end)

  for _, format in ipairs { "tousle", "usda" } do
    it("." .. format .. " neither repeats nor drifts over 2,000 frames of 24000/1001", function()
      local path = folder .. "/long." .. format
      hair:save(path, { frames = { 1001, 3000 }, fps = 24000 / 1001 })
      local times = tousle.hair(path)._node.recording.times
      assert.equal(2000, #times)
      for index, seconds in ipairs(times) do
        assert.near((1000 + index) * 1001 / 24000, seconds, 1e-9)
      end
    end)
  end

  it("gives guides from a file frames that turn with their roots", function()
    local head = support.sphere(0.1, 16, true)
    local guides = head:scalp({ mask = 1 }):guides { count = 20, points = 6 }
    local dense = guides:grow { count = 50, points = 6 }
    local turning = head:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 30, 150, 0 } } }
    guides:attach(turning):save(folder .. "/a.usda", { frames = { 0, 4 }, fps = 4 })
    local followed = dense:follow(tousle.hair(folder .. "/a.usda"))
    assert.is_true(files.gap(dense:attach(turning):at(0.75), followed:at(0.75)) < 1e-5)
  end)

  it("numbers the files of a format that holds one frame", function()
    hair:save(folder .. "/a.###.hair", { frames = { 9, 10 }, fps = 10 })
    assert.equal("a.009.hair a.010.hair", files.list(folder))
    assert.near(2.1, tousle.hair(folder .. "/a.010.hair"):strand(1).points[1][1], 1e-6)
  end)

  it("says what is wrong with a request, and writes nothing", function()
    for _, case in ipairs {
      { "a.hair", { frames = { 1, 2 } }, "put #### in the name" },
      { "a.usda", { frames = { 2, 1 } }, "ends before it starts" },
      { "a.usda", { frames = { 1, 9e6 } }, "a million samples" },
      { "a.usda", { frames = { 1, 2 }, shutter = { -0.5, 0.5 } }, "less than one frame" },
      { "a.usda", { shutter = { 0 } }, "needs 'frames'" },
      { "a.usda", { up = "x" }, "Y up or Z up" },
      { "a.usda", { frame = { 1, 2 } }, "did you mean 'frames'" },
      { "a.tousle", { unit = "cm" }, "always in metres" },
      { "a.xyz", {}, ".usda" },
    } do
      support.assert_fails(function()
        hair:save(folder .. "/" .. case[1], case[2])
      end, case[3])
    end
    assert.equal("", files.list(folder))
  end)

  local DENSE = [[
    local strands, mark = {}, tousle.arg("mark")
    for i = 1, 1000 do
      strands[i] = {}
      for k = 1, 16 do strands[i][k] = { i / 3e4, k / 100, -0.1 } end
    end
    local body = tousle.mesh { points = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 0, -1 } }, faces = { { 1, 2, 3 } } }
    local hair = tousle.hair(strands):attach(body:move { rotate = function(t)
      collectgarbage() -- or the peak would only show when the collector happened to run
      if t > 0.2 and mark then io.open(mark, "w"):close() end
      return { 0, 90 * t, 0 }
    end })
    strands = nil
    hair = hair:paint { attribute = "time", value = function(t) return t end }
    hair:save(tousle.arg("out", ""), { frames = { 1, tousle.arg("last", 3) } })
    print((select(2, require("tousle.native").memory())))
  ]]

  for _, format in ipairs { "abc", "tousle", "usda" } do
    it("." .. format .. " needs no more memory for 120 frames than for 10", function()
      local peaks = {}
      for index, last in ipairs { 10, 120 } do
        local out = "out=" .. folder .. "/a." .. format
        peaks[index] = tonumber((select(2, support.tousle(script(DENSE), out, "last=" .. last))))
      end
      os.remove(folder .. "/a." .. format)
      assert.is_true(peaks[2] < 1.05 * peaks[1], table.concat(peaks, " then "))
    end)
  end

  for _, name in ipairs { "a.tousle", "a.usda", "#.data", "#.hair", "#.obj", "#.tfx" } do
    it("leaves the earlier " .. name .. " whole when the disk fills", function()
      support.needs_posix("ulimit")
      local first = support.write(folder .. "/" .. name:gsub("#", "1"), "earlier")
      local command = "ulimit -f 16; %s %s out=%s"
      local status, _, message = support.shell(
        command:format(support.command, script(DENSE), support.quote(folder .. "/" .. name))
      )
      assert.equal(1, status)
      assert.truthy(message:find("cannot be written: File too large\n$"), message)
      assert.equal("earlier", support.read(first))
      assert.equal(name:gsub("#", "1") .. " script.lua", files.list(folder))
    end)
  end

  for way, expected in pairs { kill = programs.KILLED, interrupt = 1 } do
    it("leaves the earlier file whole after one " .. way, function()
      local path, mark = support.write(folder .. "/a.usda", "earlier"), folder .. "/mark"
      local program = programs.start {
        support.command,
        script(DENSE),
        "out=" .. path,
        "mark=" .. mark,
        "last=2000",
      }
      repeat
      until program:ends_within(0.02) or files.list(folder):find("mark")
      assert.equal(expected, (program[way](program)))
      assert.equal("earlier", support.read(path))
      if way == "interrupt" then assert.equal("a.usda mark script.lua", files.list(folder)) end
    end)
  end

  describe("through convert and info", function()
    local function info(path)
      return json.decode((select(2, support.tousle("info", path, "--json"))))
    end

    it("keeps the rate and the shutter samples", function()
      hair:save(folder .. "/a.usda", { frames = { 3, 6 }, fps = 30, shutter = { -0.25, 0.25 } })
      assert.equal(0, (support.tousle("convert", folder .. "/a.usda", folder .. "/b.tousle")))
      local motion = info(folder .. "/b.tousle").motion
      assert.same({ 8, 30 }, { motion.samples, motion.fps })
      assert.near(2.75 / 30, motion.first, 1e-9)
    end)

    it("describes a file in its own units and axes", function()
      hair:save(folder .. "/a.hair")
      support.tousle(
        "convert",
        folder .. "/a.hair",
        folder .. "/b.usda",
        "--to-unit=cm",
        "--to-up=z"
      )
      local facts = info(folder .. "/b.usda")
      assert.same({ "hair", 0.01, "z" }, { facts.type, facts.unit, facts.up })
      support.assert_close({ 10, 10, 10 }, facts.bounds.max, 1e-5)
      assert.truthy(select(2, support.tousle("info", folder .. "/b.usda")):find("strands +1\n"))
    end)

    it("tells wrong usage from a failed job", function()
      hair:save(folder .. "/a.hair")
      local from, to = folder .. "/a.hair", folder .. "/b.obj"
      assert.equal(2, (support.tousle("convert", from, to, "--unit=furlong")))
      assert.equal(2, (support.tousle("convert", from, to, "--frames=9-1")))
      assert.equal(1, (support.tousle("convert", folder .. "/absent.hair", to)))
      assert.equal(1, (support.tousle("info", support.write(folder .. "/a.txt", ""))))
    end)
  end)
end)
