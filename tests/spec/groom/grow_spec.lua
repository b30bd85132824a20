local support = require "support"
local tousle = require "tousle"

local field = tousle.field

describe("grow", function()
  local sheet = support.plane(0.1):scalp {}

  it("copies parallel guides, from each root", function()
    local hair = sheet:guides({ count = 9, length = 0.2 }):grow { count = 50, points = 11 }
    for i = 1, 50 do
      local points = hair:strand(i).points
      support.assert_close({ points[1][1], 0.1, points[1][3] }, points[6], 1e-6)
    end
  end)

  it("carries a root's offset round a guide's bend", function()
    local radius = 0.1
    local guide = support.curve(200, function(t)
      return {
        radius - radius * math.cos(t * math.pi / 2),
        radius * math.sin(t * math.pi / 2),
        -0.05,
      }
    end)
    local hair = tousle.hair({ guide }):grow { on = sheet, count = 20, points = 100 }
    for i = 1, 20 do
      local points = hair:strand(i).points
      support.assert_close({ radius, radius - points[1][1], points[1][3] }, points[100], 2.5e-3)
    end
  end)

  it("copies its nearest guide with one neighbour, and blends more evenly with more", function()
    local guides = sheet:guides { count = 40, length = field.random(0.1, 0.2, { seed = 1 }) }
    local lengths = {}
    for i = 1, 40 do
      lengths[guides:strand(i).id] = support.length(guides:strand(i).points)
    end
    local spreads = {}
    for _, neighbours in ipairs { 1, 3, 8 } do
      local hair, sum = guides:grow { count = 300, neighbours = neighbours, split = false }, 0
      for i = 1, 300 do
        local strand = hair:strand(i)
        local length = support.length(strand.points)
        if neighbours == 1 then assert.near(lengths[strand.attributes.guide], length, 1e-5) end
        sum = sum + (length - 0.15) ^ 2
      end
      spreads[neighbours] = sum
    end
    assert.is_true(spreads[8] < spreads[3] and spreads[3] < spreads[1])
  end)

  it("warns of guides that are nowhere near the scalp", function()
    local far = tousle.hair { { { 0, 5, 0 }, { 0, 6, 0 } } }:grow { on = sheet, count = 3 }
    assert.matches(
      "check the units",
      support.warnings(function()
        far:evaluate()
      end)
    )
  end)

  it("reproduces a linear attribute with natural weights", function()
    local x = field.plane { normal = { 1, 0, 0 } }
    local guides = sheet
      :guides({ count = 300, density = 0.05 + x:above(0.05) })
      :paint { attribute = "across", value = x }
    local hair, checked =
      guides:grow { count = 400, points = 2, weights = "natural", split = false }, 0
    for i = 1, 400 do
      local strand = hair:strand(i)
      if support.distance(strand.points[1], { 0.05, 0, -0.05 }) < 0.025 then
        assert.near(strand.points[1][1], strand.attributes.across, 1e-6)
        checked = checked + 1
      end
    end
    assert(checked > 50)
  end)

  it("moves only the hair that is tied to a guide when that guide moves", function()
    local guides = sheet:guides { count = 100, points = 6 }
    local moved = guides:edit { { id = guides:strand(1).id, offset = { 0.005, 0, 0 } } }
    local before = guides:grow { count = 3000, points = 6 }
    local report = before:diff(moved:grow { count = 3000, points = 6 }, { tolerance = 0 })
    assert(#report.changed > 30 and #report.changed < 250)
    for _, change in ipairs(report.changed) do
      local root = before:select({ ids = change.id }):strand(1).points[1]
      assert(support.distance(root, guides:strand(1).points[1]) < 0.025)
    end
  end)

  it("never blends or clumps across two rows of guides that are combed apart", function()
    local strands = {}
    for row = 1, 20 do
      local side = row % 2 * 2 - 1
      strands[row] = support.curve(12, function(t)
        return { 0.05 + side * (0.003 + 0.2 * t), 0.03 * math.sqrt(t), -0.005 * (row - row % 2) }
      end)
    end
    local strip = support.plane(0.1):scalp {
      mask = field
        .plane({ normal = { 1, 0, 0 } })
        :ramp { { 0.04, 0 }, { 0.0401, 1 }, { 0.06, 1 }, { 0.0601, 0 } },
    }
    local hair =
      tousle.hair(strands):grow({ on = strip, count = 600 }):clump { size = 0.004, amount = 0.5 }
    assert(hair:stats().length.min > 0.95 * support.length(strands[1]))
    assert(hair:push_out({}):stats().bounds.min[2] > -1e-6)
  end)

  it("keeps hair and clumps to their side of a parting, and to their regions", function()
    local dome = support.sphere(0.1, 32, true):scalp {}
    local hair = dome
      :guides({ count = 300 })
      :comb({ parting = "left" })
      :drape({})
      :grow({ count = 4000 })
      :clump { size = 0.02 }
    assert.equal(0, tousle.expect(hair, { crossing = 0 }).crossing)

    local left = field.plane({ normal = { 1, 0, 0 } }):above(0)
    local guides = support
      .sphere(0.1, 32, true)
      :scalp({ regions = 1 + left })
      :guides { count = 60, length = 0.05 + 0.01 * left }
    hair = guides
      :paint({ attribute = "side", value = left })
      :grow({ count = 500, points = 4 })
      :clump { size = 0.03 }
    local sides = {}
    for i = 1, 500 do
      local strand = hair:strand(i)
      assert.equal(strand.points[1][1] > 0 and 1 or 0, strand.attributes.side)
      sides[strand.attributes.clump] = sides[strand.attributes.clump] or strand.attributes.side
      assert.equal(sides[strand.attributes.clump], strand.attributes.side)
    end
  end)

  it("takes grown hair as guides", function()
    local hair =
      sheet:guides({ count = 5, length = 0.07 }):grow({ count = 50 }):grow { count = 500 }
    assert.near(0.07, hair:stats().length.mean, 1e-5)
  end)
end)
