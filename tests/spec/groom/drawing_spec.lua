-- Lines drawn on a scalp, and the brushes for dense hair.

local support = require "support"
local tousle = require "tousle"
local vector = require "tousle.vector"

local field = tousle.field

describe("a scalp that is drawn on", function()
  local scalp = tousle.mannequin():scalp { hairline = "round" }
  local head = scalp:landmarks()
  local cx, cy, cz = head.center[1], head.center[2], head.center[3]

  -- From the forehead to the crown, at an X that depends on how far back it is.
  local function over_top(x_at)
    local path = {}
    for degrees = 25, 130, 15 do
      local z, y = 0.1 * math.cos(math.rad(degrees)), 0.095 * math.sin(math.rad(degrees))
      path[#path + 1] = { cx + x_at(z), cy + y, cz + z }
    end
    return path
  end

  local function each(hair, visit)
    local count = 0
    for index = 1, hair:count() do
      local strand = hair:strand(index)
      local root = strand.points[1]
      local at = { x = root[1] - cx, y = root[2] - cy, z = root[3] - cz }
      count = count + (visit(at, strand) and 1 or 0)
    end
    return count
  end

  local function slant(z)
    return -0.01 - 0.3 * z
  end

  for _, name in ipairs { "box_braids", "pigtails" } do
    it("keeps each region of the style " .. name .. " to one side of a section", function()
      local path = over_top(function()
        return 0.031
      end)
      local drawn = scalp:draw { { tool = "section", path = path } }
      local line, left, right = drawn:drawn("section"):strand(1).points, {}, {}
      local beside = each(tousle.styles[name](drawn, { count = 10 }).guides, function(at, strand)
        local root, nearest = strand.points[1], line[1]
        for _, point in ipairs(line) do
          nearest = support.distance(point, root) < support.distance(nearest, root) and point
            or nearest
        end
        local aside = root[1] - nearest[1]
        if at.y < 0.06 or at.z < -0.03 or math.abs(aside) < 0.002 then return false end
        local side = aside > 0 and left or right
        side[strand.attributes.region] = true
        return true
      end)
      assert.is_true(beside > 50)
      for region in pairs(left) do
        assert.is_nil(right[region])
      end
    end)
  end

  it("has its lines carried to a larger head by transfer", function()
    local file = support.folder() .. "/head.obj"
    tousle.mannequin():save(file)
    local patch = { cx + 0.02, cy + 0.01, cz + 0.1 } -- on the forehead
    local drawn = scalp:draw {
      { path = over_top(slant) },
      { tool = "add", path = { patch }, radius = 0.015 },
      { tool = "hairline", path = { { around = -50, up = 15 }, { around = -10, up = 15 } } },
    }
    local guides = drawn:guides { count = 400 }
    local moved = guides:transfer(tousle.mesh(file, { unit = 1.25 }))
    local there = moved._node.scalp.value
    for _, tool in ipairs { "parting", "hairline" } do
      for index, point in ipairs(drawn:drawn(tool):strand(1).points) do
        local now = there:drawn(tool):strand(1).points[index]
        support.assert_close(vector.scale(point, 1.25), now, 0.002)
      end
    end
    assert.near(1.25 ^ 2, there:stats().area / drawn:stats().area, 0.02)
  end)

  for _, name in ipairs { "bob", "long", "pixie", "ponytail", "quiff", "afro" } do
    it("parts the style " .. name .. " along a slanting line, drawn either way", function()
      local path = over_top(slant)
      for index = 1, name == "long" and 4 or 0 do
        path[index], path[9 - index] = path[9 - index], path[index]
      end
      local groom = tousle.styles[name](scalp:draw { { path = path } }, { count = 10 })
      local wrong = 0
      local beside = each(groom.guides, function(at, strand)
        local aside = at.x - slant(at.z)
        if at.y < 0.06 or at.z < -0.03 or math.abs(aside) < 0.008 or math.abs(aside) > 0.02 then
          return false
        end
        local step = vector.sub(strand.points[2], strand.points[1])
        local out = vector.unit { at.x, at.y, at.z }
        local lean = step[1] - out[1] * vector.dot(step, out)
        wrong = wrong + (lean * aside > 0 and 0 or 1)
        return true
      end)
      assert.is_true(beside > 15)
      assert.is_true(wrong <= beside / 20, ("%d of %d"):format(wrong, beside))
    end)
  end

  it("never blends or clumps hair across a parting or a section", function()
    local ring = {}
    for around = 0, 360, 30 do
      ring[#ring + 1] = { around = around, up = 20 }
    end
    local drawn = scalp:draw { { path = over_top(slant) }, { tool = "section", path = ring } }
    local hair =
      drawn:guides({ count = 300, points = 4 }):comb({}):grow { count = 1500, points = 4 }
    local sides = {}
    local clear = each(hair:clump { size = 0.04 }, function(at, strand)
      local up = math.deg(math.asin(at.y / math.sqrt(at.x ^ 2 + at.y ^ 2 + at.z ^ 2)))
      local aside = at.x - slant(at.z)
      if math.abs(up - 20) < 3 or math.abs(aside) < 0.008 or at.z < -0.04 then return false end
      local side = tostring(up > 20) .. tostring(aside > 0)
      for _, key in ipairs { "guide " .. strand.attributes.guide, strand.attributes.clump } do
        sides[key] = sides[key] or side
        assert.equal(sides[key], side)
      end
      return true
    end)
    assert.is_true(clear > 400)
  end)

  it("moves its hairline to a line, on both sides, and nowhere else", function()
    local line = { { up = 60 }, { around = 20, up = 60 }, { around = 40, up = 58 } }
    local drawn = scalp:draw { { tool = "hairline", path = line, mirror = true } }
    local function count(on, test)
      return each(on:guides { per_cm2 = 4, points = 2 }, test)
    end
    local function on_forehead(at)
      return at.z > 0 and math.abs(at.x) < 0.02 and at.y / at.z < math.tan(math.rad(56))
    end
    local function behind(at)
      return at.z < 0
    end
    assert.is_true(count(scalp, on_forehead) > 30)
    assert.equal(0, count(drawn, on_forehead))
    assert.equal(count(scalp, behind), count(drawn, behind))
    local low = scalp:draw {
      { tool = "hairline", path = { { around = -20, up = 12 }, { around = 20, up = 12 } } },
    }
    assert.is_true(count(low, on_forehead) > count(scalp, on_forehead) + 20)
  end)

  it("gains and loses the area that add and shave sweep", function()
    local function area(tool, place)
      local path = scalp:curves({ { place } }):strand(1).points
      return scalp:draw({ { tool = tool, path = { path[1] }, radius = 0.012 } }):stats().area
    end
    local swept = math.pi * 0.012 ^ 2 * 0.575 -- the mean of the brush's profile over its disc
    assert.near(swept, area("add", "cheek") - scalp:stats().area, 0.15 * swept)
    assert.near(swept, scalp:stats().area - area("shave", "top"), 0.15 * swept)
  end)

  it("combs hair along a flow line, within its reach, unless the comb has a mask", function()
    local path = { { cx - 0.04, cy + 0.088, cz }, { cx + 0.04, cy + 0.088, cz } }
    local function combed(on, mask)
      return on:guides({ count = 400, points = 3, length = 0.02 }):comb { mask = mask }
    end
    local drawn = scalp:draw { { tool = "flow", path = path, radius = 0.03 } }
    local within = each(combed(drawn), function(at, strand)
      local step = { strand.points[2][1] - at.x - cx, strand.points[2][3] - at.z - cz }
      local near = at.y > 0.06 and math.abs(at.x) < 0.03 and math.abs(at.z) < 0.008
      assert.is_true(not near or step[1] > 5 * math.abs(step[2]))
      return near
    end)
    assert.is_true(within > 3)
    assert.is_true(#combed(scalp):diff(combed(drawn), { tolerance = 1e-5 }).changed < 80)
    assert.equal(0, combed(scalp, 0.9):diff(combed(drawn, 0.9)).max)
  end)

  it("keeps its hairline and parting in a .tousle file", function()
    local line = { { around = -30, up = 60 }, { around = 30, up = 60 } }
    local drawn = scalp:draw { { path = over_top(slant) }, { tool = "hairline", path = line } }
    local guides, path = drawn:guides({ count = 100, points = 4 }):comb {}, support.folder()
    guides:save(path .. "/a.tousle")
    local again = tousle.hair(path .. "/a.tousle"):grow { count = 500 }
    assert.equal(guides:grow({ count = 500 }):hash(), again:hash())
  end)

  it("refuses a line of one point", function()
    support.assert_fails(function()
      scalp:draw { { path = { "top" } } }
    end, "stroke 1 has too few points")
  end)
end)

describe("the brushes for dense hair", function()
  local hair = support.plane(0.2):scalp({}):guides { count = 1500, points = 16, length = 0.1 }
  local middle = hair:strand(1).points
  local function stroke(tool)
    return { tool = tool, path = { middle[10] }, radius = 0.05 }
  end
  local function within(of, radius)
    local near = field.ball { center = middle[1], radius = radius, per = "strand" }
    return of:select { mask = near:above(0) }
  end
  -- The mean length from root to tip, which is 0.1 for straight hair.
  local function chord(of)
    local sum = 0
    for index = 1, of:count() do
      local points = of:strand(index).points
      sum = sum + support.distance(points[1], points[16]) / of:count()
    end
    return sum
  end

  it("frizz it and smooth it again, only under the brush, and keep its length", function()
    local frizzed = hair:brush { stroke "frizz" }
    assert.is_true(#hair:diff(frizzed).changed <= within(hair, 0.05):count())
    assert.near(0.1, frizzed:stats().length.max, 1e-5)
    local lost = 0.1 - chord(within(frizzed, 0.015))
    assert.is_true(lost > 5e-4)
    local smoothed = hair:brush { stroke "frizz", stroke "smooth", stroke "smooth" }
    assert.is_true(0.1 - chord(within(smoothed, 0.015)) < lost / 2)
  end)

  it("draw tips together", function()
    local function nearest_tips(of)
      local sum, tips = 0, {}
      for index = 1, of:count() do
        tips[index] = of:strand(index).points[16]
      end
      for a, tip in ipairs(tips) do
        local least = math.huge
        for b, other in ipairs(tips) do
          least = a ~= b and math.min(least, support.distance(tip, other)) or least
        end
        sum = sum + least
      end
      return sum
    end
    local clumped = hair:brush { stroke "clump", stroke "clump" }
    assert.is_true(nearest_tips(within(clumped, 0.02)) < 0.6 * nearest_tips(within(hair, 0.02)))
  end)

  it("give the same hair for strokes made one by one as for all at once", function()
    local strokes, one_by_one = {}, nil
    for index, tool in ipairs { "clump", "clump", "push", "frizz", "frizz", "smooth" } do
      strokes[index] = stroke(tool)
      one_by_one = hair:brush({ strokes = strokes }):hash()
    end
    require("tousle.graph.cache").clear()
    assert.equal(one_by_one, hair:brush({ strokes = strokes }):hash())
  end)
end)
