local support = require "support"
local tousle = require "tousle"

local field = tousle.field

local function by_id(hair)
  local found = {}
  for i = 1, hair:count() do
    local strand = hair:strand(i)
    found[strand.id] = strand.points[1]
  end
  return found
end

describe("roots", function()
  local SIZE = 0.2
  local sheet = support.plane(SIZE):scalp {}
  local x = field.plane { normal = { 1, 0, 0 } }

  it("come in exactly the number asked for, well spaced", function()
    local dome = support.sphere(0.1, 64, true):scalp {}
    for seed, count in ipairs { 0, 1, 2, 37, 500, 4321, 20000 } do
      local roots = dome:guides { count = count, points = 2, seed = seed }
      assert.equal(count, roots:count())
      if count >= 500 then
        assert(support.relative_radius(roots, dome:stats().area / count) >= 0.55)
      end
    end
  end)

  it("are as even on slivers and on faces of very different sizes", function()
    local points, faces, edges = {}, {}, { 0 }
    for i = 1, 400 do
      edges[i + 1] = SIZE / 2 * i / 400
    end
    edges[#edges + 1] = SIZE
    for i, edge in ipairs(edges) do
      points[2 * i - 1], points[2 * i] = { edge, 0, 0 }, { edge, 0, -SIZE }
      faces[i - 1] = i > 1 and { 2 * i - 3, 2 * i - 1, 2 * i, 2 * i - 2 } or nil
    end
    local scalp = tousle.mesh({ points = points, faces = faces }):scalp {}
    local roots = scalp:guides { count = 8000, points = 2 }
    assert(support.relative_radius(roots, SIZE ^ 2 / 8000) >= 0.55)
    assert.near(4000, roots:select({ mask = x:below(SIZE / 2) }):count(), 80)
  end)

  it("follow a 100:1 map within 5% in each band, and avoid its zeros", function()
    local levels = { 1, 0.1, 0, 0.01, 0.5 }
    local path = support.folder() .. "/bands.png"
    local rows = {}
    for column = 1, 500 do
      rows[column] = levels[math.ceil(column / 100)]
    end
    local density = field.map(support.grey_png(path, rows))
    local counts, total = { 0, 0, 0, 0, 0 }, 150000
    local roots = sheet:guides { count = total, points = 2, density = density }
    for band = 1, 5 do
      -- The map is filtered, so the edges of each band are left out.
      counts[band] = roots
        :select({ mask = x:above(SIZE * (band - 0.99) / 5) * x:below(SIZE * (band - 0.01) / 5) })
        :count()
    end
    assert.equal(total, roots:count())
    for band, level in ipairs(levels) do
      local expected = 0.98 * total * level / 1.61
      assert.near(expected, counts[band], 0.05 * expected)
    end
  end)

  it("give the number per square centimetre that is asked for", function()
    assert.near(8000, sheet:guides({ per_cm2 = 20, points = 2 }):count(), 160)
  end)

  it("keep their ids, order and hair when the count rises", function()
    local guides = support.sphere(0.1, 32, true):scalp({}):guides({ count = 100 }):comb {}
    local function styled(count)
      return guides
        :grow({ count = count, points = 12 })
        :clump({ size = 0.012 })
        :scraggle { per = "clump" }
    end
    local report = styled(100000):diff(styled(110000), { tolerance = 0 })
    assert.same({ 100000, 0, 10000 }, { report.same, #report.removed, #report.added })
    assert.equal(styled(100000):strand(77777).id, styled(110000):strand(77777).id)
  end)

  it("stay put away from a patch that is repainted", function()
    local centre, radius = { 0.05, 0, -0.05 }, 0.02
    local repainted = 1 + 8 * field.ball { center = centre, radius = radius, per = "strand" }
    local function far(roots)
      for id, root in pairs(roots) do
        if support.distance(root, centre) < radius then roots[id] = nil end
      end
      return roots
    end
    local plain = sheet:guides { per_cm2 = 10, points = 2 }
    assert.same(
      far(by_id(plain)),
      far(by_id(sheet:guides { per_cm2 = 10, points = 2, density = repainted }))
    )

    plain = sheet:guides { count = 4000, points = 2 }
    local after, lost = by_id(sheet:guides { count = 4000, points = 2, density = repainted }), false
    for i = 1, 4000 do
      local strand = plain:strand(i)
      if support.distance(strand.points[1], centre) >= radius then
        lost = lost or not after[strand.id]
        assert.same(not lost and strand.points[1] or nil, after[strand.id])
      end
    end
    assert(lost)
  end)

  it("refuse an empty scalp and a count beyond memory, saying what to do", function()
    support.assert_fails(function()
      sheet:guides({ density = 0 }):count()
    end, "roots_spec.lua", "scalp is empty", "check")
    support.assert_fails(function()
      sheet:guides({}):grow({ count = 1e11 }):count()
    end, "grow", "GB", "lower the count")
  end)
end)
