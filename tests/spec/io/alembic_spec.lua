local core = require "tousle.native"
local measured = require "support.measured"
local samples = require "support.samples"
local support = require "support"
local task = require "tousle.graph.task"
local tousle = require "tousle"

local field = tousle.field

-- How many samples the file has, after hashing each again and comparing it with its key.
local function checked_keys(path)
  local index = task.now(core.abc_index { path = path }, {})
  return task.now(core.abc_check_keys(index, { path = path }), {}).checked
end

local function times_in(path)
  return core.abc_times(task.now(core.abc_index { path = path }, {}))
end

local function built(objects)
  return measured.file("built.abc", samples.abc(objects))
end

local function curves(...)
  return tousle.hair(built { { "curves", "Curve_v2", samples.curves(...) } })
end

local function saved(value, options)
  local path = support.folder() .. "/saved.abc"
  value:save(path, options)
  return path
end

local LINEAR, BEZIER, BSPLINE, CATMULL_ROM = { 1, 0, 0 }, { 0, 0, 1 }, { 0, 0, 2 }, { 0, 0, 3 }
local ARCH = { { 0, 0, 0 }, { 0, 1, 0 }, { 1, 1, 0 }, { 1, 0, 0 } }

describe("real Alembic files", function()
  it("have the sample keys that we compute", function()
    local total = 0
    local count = measured.each(function(_, name)
      return name:find("%.abc$")
    end, function(path)
      total = total + checked_keys(path)
    end)
    assert.are.same({ 6, 952 }, { count, total })
  end)

  it("give curves that start at their roots and stay within their control points", function()
    local count = measured.each(function(facts, name)
      return facts.kind == "hair" and name:find("%.abc$")
    end, function(path, facts)
      local hair = tousle.hair(path)
      local stats = hair:stats()
      assert.are.equal(facts.strands, stats.strands)
      assert.is_true(
        stats.length.total < facts.total_length and stats.length.total > 0.7 * facts.total_length
      )
      for axis = 1, 3 do
        assert.is_true(stats.bounds.min[axis] > facts.bbox.min[axis] - 1e-4)
        assert.is_true(stats.bounds.max[axis] < facts.bbox.max[axis] + 1e-4)
      end
      if not facts.curve_objects[1].periodic then
        support.assert_close(facts.first_point, hair:strand(1).points[1], 1e-4)
      end
    end)
    assert.are.equal(3, count)
  end)

  it("give Maya's circle its radius, and Houdini's curves their widths", function()
    local circle = tousle.hair(support.data("hair/cortex_curves.abc")):strand(1).points
    for _, point in ipairs(circle) do
      assert.is_near(1, support.distance({ 0, 0, 0 }, point), 2e-3)
    end
    support.assert_close(circle[1], circle[#circle], 1e-6)
    local widths = tousle.hair(support.data("hair/houdini_widthTest.abc")):strand(1).widths
    support.assert_close({ 0.2, 0.125, 0.05 }, { widths[1], widths[3], widths[5] }, 1e-6)
  end)

  it("move each object by itself", function()
    measured.each(function(facts)
      return facts.animation
    end, function(path, facts)
      for _, sample in ipairs(facts.animation.samples) do
        for name, bounds in pairs(sample.bbox_by_object) do
          measured.assert_bounds(
            bounds,
            tousle.mesh(path):part(name):at(sample.index / 24 + 1 / 24)
          )
        end
      end
    end)
  end)
end)

describe("reading Alembic", function()
  it("applies the last step of a transform first, and parents after children", function()
    local steps = samples.xform({ 0x10, 0x60, 0x00 }, { 1, 0, 0, 90, 2, 2, 2 })
    local lift = samples.xform({ 0x30 }, { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1 })
    local shape = { "shape", "SubD_v1", samples.square() }
    local path = built { { "a", "Xform_v3", lift, { "b", "Xform_v3", steps, shape } } }
    support.assert_close({ 1, 2, 5 }, measured.contents(tousle.mesh(path))[2], 1e-6)
    table.insert(steps, { ".inherits", "u8", 1, { 0 }, scalar = true })
    path = built { { "a", "Xform_v3", lift, { "b", "Xform_v3", steps, shape } } }
    support.assert_close({ 1, 2, 0 }, measured.contents(tousle.mesh(path))[2], 1e-6)
  end)

  it("plays a turn along its arc between samples", function()
    local turn = samples.xform({ 0x50 }, { 0 }, { 90 })
    local path = built { { "a", "Xform_v3", turn, { "shape", "PolyMesh_v1", samples.square() } } }
    local point = measured.contents(tousle.mesh(path):play():at(1 / 3))[2]
    support.assert_close({ math.cos(math.rad(30)), 0, -0.5 }, point, 1e-6)
    support.assert_close(point, measured.contents(support.plane(1):play(path):at(1 / 3))[2], 1e-6)
  end)

  it("repeats instances, names face sets, and keeps mirrored faces outward", function()
    local set = { "Crown", "FaceSet_v1", { { ".faces", "i32", 1, { 0 } } } }
    local mesh = tousle.mesh(built {
      { "right", "Xform_v3", {}, { "shape", "PolyMesh_v1", samples.square(), set } },
      {
        "left",
        "Xform_v3",
        samples.xform({ 0 }, { -1, 1, 1 }),
        { "copy", instance = "/right/shape" },
      },
    })
    assert.are.equal(2, mesh:part("Crown"):stats().area)
    measured.assert_bounds({ min = { -1, 0, -1 }, max = { 0, 0, 0 } }, mesh:part("left"))
    for _, side in ipairs { "left", "/right/shape" } do
      assert.is_true(mesh:scalp { faces = side }:guides { count = 1 }:strand(1).points[2][2] > 0)
    end
  end)

  it("reverses indexed UVs with their corners", function()
    local values = { ".vals", "f32", 2, { { 1, 1 }, { 0, 0 }, { 0, 1 }, { 1, 0 } } }
    local uv = { "uv", { values, { ".indices", "u32", 1, { 2, 0, 3, 1 } } }, meta = "geoScope=fvr" }
    local mesh = tousle.mesh(built { { "shape", "PolyMesh_v1", samples.square(uv) } })
    local root = mesh:scalp():guides { count = 1 }:strand(1)
    support.assert_close(
      { root.attributes.root_uv[1], 0, -root.attributes.root_uv[2] },
      root.points[1],
      1e-6
    )
  end)

  it("evaluates each basis", function()
    support.assert_close({ 0.5, 0.75, 0 }, curves(BEZIER, { ARCH }):strand(1).points[5], 1e-6)
    support.assert_close({ 0.5, 0.75, 0 }, curves(BSPLINE, { ARCH }):strand(1).points[3], 1e-6)
    local even = { ".knots", "f32", 1, { 0, 1, 2, 3, 4, 5, 6, 7 } }
    support.assert_close(
      { 1 / 6, 5 / 6, 0 },
      curves(BSPLINE, { ARCH }, even):strand(1).points[1],
      1e-6
    )
    local through = curves(CATMULL_ROM, { ARCH }):strand(1).points
    for index, control in ipairs(ARCH) do
      support.assert_close(control, through[4 * index - 3], 1e-6)
    end
  end)

  it("draws an exact circle from a rational quadratic", function()
    local quarter = curves(
      { 2, 0, 2 },
      { { { 1, 0, 0 }, { 1, 1, 0 }, { 0, 1, 0 } } },
      { ".orders", "u8", 1, { 3 } },
      { "w", "f32", 1, { 1, math.sqrt(0.5), 1 } }
    )
    assert.are.equal(5, #quarter:strand(1).points)
    for _, point in ipairs(quarter:strand(1).points) do
      assert.is_near(1, support.distance({ 0, 0, 0 }, point), 1e-6)
    end
  end)

  it("takes parameters at every scope, under Unreal's names or their own", function()
    local hair = curves(BEZIER, { ARCH, {}, ARCH }, { "width", "f32", 1, { 4, 2, 8, 6 } }, {
      ".arbGeomParams",
      {
        { "groom_group_id", "i32", 1, { 3 } },
        { "groom_id", "i32", 1, { 70, 0, 50 } },
        { "groom_color", "f64", 1, { 1, 0, 0, 0, 0, 0, 0, 0, 1 }, meta = "arrayExtent=3" },
        { "my mask", "f32", 1, { 0, 0, 0, 0, 1, 1, 1, 1 } },
      },
    })
    local second = hair:strand(2)
    assert.are.same({ 2, 50, 7 }, { hair:count(), second.id, second.widths[5] })
    assert.are.same({ 3, { 0, 0, 1 } }, { second.attributes.group, second.attributes.color })
    assert.are.equal(1, second.attributes.my_mask[1])
  end)

  it("refuses what is inconsistent, naming the object", function()
    local function square(index, ...)
      local properties = samples.square()
      properties[index] = { properties[index][1], "i32", 1, ... }
      return { { "shape", "PolyMesh_v1", properties } }
    end
    for expected, objects in pairs {
      ["/shape: face 1 uses vertex 10 of 4"] = square(3, { 0, 1, 2, 9 }),
      ["/shape: its face sizes do not add up"] = square(2, { 2000000000 }),
      ["/shape: has other faces at 1 s"] = square(3, { 3, 2, 1, 0 }, { 0, 1, 2, 3 }),
      ["levels of them"] = { { "a", "Xform_v3", {}, { "loop", instance = "/a" } } },
      ["an instance of nothing"] = { { "a", instance = "/b" } },
      ["read its curves with tousle.hair"] = {
        { "c", "Curve_v2", samples.curves(LINEAR, { ARCH }) },
      },
    } do
      support.assert_fails(function()
        tousle.mesh(built(objects)):at(1):stats()
      end, "built.abc", expected)
    end
    for expected, bytes in pairs {
      ["as Ogawa"] = "\137HDF\r\n\26\n",
      ["never finished"] = "Ogawa\0\0\1" .. ("\0"):rep(8),
    } do
      support.assert_fails(function()
        tousle.hair(measured.file("odd.abc", bytes))
      end, "odd.abc", expected)
    end
  end)

  it("refuses every truncation", function()
    measured.assert_cuts_fail("cut.abc", support.read(saved(tousle.hair { ARCH })), function(path)
      tousle.hair(path):evaluate()
    end)
  end)
end)

describe("writing Alembic", function()
  local ball = support.sphere(0.1, 16)
  local groom = ball
    :scalp()
    :guides { count = 12, points = 5, length = 0.2 }
    :paint { attribute = "width", value = field.along { 8e-5, 2e-5 }, meaning = "length" }
    :paint { attribute = "color", value = { field.along(), field.random(), 0.1 } }
    :paint { attribute = "group", value = field.random(0, 3), meaning = "index" }
    :paint { attribute = "guide", value = field.random():above(0.5), meaning = "index" }
    :paint { attribute = "reach", value = field.random(), meaning = "length" }
    :paint { attribute = "flow", value = { 1, 2, field.along() }, meaning = "vector" }
  local function sliding(speed)
    return groom:attach(ball:move {
      translate = function(t)
        return { speed * t, 0, 0 }
      end,
    })
  end

  it("round-trips hair exactly, with its ids and attributes", function()
    local path = saved(groom)
    assert.is_true(checked_keys(path) > 15)
    for i = 1, 12 do
      local ours, read = groom:strand(i), tousle.hair(path):strand(i)
      ours.attributes.root_triangle, ours.attributes.root_coords = nil, nil
      assert.are.same(
        { ours.id, ours.points, ours.attributes },
        { read.id, read.points, read.attributes }
      )
    end
    for _, name in ipairs { "version_major", "id", "group_id", "guide", "root_uv", "color" } do
      assert.is_not_nil(support.read(path):find("groom_" .. name, 1, true))
    end
  end)

  it("converts lengths and vectors with the points", function()
    local space = { unit = "cm", up = "z" }
    local path, ours = saved(groom, space), groom:strand(3)
    local raw, read = tousle.hair(path):strand(3), tousle.hair(path, space):strand(3)
    assert.is_near(8e-3, raw.widths[1], 1e-9)
    assert.is_near(ours.attributes.reach, read.attributes.reach, 1e-6)
    support.assert_close(ours.attributes.flow[5], read.attributes.flow[5], 1e-6)
    support.assert_close(ours.points[5], read.points[5], 1e-7)
  end)

  it("always writes a width", function()
    assert.are.same({ "width" }, tousle.hair(saved(tousle.hair { ARCH })):stats().attributes)
  end)

  it("writes shutter samples and velocities, storing what is constant once", function()
    local path = saved(sliding(2), { frames = { 1, 10 }, shutter = { -0.25, 0, 0.25 } })
    local times, read = times_in(path), tousle.hair(path)
    assert.are.equal(30, #times)
    support.assert_close(
      { 1.25 / 24, 1.75 / 24, 10.25 / 24 },
      { times[3], times[4], times[30] },
      1e-12
    )
    for _, seconds in ipairs { times[1], 0.2, times[30] } do
      local strand = read:at(seconds):strand(4)
      support.assert_close({ 2, 0, 0 }, strand.attributes.velocity[5], 1e-3)
      support.assert_close(sliding(2):at(seconds):strand(4).points[5], strand.points[5], 1e-6)
    end
    local moving = 30 * (2 * 60 * 12 + 300)
    assert.is_true(#support.read(path) < #support.read(saved(groom)) + moving + 2000)
  end)

  it("keeps 2,000 frames apart at 24000/1001 a second", function()
    local fps = 24000 / 1001
    local swaying = support.plane(1):move {
      rotate = function(t)
        return { 0, t, 0 }
      end,
    }
    local times = times_in(saved(swaying, { frames = { 1001, 3000 }, fps = fps }))
    assert.are.equal(2000, #times)
    for index, seconds in ipairs(times) do
      assert(math.abs(seconds - (1000 + index) / fps) < 1e-9)
    end
  end)

  it("loses nothing 10 km out", function()
    local far = sliding(1e4)
    local read = tousle.hair(saved(far, { frames = { 0, 2 }, fps = 1 }))
    support.assert_close(far:at(1):strand(7).points[5], read:at(1):strand(7).points[5], 1e-6)
  end)

  it("round-trips a mesh with its UVs, names and motion", function()
    local turning = ball:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 48, 0, 0 } } }
    local path = saved(turning, { frames = { 0, 4 } })
    assert.is_true(checked_keys(path) > 15)
    assert.are.same({ measured.contents(ball) }, { measured.contents(tousle.mesh(path):rest()) })
    local read = measured.contents(tousle.mesh(path):at(3 / 24))
    for index, point in ipairs(measured.contents(turning:at(3 / 24))) do
      support.assert_close(point, read[index], 1e-7)
    end
    local named = samples.obj(samples.SQUARE, "g a/b;c=é\nf 1 2 3\ng rest\nf 1 3 4\n")
    local sets = tousle.mesh(saved(tousle.mesh(measured.file("two.obj", named)))):stats().materials
    assert.are.same({ "a_b;c=é", "rest" }, sets)
  end)

  it("gives the same bytes on any number of threads", function()
    local before, files = tousle.configure().threads, {}
    for index, threads in ipairs { 1, 7 } do
      require("tousle.graph.cache").clear()
      tousle.configure { threads = threads }
      files[index] = support.read(saved(sliding(1), { frames = { 1, 3 } }))
    end
    tousle.configure { threads = before }
    assert.is_true(files[1] == files[2])
  end)

  it("leaves the earlier file whole when a later frame fails", function()
    local path = saved(groom)
    local before = support.read(path)
    local failing = ball:move {
      translate = function(t)
        return { t < 0.2 and 0 or 0 / 0, 0, 0 }
      end,
    }
    assert.has_error(function()
      groom:attach(failing):save(path, { frames = { 1, 10 } })
    end)
    assert.is_true(before == support.read(path))
    assert.same({ "saved.abc" }, support.names(path:match("^(.*)/")))
  end)
end)
