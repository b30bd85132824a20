-- Guides are chosen along the skin, by `grow` and by `follow`.

local support = require "support"
local tousle = require "tousle"

local field = tousle.field

-- A sheet 10 cm long in Z, whose section is a line of { x, y }, each piece cut into `cuts`.
local function swept(section, cuts)
  local line, points, faces = { section[1] }, {}, {}
  for i = 2, #section do
    local a, b = section[i - 1], section[i]
    for k = 1, cuts do
      line[#line + 1] = { a[1] + (b[1] - a[1]) * k / cuts, a[2] + (b[2] - a[2]) * k / cuts }
    end
  end
  for row = 0, cuts do
    for i, at in ipairs(line) do
      points[#points + 1] = { at[1], at[2], -0.1 * row / cuts }
      local last = #points
      if row > 0 and i > 1 then
        faces[#faces + 1] = { last - #line - 1, last - #line, last, last - 1 }
      end
    end
  end
  return tousle.mesh { points = points, faces = faces }
end

-- Each is parted by the plane x = 0 down to y = 0, or from it.
local SHAPES = {
  ear = { { -0.001, 0 }, { -0.001, 0.1 }, { 0.001, 0.1 }, { 0.001, 0 } },
  ["pair of limbs"] = {
    { -0.05, 0 },
    { -0.001, 0 },
    { -0.001, -0.1 },
    { 0.001, -0.1 },
    { 0.001, 0 },
    { 0.05, 0 },
  },
}

local RIGHT = field.plane({ normal = { 1, 0, 0 } }):above(0)

local function each_hair_far_from_the_fold(hair, visit)
  local seen = 0
  for i = 1, hair:count() do
    local strand = hair:strand(i)
    if math.abs(strand.points[1][2]) < 0.06 then
      seen = seen + 1
      visit(strand, i)
    end
  end
  assert(seen > hair:count() / 3)
end

describe("hair stays with its own skin", function()
  for name, section in pairs(SHAPES) do
    for _, cuts in ipairs { 1, 12 } do
      local scalp = swept(section, cuts):scalp {}
      local guides = scalp
        :guides({ count = 150, length = 0.01, points = 3 })
        :paint { attribute = "right", value = RIGHT }

      for _, weights in ipairs { "nearest", "natural" } do
        it(("on a %s of %d cuts, with %s weights"):format(name, cuts, weights), function()
          local hair = guides:grow { count = 600, points = 3, weights = weights, split = false }
          each_hair_far_from_the_fold(hair, function(strand)
            assert.equal(strand.points[1][1] > 0 and 1 or 0, strand.attributes.right)
          end)
        end)
      end

      it(("when following on a %s of %d cuts"):format(name, cuts), function()
        local hair = guides:grow { count = 600, points = 3 }
        local bent = guides:displace {
          direction = { 0, 0, 1 },
          amount = field.along() * RIGHT * tousle.keys { [0] = 0, [1] = 0.01 },
        }
        local moved = hair:follow(bent, { split = false }):at(1)
        local travel = 0
        each_hair_far_from_the_fold(hair, function(strand, i)
          local gap = support.distance(strand.points[3], moved:strand(i).points[3])
          assert(strand.points[1][1] > 0 or gap < 1e-6)
          travel = travel + gap
        end)
        assert(travel > 100 * 0.005)
      end)
    end
  end

  it("borrows guides for a piece of skin that has none", function()
    local points, faces = {}, { { 1, 2, 3, 4 }, { 5, 6, 7, 8 } }
    for _, x in ipairs { 0, 0.11 } do
      for _, corner in ipairs { { 0, 0 }, { 0.1, 0 }, { 0.1, -0.1 }, { 0, -0.1 } } do
        points[#points + 1] = { x + corner[1], 0, corner[2] }
      end
    end
    local scalp = tousle.mesh({ points = points, faces = faces }):scalp {}
    local left = field.plane({ normal = { 1, 0, 0 } }):below(0.1)
    local hair = scalp:guides({ count = 20, length = 0.03, density = left }):grow { count = 200 }
    assert.near(0.03, hair:stats().length.min, 1e-6)
    assert(hair:stats().bounds.max[1] > 0.2)
  end)

  it("is at most a quarter longer than its guides, however few they are", function()
    local scalp = support.sphere(0.1, 32, true):scalp {}
    for _, count in ipairs { 1, 5, 40 } do
      local guides =
        scalp:guides({ count = count, length = 0.1 }):roll { angle = 270, length = 0.1 }
      assert(guides:grow({ count = 300 }):stats().length.max < 0.1251)
    end
  end)

  it("is not stretched in silence", function()
    local short = support.plane(0.1):scalp({}):guides { count = 50, length = 0.01 }
    for _, stretched in ipairs {
      short:scraggle { amount = 0.02, size = 0.002 },
      short:clump { size = 0.1, amount = 1 },
    } do
      local said = support.warnings(function()
        stretched:evaluate()
      end)
      assert.matches("far past its length", said)
    end
  end)

  it("warns when told to follow the guides of another character", function()
    local own = support.sphere(0.1, 16)
    local other = own:move { translate = { 5, 0, 0 } }
    local hair = own:scalp({}):guides { count = 20, length = 0.1 }
    local followed = hair:follow(other:scalp({}):guides({ count = 10 }):attach(other))
    local said = support.warnings(function()
      followed:at(0):evaluate()
    end)
    assert.matches("m away from the hair", said)
  end)
end)
