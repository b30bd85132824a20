local core = require "tousle.native"
local driver = dofile("tests/viewer/driver.lua")
local graph = require "tousle.graph"
local support = require "support"
local task = require "tousle.graph.task"
local tousle = require "tousle"
local viewing = require "tousle.cli.viewing"

local NO_DISPLAY = "env -u DISPLAY -u WAYLAND_DISPLAY " .. support.quote(support.command)

local function note(format, ...)
  if os.getenv("TOUSLE_FIGURES") then print(format:format(...)) end
end

describe("following on the GPU", function()
  local app
  after_each(function()
    app:close()
  end)

  -- The furthest that any point is from where the processor skins it, in metres.
  local function disagreement(hair, frame)
    local session = viewing("session")(nil, { frames = { frame, frame } })
    app = viewing("app")(session, { hidden = true, size = { 64, 64 }, bare = true })
    session:show(hair)
    session:settle()
    assert.is_nil(session.failure)
    app:frame()
    local item = session.items[1]
    local buffer, _, count = app.renderer.copies[item.id]:slots(0, 1)
    local floats = viewing("native").gl.floats(buffer, 0, 4 * count)
    local node = hair._node
    local options = require("tousle.util").merge(node.options, { method = "skin" })
    local skinned = node.inputs[1].value:follow(node.inputs[2].value, options)
    local still, worst, moved = skinned:at(frame / 24), 0, 0
    assert.equal(hair:count(), item.count)
    for place = 0, item.count - 1 do
      local slot, strand = core.display_start(item.display, place)
      local points = still:strand(strand).points
      for k, point in ipairs(points) do
        local at, found = 4 * (slot + k), {}
        for axis = 1, 3 do
          found[axis] = floats[at + axis] + item.origin[axis]
        end
        worst = math.max(worst, support.distance(point, found))
      end
      moved = math.max(
        moved,
        support.distance(points[#points], hair:rest():strand(strand).points[#points])
      )
    end
    assert.is_true(moved > 0.02)
    note("following: %.2g mm", 1000 * worst)
    return worst, item.follow.ride
  end

  local head = support.sphere(0.1, 16)
  local guides = head:scalp({}):guides { count = 40, points = 10, length = 0.2 }
  local hair = guides:grow({ count = 500, points = 20 }):curl { radius = 0.006, pitch = 0.1 }

  it("agrees with the processor on a rigid body 10 km out, with guides that part", function()
    local body = head:move {
      translate = { 1e4, 0, 0 },
      rotate = function(t)
        return { 0, 0, 200 * t }
      end,
    }
    local sim = guides:attach(body):simulate { preset = false }
    local parting = hair:follow { sim, split = 0.01 }
    assert.are_not.equal(parting:at(0.5):hash(), hair:follow({ sim, split = false }):at(0.5):hash())
    local worst, ride = disagreement(parting, 12)
    assert.equal(1, ride)
    assert.near(0, worst, 1e-5)
  end)

  it("agrees on a deforming body, with eight neighbours", function()
    local folder = support.folder()
    head:save(folder .. "/head.0000.obj")
    support.write(
      folder .. "/head.0001.obj",
      (
        support.read(folder .. "/head.0000.obj"):gsub("\nv (%S+) (%S+)", function(x, y)
          return ("\nv %.7f %s"):format(1.2 * x + 4 * y * y, y)
        end)
      )
    )
    local body = head:play(folder .. "/head.####.obj")
    local worst, ride = disagreement(hair:follow { guides:attach(body), neighbours = 8 }, 1)
    assert.is_true(worst < 1e-5 and ride == 2)
  end)

  it("agrees with no body, and with strands of uneven counts", function()
    local free = tousle.hair {
      support.curve(6, function(t)
        return { 0.2 * t, 0, 0 }
      end),
    }
    local strands = {}
    for index = 1, 30 do
      strands[index] = support.curve(index + 1, function(t)
        return { 0.2 * t, 0.001 * index, 0.01 * t }
      end)
    end
    local worst, ride =
      disagreement(tousle.hair(strands):follow(free:simulate { preset = false }), 6)
    assert.is_true(worst < 1e-5 and ride == 0)
  end)
end)

describe("the picture", function()
  local app
  after_each(function()
    app:close()
  end)

  -- Draws a scene from the front, and returns a function that gives a pixel's red, green and blue.
  local function draw(scene, prepare)
    local session = viewing("session")(nil, {})
    app =
      viewing("app")(session, { hidden = true, size = { 240, 240 }, bare = true, view = { 0, 0 } })
    session:show(scene)
    app:go("Groom")
    session:settle()
    app.renderer.passes = 4
    prepare()
    local path = support.folder() .. "/view.png"
    app:screenshot(path)
    local image = tousle.image(path)
    return function(point)
      local x, y = app.orbit:project(point)
      return image:pixel(math.floor(x + 1), math.floor(y + 1))
    end
  end

  it("has props in their own colour, and as large near as far when it is orthographic", function()
    local function ball(x, z)
      return support.sphere(0.1, 16):move({ translate = { x, 0, z } }):tint { color = { 0, 0, 1 } }
    end
    local pixel = draw({ ball(-0.15, 0.5), ball(0.15, -0.5) }, function()
      app.orbit.parallel = true
    end)
    for _, x in ipairs { -0.15, 0.15 } do
      local inside, outside = pixel { x, 0.094, 0 }, pixel { x, 0.106, 0 }
      assert.is_true(inside[3] - inside[1] > 0.15)
      assert.is_true(outside[3] - outside[1] < 0.08)
    end
  end)

  it("has no black spots on a face, even at its coarsest", function()
    local head = tousle.mesh(support.data("heads/ict_generic_neutral.obj"), { unit = "cm" })
    local pixel = draw(head, function()
      function app.renderer:complete()
        local arrays = self.items[1].arrays -- as for a mesh too large to draw whole
        self.copies[self.items[1].id].buffers.triangles =
          self.copies[self.items[1].id].buffers.coarse
        self.level, arrays.triangles = 6, arrays.coarse
        self:draft()
      end
    end)
    local face = head:scalp({ hairline = "round" }):landmarks()
    for across = -0.5, 0.5, 0.02 do
      for _, height in ipairs {
        0.5,
        0.3,
        0.1,
        face.mouth - 0.17,
        face.mouth - 0.2,
        face.mouth - 0.23,
      } do
        local width = face.radius * (height > 0 and 1.1 or 0.5)
        local at = { face.center[1] + across * width, face.center[2] + height * face.radius, 0.1 }
        assert.is_true(pixel(at)[1] > 0.3)
      end
    end
  end)
end)

describe("a screenshot", function()
  local function pixels(path)
    local image = task.finish(function()
      return graph.data(tousle.image(path)._node)
    end)
    return function(x, y)
      return { core.image_pixel(image, x, y) }
    end
  end

  -- Hair alone, so that the head cannot make up the overlap; and then on its head.
  for _, scene in ipairs { "style.hair", "{ head, style.hair }" } do
    it("with no display, looks like the processor's picture of " .. scene, function()
      local folder, side = support.folder(), 200
      local script = support.write(
        folder .. "/bob.lua",
        "local tousle = require 'tousle'; local head = tousle.mannequin()\n"
          .. "local style = tousle.styles.bob(head, { count = 10000, melanin = 0.55 })\n"
          .. "style.hair = style.hair:width { root = 3e-4 }; return "
          .. scene
      )
      local gpu, cpu = folder .. "/gpu.png", folder .. "/cpu.png"
      local command = "%s view %s --screenshot %s --bare --size 200x200"
      assert.same(
        { 0, gpu .. "\n", "" },
        { support.shell(command:format(NO_DISPLAY, script, gpu)) }
      )
      assert.equal(0, (support.tousle("render", script, cpu, "--size", "200x200")))
      gpu, cpu = pixels(gpu), pixels(cpu)
      local both, either, difference = 0, 0, 0
      for y = 1, side do
        local background = cpu(1, y)
        for x = 1, side do
          local ours, theirs = gpu(x, y), cpu(x, y)
          local a, b =
            support.distance(ours, background) > 0.06, support.distance(theirs, background) > 0.06
          if a or b then
            both, either = both + (a and b and 1 or 0), either + 1
            difference = difference + support.distance(ours, theirs) / math.sqrt(3)
          end
        end
      end
      note("overlap %.3f, mean difference %.3f", both / either, difference / either)
      assert.is_true(either > 0.15 * side * side)
      assert.is_true(both / either >= 0.95)
      assert.is_true(difference / either < 0.035)
    end)
  end

  it("shows a character's own texture as the processor does", function()
    local folder, fox = support.folder(), support.data("characters/Fox.glb")
    local script =
      support.write(folder .. "/fox.lua", ("return require('tousle').mesh(%q)"):format(fox))
    local gpu, cpu = folder .. "/gpu.png", folder .. "/cpu.png"
    assert.equal(
      0,
      (support.tousle("view", script, "--screenshot", gpu, "--bare", "--size", "64x64"))
    )
    assert.equal(0, (support.tousle("render", script, cpu, "--size", "64x64")))
    local flank = pixels(gpu)(36, 28)
    assert(flank[1] > 2.5 * flank[3])
    support.assert_close(pixels(cpu)(36, 28), flank, 0.05)
  end)

  it("shows a file, at twice the pixels when the scale is 2", function()
    local _, folder = driver.project("")
    local path = folder .. "/shot.png"
    local words =
      { "view", folder .. "/head.obj", "--screenshot", path, "--size", "200x100", "--scale", "2" }
    assert.equal(0, (support.tousle(require("tousle.util").unpack(words))))
    assert.same({ width = 400, height = 200, channels = 3 }, tousle.image(path):stats())
  end)

  it("fails with the script's error, and writes nothing", function()
    local script, folder = driver.project("error 'no hair today'")
    local status, _, message = support.tousle("view", script, "--screenshot", folder .. "/shot.png")
    assert.equal(1, status)
    assert.matches("groom.lua:1: no hair today", message)
    assert.is_nil(core.stat(folder .. "/shot.png"))
  end)
end)

describe("tousle view", function()
  it("says when there is no display, and points to render", function()
    local status, _, message = support.shell(NO_DISPLAY .. " view " .. driver.project(driver.GROOM))
    assert.equal(1, status)
    assert.matches("^view: no display[^\n]*tousle render[^\n]*\n$", message)
  end)

  it("keeps its memory flat over 500 reloads, each with new hair", function()
    local script, folder = driver.project("")
    local session = viewing("session")(script, {})
    local app = viewing("app")(session, { hidden = true, size = { 320, 120 } })
    finally(function()
      app:close()
    end)
    local function resident()
      collectgarbage()
      collectgarbage()
      return tonumber(support.read("/proc/self/status"):match("VmRSS:%s*(%d+)")) / 1000
    end
    local growth, before, last_size = {}, nil, nil
    for reload = 1, 550 do
      support.write(folder .. "/radius.lua", ("return %g"):format(0.002 + reload * 1e-5))
      local last = "return { head, hair:curl { radius = require 'radius' } }"
      driver.save(script, driver.GROOM .. last .. (reload % 10 == 5 and " syntax error" or ""))
      session:settle()
      app.renderer.budget = 0 -- drafts, as on the slowest GPU
      app:frame()
      if reload % 50 == 0 then
        local now = resident()
        growth[#growth + 1], last_size = last_size and now - last_size, now
      end
      if reload == 50 then
        before = { resident(), collectgarbage("count") / 1000, core.memory() / 1e6 }
      end
    end
    local after = { resident(), collectgarbage("count") / 1000, core.memory() / 1e6 }
    note(
      "MB resident, in Lua, in the core: %.1f %.2f %.2f, then %.1f %.2f %.2f",
      before[1],
      before[2],
      before[3],
      after[1],
      after[2],
      after[3]
    )
    assert.equal(495, session.runs)
    table.sort(growth) -- the driver compiles a shader now and then, so the usual step is what counts
    assert.is_true(growth[6] < 0.5 and after[1] - before[1] < 40)
    assert.is_true(after[2] - before[2] < 0.3 and after[3] - before[3] < 0.1)
  end)
end)
