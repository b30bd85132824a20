local support = require "support"
local surfaces = require "support.surfaces"
local tousle = require "tousle"

local SHAPES = { "round", "square", "triangle", "receding" }

local function sprouts(scalp, count)
  return scalp:guides { count = count or 2000, points = 2, length = 0.001 }
end

local function area(mesh, options)
  return mesh:scalp(options):stats().area
end

-- Calls `visit` with each root in cranium radii, with x made positive, and its normal.
local function each_root(scalp, visit)
  local head, hair = scalp:landmarks(), sprouts(scalp)
  for i = 1, hair:count() do
    local points, place, normal = hair:strand(i).points, {}, {}
    for axis = 1, 3 do
      place[axis] = (points[1][axis] - head.center[axis]) / head.radius
      normal[axis] = (points[2][axis] - points[1][axis]) / 0.001
    end
    visit(place, normal)
  end
end

for _, name in ipairs(surfaces.heads) do
  describe("the scalp of " .. name, function()
    it("has a human's proportions", function()
      local head = surfaces.head(name):scalp({ hairline = "round" }):landmarks()
      local scale = 95 -- millimetres in a radius
      assert.near(0.78, head.width, 0.06)
      assert.near(55, (head.ear_top - head.ear_bottom) * scale, 12)
      assert.near(32, (head.ear_front - head.ear_back) * scale, 9)
      assert.near(113, (head.bridge - head.chin) * scale, 12)
      assert.near(217, (1 - head.chin) * scale, 15)
    end)

    it("has no roots on the face or ears, and reaches the nape", function()
      for _, shape in ipairs(SHAPES) do
        local lowest = 0
        each_root(surfaces.head(name):scalp { hairline = shape }, function(p, normal)
          assert(p[3] < 0.55 or p[2] > 0.08, "a root on the face")
          -- The skull is round, and an ear stands out from it and faces every way.
          assert(math.abs(p[1]) < 0.86, "a root on an ear")
          assert(
            support.dot(p, normal) > 0.35 * support.distance(p, { 0, 0, 0 }),
            "a root in a fold"
          )
          lowest = math.min(lowest, p[2])
        end)
        assert.near(-0.93, lowest, 0.15)
      end
    end)

    it("is the same when the head is tilted 15 degrees", function()
      local head = surfaces.head(name)
      local options = { hairline = "round", features = { "beard", "eyebrows" } }
      local level = sprouts(head:scalp(options), 30000)
      for _, turn in ipairs { { 15, 0, 0 }, { -15, 0, 0 }, { 0, 15, 0 }, { 0, 0, -15 }, { 9, -9, 9 } } do
        local tilted = head:move { rotate = turn }
        assert.near(1, area(tilted, options) / area(head, options), 0.01)
        local a = level:attach(tilted):stats().bounds
        local b = sprouts(tilted:scalp(options), 30000):stats().bounds
        support.assert_close(a.min, b.min, 0.005)
        support.assert_close(a.max, b.max, 0.005)
        local centre = tousle.hair({ { head:scalp(options):landmarks().center, { 0, 0, 0 } } })
        local expected = centre:attach(tilted):strand(1).points[1]
        support.assert_close(expected, tilted:scalp(options):landmarks().center, 0.001)
      end
    end)

    it("has eyebrows, a moustache and a beard in that order down the face", function()
      local heights =
        { eyebrows = { -0.25, 0.27 }, moustache = { -1.15, -0.45 }, beard = { -1.65, 0 } }
      for feature, range in pairs(heights) do
        each_root(surfaces.head(name):scalp { features = feature }, function(p)
          assert(p[2] > range[1] and p[2] < range[2] and p[3] > -0.1, feature)
          assert(feature ~= "beard" or math.abs(p[1]) > 0.12 or p[2] < -0.8, "a beard on the lips")
        end)
      end
    end)
  end)
end

describe("a scalp", function()
  it("is smaller with a receding hairline, a higher forehead or shorter sideburns", function()
    local head = tousle.mannequin()
    local usual = area(head, { hairline = "round" })
    assert.is_true(area(head, { hairline = "receding" }) < 0.96 * usual)
    assert.is_true(area(head, { hairline = "round", forehead = 0.2 }) < 0.96 * usual)
    assert.is_true(area(head, { hairline = "round", sideburns = 0 }) < usual)
  end)

  it("takes a stylised head's landmarks as given", function()
    local barbarian = tousle.mesh(support.data("characters/kaykit_Barbarian.glb"))
    local function hairline(landmarks)
      local scalp =
        barbarian:scalp { hairline = "round", faces = "Barbarian_Head", landmarks = landmarks }
      local lowest = math.huge
      each_root(scalp, function(p)
        if math.abs(p[1]) < 0.2 and p[3] > 0 then lowest = math.min(lowest, p[2]) end
      end)
      return lowest, scalp:landmarks()
    end
    local usual, head = hairline { bridge = -0.1 }
    assert.near(0.45, head.radius, 0.02) -- the head's, and not its hat's
    assert.near(usual - 0.38 * 0.4, hairline { bridge = -0.5 }, 0.04)
    local _, given = hairline { center = { 0, 1.7, 0 }, radius = 0.65 }
    support.assert_close({ 0, 1.7, 0 }, given.center, 1e-6)
    assert.near(0.65, given.radius, 1e-6)
  end)

  it("has the same root UVs in metres and centimetres, and names a wrong unit", function()
    local folder = support.folder()
    local head = surfaces.head("sintel")
    head:save(folder .. "/m.obj")
    local text = support.read(folder .. "/m.obj"):gsub("\nv (%S+) (%S+) (%S+)", function(x, y, z)
      return ("\nv %.15g %.15g %.15g"):format(100 * x, 100 * y, 100 * z)
    end)
    support.write(folder .. "/cm.obj", text)
    local function hair(file, unit)
      return sprouts(
        tousle.mesh(folder .. file, { unit = unit }):scalp { hairline = "round" },
        3000
      )
    end
    local a, b = hair("/m.obj"), hair("/cm.obj", "cm")
    for i = 1, 3000 do
      local u, v = a:strand(i).attributes.root_uv, b:strand(i).attributes.root_uv
      support.assert_close({ u[1], u[2], 0 }, { v[1], v[2], 0 }, 1e-5)
    end
    for _, wrong in ipairs {
      { "/cm.obj", nil, "cm" },
      { "/cm.obj", "m", "cm" },
      { "/m.obj", "cm", "m" },
    } do
      support.assert_fails(function()
        hair(wrong[1], wrong[2]):evaluate()
      end, wrong[1], ('unit = "%s"'):format(wrong[3]))
    end
  end)

  it("says why it is empty", function()
    support.assert_fails(function()
      support.plane(0.1):scalp({ mask = 0 }):evaluate()
    end, "empty", "mask")
    local line = { { 0, 0, 0 }, { 0.1, 0, 0 }, { 0.2, 0, 0 } }
    for _, options in ipairs { {}, { hairline = "round" } } do
      support.assert_fails(function()
        tousle.mesh({ points = line, faces = { { 1, 2, 3 } } }):scalp(options):evaluate()
      end, "empty", "area")
    end
  end)
end)

describe("a stored scalp", function()
  it(
    "comes back by name, from the mesh and from its file, beside others that overlap it",
    function()
      local head, path = tousle.mannequin(), support.folder() .. "/head.obj"
      local wanted = { hair = { hairline = "round" }, beard = { features = "beard" } }
      local named = head
        :store({ head:scalp {}, as = "hair" })
        :store({ head:scalp(wanted.beard), as = "beard" })
        :store { head:scalp(wanted.hair), as = "hair" }
      named:save(path)
      for name, options in pairs(wanted) do
        local own = area(named, { faces = name })
        assert.near(1, own / area(head, options), 0.03)
        assert.near(own, area(tousle.mesh(path), { faces = name }), 1e-7)
      end
      local both = area(named, { faces = { "hair", "beard" } })
      assert.is_true(both < area(named, { faces = "hair" }) + area(named, { faces = "beard" }))
    end
  )

  it("keeps its soft edge in a map", function()
    local head, path = tousle.mannequin(), support.folder() .. "/hair.png"
    local scalp = head:scalp { hairline = "receding" }
    scalp:weight_map({ size = 512 }):save(path)
    local map = tousle.field.map(path)
    local named = head:store { scalp, as = "hair", above = 0 }
    assert.near(1, area(named, { faces = "hair", mask = map }) / scalp:stats().area, 0.005)
    local hair = sprouts(scalp):paint { attribute = "read", value = map }
    for i = 1, hair:count() do
      local own = hair:strand(i).attributes
      assert(math.abs(own.read - own.scalp) < 0.15, own.read .. " " .. own.scalp)
    end
  end)

  it("is baked a tile at a time where it lies on several", function()
    local parts, folder = support.sphere_parts(0.1, 32), support.folder()
    for _, uv in ipairs(parts.uvs) do
      uv[1] = 2 * uv[1]
    end
    local ball = tousle.mesh(parts)
    local scalp =
      ball:scalp { mask = tousle.field.ball { center = { 0.05, 0.1, 0 }, radius = 0.15 } }
    support.assert_fails(function()
      scalp:weight_map({}):evaluate()
    end, "1001 and 1002")
    for tile = 1001, 1002 do
      scalp:weight_map({ udim = tile, size = 128 }):save(("%s/w.%d.png"):format(folder, tile))
    end
    local read = area(ball, { mask = tousle.field.map(folder .. "/w.<UDIM>.png") })
    assert.near(1, read / scalp:stats().area, 0.01)
  end)

  it("names what cannot be stored", function()
    local plane, cube = support.plane(0.1), tousle.mesh(surfaces.cube(0.1))
    for text, value in pairs {
      ["one word"] = plane:store { plane:scalp {}, as = "a\nf 1 2 3" },
      ["other faces"] = plane:store { cube:scalp {}, as = "a" },
      ["lower 'above'"] = plane:store { plane:scalp { mask = 0.2 }, as = "a" },
      ["needs UVs"] = cube:scalp({}):weight_map {},
    } do
      support.assert_fails(function()
        value:evaluate()
      end, text)
    end
  end)
end)
