local support = require "support"
local tousle = require "tousle"

local field = tousle.field

local function upright(points, length)
  return tousle.hair {
    support.curve(points, function(t)
      return { 0, length * t, 0 }
    end),
  }
end

local function helix(points)
  return support.curve(points, function(t)
    return { 0.01 * math.cos(10 * math.pi * t), 0.1 * t, 0.01 * math.sin(10 * math.pi * t) }
  end)
end

local function points_of(hair, index)
  return hair:strand(index or 1).points
end

local ball = support.sphere(0.1, 48)
local cap = ball:scalp { mask = field.plane():above(0.02) }

describe("curl", function()
  it("winds a right-handed helix of the given radius and pitch about the centre line", function()
    for _, pitch in ipairs { 0.04, -0.04 } do
      local points = points_of(upright(101, 0.2):curl { radius = 0.006, pitch = pitch })
      for k = 21, 80 do
        assert.near(0.006, support.distance(points[k], { 0, 0.002 * (k - 1), 0 }), 1e-6)
        support.assert_close(
          { points[k][1], points[k][2] + 0.04, points[k][3] },
          points[k + 20],
          1e-6
        )
        assert(pitch * (points[k][3] * points[k + 1][1] - points[k][1] * points[k + 1][3]) > 0)
      end
    end
  end)

  it("changes hand when asked, and lies in a plane as a wave", function()
    local points, hands = points_of(upright(800, 0.4):curl { pitch = 0.01, reversal = 3 }), {}
    for k = 50, 799 do
      hands[points[k][3] * points[k + 1][1] > points[k][1] * points[k + 1][3]] = true
    end
    assert.same({ [true] = true, [false] = true }, hands)
    local bounds = upright(200, 0.4):wave({ amount = 0.01 }):stats().bounds
    local across = { bounds.max[1] - bounds.min[1], bounds.max[3] - bounds.min[3] }
    table.sort(across)
    assert.near(0, across[1], 1e-6)
    assert.near(0.02, across[2], 1e-4)
  end)

  it("warns below 5 points a turn", function()
    local script = support.write(
      support.folder() .. "/coarse.lua",
      [[
      return require("tousle").hair({ { { 0, 0, 0 }, { 0, 0.05, 0 }, { 0, 0.1, 0 } } }):curl { pitch = 0.1 }]]
    )
    local status, _, errors = support.tousle(script)
    assert.equal(0, status)
    assert.matches("2.0 points a turn.*6 points", errors)
  end)
end)

describe("length and cut", function()
  it("slide points along the strand, and grow it straight on", function()
    local bent = tousle.hair { { { 0, 0, 0 }, { 0, 0.1, 0 }, { 0.1, 0.1, 0 } } }
    support.assert_close({ 0.05, 0.1, 0 }, points_of(bent:length { scale = 0.75 })[3], 1e-6)
    support.assert_close({ 0.13, 0.1, 0 }, points_of(bent:length { add = 0.03 })[3], 1e-6)
    support.assert_close({ 0, 0.04, 0 }, points_of(bent:length { to = 0.04 })[3], 1e-6)
  end)

  it("cut at a plane, a shape or a field", function()
    local hair = cap:guides { count = 40, length = 0.2 }
    local level = hair:cut { plane = { point = { 0, 0.11, 0 }, normal = { 0, 1, 0 } } }
    assert.near(0.11, level:stats().bounds.max[2], 1e-6)
    local round, short =
      hair:cut { shape = support.sphere(0.15, 64) }, hair:cut { where = field.arc() - 0.03 }
    for i = 1, 40 do
      assert.near(0.15, support.distance({ 0, 0, 0 }, points_of(round, i)[24]), 1e-3)
      assert.near(0.03, support.length(points_of(short, i)), 1e-6)
    end
  end)
end)

describe("resample", function()
  it("keeps the frames of a five-turn curl", function()
    local fine = tousle.hair { helix(129) }
    local before, after = fine:strand(1), fine:resample({ points = 33 }):strand(1)
    support.assert_close(before.points[129], after.points[33], 1e-7)
    assert(support.dot(before.normals[126], after.normals[32]) > math.cos(math.rad(10)))
  end)

  it("carries attributes by distance", function()
    local widths = upright(3, 1)
      :width({ root = 0.008, tip = 0.002 })
      :resample({ spacing = 0.25 })
      :strand(1).widths
    assert.equal(5, #widths)
    assert.near(0.0065, widths[2], 1e-8)
  end)
end)

describe("clump", function()
  local hair = support.plane(0.2):scalp({}):guides { count = 4000, points = 8, length = 0.1 }

  it("brings tips together, about one clump to each square of its size", function()
    local clumped, tips, clumps = hair:clump { size = 0.02, amount = 1 }, {}, 0
    for i = 1, 4000 do
      local strand = clumped:strand(i)
      local clump = strand.attributes.clump
      clumps, tips[clump] = clumps + (tips[clump] and 0 or 1), tips[clump] or strand.points[8]
      support.assert_close(tips[clump], strand.points[8], 1e-6)
    end
    assert.near(100, clumps, 35)
  end)

  it("nests small clumps in large ones, in either order", function()
    for _, sizes in ipairs { { 0.01, 0.05 }, { 0.05, 0.01 } } do
      local first = hair:clump { size = sizes[1] }
      local both = { first, first:clump { size = sizes[2] } }
      local small, large, parent =
        both[sizes[1] < sizes[2] and 1 or 2], both[sizes[1] < sizes[2] and 2 or 1], {}
      for i = 1, 4000 do
        local own, outer = small:strand(i).attributes.clump, large:strand(i).attributes.clump
        parent[own] = parent[own] or outer
        assert.equal(parent[own], outer)
      end
    end
  end)
end)

describe("the verbs that bend", function()
  local combed = cap:guides({ count = 60, length = 0.25 }):comb { parting = "center" }
  local hair = combed:drape({}):scraggle { amount = 0.004 }

  it("keep every segment's length, and the root", function()
    local stroke = { path = { { 0.1, 0.05, 0 }, { 0.1, 0, 0.08 } }, radius = 0.08, mirror = true }
    local results = {
      hair:comb {},
      hair:drape {},
      hair:loft {},
      hair:smooth {},
      hair:straighten {},
      hair:relax {},
      hair:roll {},
      hair:rotate {},
      hair:displace {},
    }
    results[#results + 1] = hair:curl({ pitch = 0.1 }):restore_length { from = hair }
    results[#results + 1] =
      hair:edit { { id = hair:strand(1).id, point = 12, offset = { 0.02, 0.02, 0 } } }
    for _, tool in ipairs { "comb", "push", "pull", "relax", "curve" } do
      stroke.tool = tool
      results[#results + 1] = hair:brush { stroke }
    end
    for _, result in ipairs(results) do
      assert(hair:diff(result).max > 1e-3, tostring(result))
      for i = 1, 60, 7 do
        local before, after = points_of(hair, i), points_of(result, i)
        support.assert_close(before[1], after[1], 0)
        for k = 2, #before do
          assert.near(
            support.distance(before[k - 1], before[k]),
            support.distance(after[k - 1], after[k]),
            1e-6
          )
        end
      end
    end
  end)

  it("comb at the given angle, and loft by it", function()
    local flat = support
      .plane(1)
      :scalp({})
      :guides({ count = 1, length = 1 })
      :comb { direction = { 1, 0, 0 }, angle = 30 }
    local root = points_of(flat)[1]
    support.assert_close({ root[1] + math.sqrt(0.75), 0.5, root[3] }, points_of(flat)[24], 1e-5)
    support.assert_close(
      { root[1] + 0.5, math.sqrt(0.75), root[3] },
      points_of(flat:loft { angle = 30 })[24],
      1e-5
    )
  end)

  it("drape outside the body, hanging straight down, with higher roots further out", function()
    local draped, reach = combed:drape { volume = 0.02, face = 0, front = false }, { {}, {} }
    tousle.expect(draped, { inside = 0, root_gap = 1e-6 })
    for i = 1, 60 do
      local points = points_of(draped, i)
      assert(points[23][2] - points[24][2] > 0.97 * 0.25 / 23)
      table.insert(reach[points[1][2] > 0.07 and 2 or 1], support.distance(points[6], { 0, 0, 0 }))
    end
    table.sort(reach[1])
    table.sort(reach[2])
    assert(reach[2][math.ceil(#reach[2] / 2)] > reach[1][math.ceil(#reach[1] / 2)] + 0.005)
  end)

  it("straighten a helix to its full length, and smooth it towards its axis", function()
    local coil = tousle.hair { helix(200) }
    support.assert_close(
      { 0.01, support.length(helix(200)), 0 },
      points_of(coil:straighten {})[200],
      1e-5
    )
    assert(coil:smooth({ size = 0.1 }):stats().bounds.max[2] > 0.25)
  end)
end)

describe("scraggle, strays and flyaways", function()
  local hair = cap:guides { count = 2000, points = 12 }

  it("move points by about the amount, and a masked strand not at all", function()
    for _, per in ipairs { "place", "strand" } do
      local report = hair:diff(
        hair:scraggle {
          amount = 0.003,
          per = per,
          mask = field.plane({ normal = { 1, 0, 0 } }):above(0),
        },
        { tolerance = 0 }
      )
      assert.near(1000, report.same, 40)
      assert.near(0.003, report.mean, 0.0015)
    end
  end)

  it("pick the share of strands asked for", function()
    assert.near(400, #hair:diff(hair:strays { fraction = 0.2 }).changed, 60)
    assert.near(100, #hair:diff(hair:flyaways { fraction = 0.05 }).changed, 30)
  end)
end)

describe("push_out", function()
  it("leaves sunken points at the margin, also on a moved body", function()
    local body = ball:move { translate = { 1, 0, 0 }, rotate = { 20, 40, 0 } }
    local chord = tousle.hair {
      support.curve(40, function(t)
        return { 0.7 + 0.6 * t, 0.08, 0 }
      end),
    }
    support.assert_fails(function()
      tousle.expect(chord, { inside = 0.01, body = body })
    end, "inside is 20.5%", "strand 1")
    local middle = points_of(chord:push_out { body = body, margin = 0.003 })[20]
    assert.near(0.103, support.distance({ 1, 0, 0 }, middle), 5e-4)
  end)
end)

describe("color", function()
  it("absorbs light as a path tracer's melanin and redness do", function()
    local function rgb(melanin, redness)
      return upright(2, 1)
        :color({ melanin = melanin, redness = redness, variation = 0 })
        :strand(1).attributes.color
    end
    support.assert_close({ 1, 1, 1 }, rgb(0, 0), 1e-4)
    -- Absorption adds, so two halves of the pigment's effect multiply.
    assert.near(rgb(0.5, 0)[2] ^ 2, rgb(0.75, 0)[2], 1e-5)
    -- One unit of each pigment absorbs as it does in Cycles.
    for redness, absorption in pairs { [0] = { 0.506, 0.841, 1.653 }, { 0.343, 0.733, 1.924 } } do
      for index, left in ipairs(rgb(1 - math.exp(-1), redness)) do
        assert.near(absorption[index], -math.log(left) / 3.5, 1e-3)
      end
    end
  end)
end)
