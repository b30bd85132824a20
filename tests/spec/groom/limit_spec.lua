local support = require "support"
local surfaces = require "support.surfaces"
local tousle = require "tousle"

local function nearest(points, to)
  local least = math.huge
  for _, point in ipairs(points) do
    least = math.min(least, support.distance(point, to))
  end
  return least
end

local function vertices(parts, options)
  return surfaces.parts(tousle.mesh(parts):subdivide(options)).points
end

-- A lumpy head of 96 faces.
local CAGE = surfaces.mapped(
  surfaces.refine(surfaces.refine(surfaces.cube(0.11))),
  function(x, y, z)
    return {
      0.8 * x + 0.006 * math.sin(50 * y),
      1.1 * y + 0.006 * math.sin(45 * z),
      z + 0.2 * x * y,
    }
  end
)

local function grid(count, size)
  local points, faces, uvs = {}, {}, {}
  for row = 0, count do
    for column = 0, count do
      points[#points + 1] = { size * column / count, 0, -size * row / count }
      uvs[#points] = { (column / count) ^ 2, row / count }
      local last = #points
      if row > 0 and column > 0 then
        faces[#faces + 1] = { last - count - 2, last - count - 1, last, last - 1 }
      end
    end
  end
  return { points = points, faces = faces, uvs = uvs }
end

describe("a subdivision surface", function()
  it("has the closed form's points for a cube", function()
    local points = vertices(surfaces.cube(0.1), { spacing = 0.01, tolerance = 0.01 })
    for _, corner in ipairs(surfaces.cube(0.05).points) do
      assert.is_true(nearest(points, corner) < 1e-7)
    end
    local smooth = tousle.mesh(surfaces.cube(0.1)):subdivide {}
    local middle = 0.1 * 68 / 81
    support.assert_close({ middle, middle, middle }, smooth:stats().bounds.max, 5e-5 * math.sqrt(3))
  end)

  it("has the closed form's points for an octahedron under Loop's scheme", function()
    local r, faces = 0.11, {}
    local points =
      { { r, 0, 0 }, { 0, 0, -r }, { -r, 0, 0 }, { 0, 0, r }, { 0, r, 0 }, { 0, -r, 0 } }
    for k = 1, 4 do
      faces[k], faces[k + 4] = { k, k % 4 + 1, 5 }, { k % 4 + 1, k, 6 }
    end
    local found = vertices({ points = points, faces = faces }, { scheme = "loop" })
    for _, p in ipairs(points) do
      assert.is_true(nearest(found, { p[1] * 24 / 55, p[2] * 24 / 55, p[3] * 24 / 55 }) < 1e-7)
    end
  end)

  it("puts roots within 0.1 mm of the limit of a 96-face cage, still or deformed", function()
    assert.equal(96, #CAGE.faces)
    local cage, exact = tousle.mesh(CAGE), tousle.mesh(surfaces.limit(CAGE, 4))
    local hair = cage:subdivide({}):scalp({}):guides { count = 5000, points = 2 }
    assert.is_true(surfaces.gap(hair, exact) < 1e-4)
    assert.is_true(surfaces.gap(cage:scalp({}):guides { points = 2 }, exact) > 1e-3)

    local function bend(x, y, z)
      return { x * (1 + 2 * y) + 2 * y * y, y, z + 0.3 * x }
    end
    local folder = support.folder()
    cage:save(folder .. "/cage.0000.obj")
    tousle.mesh(surfaces.mapped(CAGE, bend)):save(folder .. "/cage.0001.obj")
    local clip = { clip = folder .. "/cage.####.obj", fps = 1 }
    local bent = tousle.mesh(surfaces.limit(surfaces.mapped(CAGE, bend), 4))
    local riding = hair:attach(cage:play(clip)):at(1)
    assert.is_true(surfaces.gap(riding, bent) < 1e-4)
    assert.equal(riding:hash(), hair:attach(cage:play(clip):subdivide {}):at(1):hash())
    assert.equal(riding:hash(), hair:attach(cage:subdivide({}):play(clip)):at(1):hash())
  end)

  it("is closed and true for a cage of triangles, quads and pentagons", function()
    local points, faces = { [11] = { 0, 0.1, 0 } }, { { 5, 4, 3, 2, 1 } }
    for k = 1, 5 do
      local x, z, after =
        0.06 * math.sin(k * math.pi * 0.4), 0.06 * math.cos(k * math.pi * 0.4), k % 5 + 1
      points[k], points[k + 5] = { x, -0.05, z }, { x, 0.04, 1.5 * z }
      faces[2 * k], faces[2 * k + 1] = { k, after, after + 5, k + 5 }, { k + 5, after + 5, 11 }
    end
    local cage = { points = points, faces = faces }
    local smooth = tousle.mesh(cage):subdivide {}
    local exact = tousle.mesh(surfaces.limit(cage, 6))
    assert.is_true(surfaces.gap(smooth:scalp({}):guides { count = 3000, points = 2 }, exact) < 6e-5)
    local fine, edges = surfaces.parts(smooth), {}
    for _, face in ipairs(fine.faces) do
      for k, v in ipairs(face) do
        edges[v .. " " .. face[k % #face + 1]] = face[k % #face + 1] .. " " .. v
      end
    end
    for _, opposite in pairs(edges) do
      assert(edges[opposite], "a crack")
    end
  end)

  it("grows the asked density on the limit surface, not on the cage", function()
    local cube = surfaces.cube(0.1)
    local area = tousle.mesh(surfaces.limit(cube, 5)):stats().area
    local count =
      tousle.mesh(cube):subdivide({}):scalp({}):guides({ per_cm2 = 10, points = 2 }):count()
    assert.near(1, count / (area * 1e5), 0.03)
  end)

  it("keeps creases and corners sharp, and softens them with less sharpness", function()
    local cube = surfaces.cube(0.1)
    local function top(sharpness)
      local creases = { { 5, 6, 7, 8, 5, sharpness = sharpness } }
      return tousle.mesh(cube):subdivide({ creases = creases }):stats().bounds.max[2]
    end
    assert.near(0.1, top(), 1e-7)
    assert.is_true(top(0) < top(0.3) and top(0.3) < top(0.6) and top(0.6) < 0.0999)
    -- A sharp crease is the cubic B-spline of its own vertices, with weights 1, 4 and 1.
    local creased = vertices(cube, { creases = { { 5, 6, 7, 8, 5 }, { 1 } }, tolerance = 1e-3 })
    assert.is_true(nearest(creased, { 0.2 / 3, 0.1, 0.2 / 3 }) < 1e-7)
    assert.is_true(nearest(creased, cube.points[1]) < 1e-7)
  end)

  it("keeps or rounds the corners of an open cage", function()
    local square = support.plane(0.1)
    assert.near(0.01, square:subdivide({}):stats().area, 1e-7)
    -- The closed cubic B-spline of a square encloses 61/90 of it.
    assert.near(0.01 * 61 / 90, square:subdivide({ boundary = "round" }):stats().area, 1.5e-5)
  end)

  it("smooths UVs as it does points, unless told not to", function()
    -- The B-spline of the squares of 0, 1/4... is x^2 + 1/48 away from the ends.
    for rule, expected in pairs { smooth = 0.25 + 1 / 48, pinned = 0.25 + 1 / 48, linear = 0.25 } do
      local fine, uvs = surfaces.parts(tousle.mesh(grid(4, 0.1)):subdivide { uvs = rule })
      local found
      for f, face in ipairs(fine.faces) do
        if nearest({ fine.points[face[1]] }, { 0.05, 0, -0.05 }) < 1e-7 then
          found = uvs[f][1][1]
        end
      end
      assert.near(expected, found, 1e-6)
    end
  end)

  it("does not open where vertices are split, and keeps the faces' names", function()
    local text, cube = {}, surfaces.cube(0.1)
    for f, face in ipairs(cube.faces) do
      for _, v in ipairs(face) do
        text[#text + 1] = "v " .. table.concat(cube.points[v], " ")
      end
      text[#text + 1] = (f == 2 and "g top" or "g rest") .. "\nf -4 -3 -2 -1"
    end
    local path = support.write(support.folder() .. "/split.obj", table.concat(text, "\n") .. "\n")
    local smooth, area =
      tousle.mesh(path):subdivide {}, tousle.mesh(cube):subdivide({}):stats().area
    assert.near(area, smooth:stats().area, 1e-6)
    assert.near(area / 6, smooth:scalp({ faces = "top" }):stats().area, 1e-6)
  end)

  it("carries and collides with a rigidly moving cage", function()
    local cage = tousle.mesh(CAGE)
    local hair = cage:subdivide({}):scalp({}):guides { count = 30, points = 8, length = 0.1 }
    local body = cage:move { translate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 0.2, 0, 0 } } }
    local sim = hair:attach(body):simulate { preset = "Loose" }
    local root = hair:strand(1).points[1]
    support.assert_close({ root[1] + 0.1, root[2], root[3] }, sim:at(0.5):strand(1).points[1], 1e-6)
    tousle.expect(
      sim:at(0.5),
      { root_gap = 1e-5, inside = 0.001, body = body:subdivide({}):at(0.5) }
    )
  end)

  it("survives seeded soups of degenerate and non-manifold faces", function()
    local state = 7
    local function random(count)
      state = state * 16807 % 2147483647
      return state % count + 1
    end
    for trial = 1, 40 do
      local points, faces, uvs = {}, {}, {}
      for v = 1, 7 do
        points[v], uvs[v] =
          { random(3) / 50, random(3) / 50, random(3) / 50 }, { random(2), random(2) }
      end
      for f = 1, random(8) do
        faces[f] = {}
        for k = 1, trial % 2 == 0 and 3 or 2 + random(3) do
          faces[f][k] = random(7)
        end
      end
      local soup = tousle.mesh { points = points, faces = faces, uvs = uvs }
      local options = { tolerance = 1e-3, scheme = trial % 2 == 0 and "loop" or nil }
      local bounds = soup:subdivide(options):stats().bounds
      for axis = 1, 3 do -- a limit surface lies within its cage's hull
        assert.is_true(bounds.min[axis] > 0.0199 and bounds.max[axis] < 0.0601)
      end
    end
  end)

  it("names what it cannot do", function()
    local function fails(half, options, ...)
      support.assert_fails(function()
        tousle.mesh(surfaces.cube(half)):subdivide(options):evaluate()
      end, ...)
    end
    fails(0.1, { scheme = "loop" }, "face 1 has 4 corners")
    fails(0.1, { creases = { { 1, 7 } } }, "vertices 1 and 7")
    fails(0.1, { creases = { { 1, 9 } } }, "vertex 9 of 8")
    fails(0.1, { creases = { 1, 2 } }, "in a list")
    fails(0.1, { creases = { { 1, 2, sharp = 1 } } }, "sharpness")
    fails(1000, {}, "too many faces", "unit")
  end)
end)
