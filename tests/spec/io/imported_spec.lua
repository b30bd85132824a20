local files = require "support.files"
local support = require "support"
local tousle = require "tousle"

local function reversed(points)
  local turned = {}
  for k = 1, #points do
    turned[k] = points[#points + 1 - k]
  end
  return turned
end

describe("repair", function()
  local function repaired(hair, options)
    local mended = hair:repair(options or {})
    return mended, support.warnings(function()
      mended:evaluate()
    end)
  end

  it(
    "merges repeated points and removes strands of no length, keeping ids and attributes",
    function()
      local hair = files.tapered(tousle.hair {
        { { 1, 0, 0 } },
        { { 0, 0, 0 }, { 0, 0, 0 }, { 0, 0.1, 0 }, { 0, 0.1, 0 }, { 0.1, 0.1, 0 } },
        { { 2, 0, 0 }, { 2, 0, 0 } },
      })
      local mended, heard = repaired(hair)
      assert.same(
        { reversed = {}, repeated = { 2 }, trimmed = {}, removed = { 1, 3 } },
        mended:report()
      )
      assert.truthy(heard:find("removed 2 strands of no length (number 1, 3)", 1, true))
      local strand = mended:strand(1)
      assert.same({ 1, 2, 3 }, { mended:count(), strand.id, #strand.points })
      assert.near(5e-5, strand.widths[2], 1e-10)
      support.assert_close(hair:strand(2).normals[4], strand.normals[2], 1e-5)
    end
  )

  it("leaves sound hair as it is", function()
    local hair = tousle.hair(files.wandering(1, 200))
    local mended, heard = repaired(hair, { body = support.sphere(0.001, 8), reverse = false })
    assert.same({ hair:hash(), "" }, { mended:hash(), heard })
    assert.equal(hair:hash(), repaired(hair):hash())
  end)

  it("turns reversed strands round, by the head or by the roots around them", function()
    local head = support.sphere(0.1, 16, true)
    local sound = head:scalp({ mask = 1 }):guides { count = 300, points = 6, length = 0.2 }
    local strands, expected = {}, {}
    for index = 1, 300 do
      strands[index] = sound:strand(index).points
      if index % 30 == 0 then
        strands[index], expected[#expected + 1] = reversed(strands[index]), index
      end
    end
    for _, options in ipairs { { body = head }, {} } do
      local mended = repaired(tousle.hair(strands), options)
      assert.same(expected, mended:report().reversed)
      assert.equal(0, files.gap(sound, mended))
    end
  end)

  it("turns only reversed strands, even where the hair does not sit on the head", function()
    local head = tousle.mannequin()
    for _, style in ipairs { "bob", "bun", "long" } do
      local hair = tousle.styles[style](head, { count = 500 }).hair:resample { points = 8 }
      local strands = {}
      for index = 1, 500 do
        local points = hair:strand(index).points
        strands[index] = index % 10 == 0 and reversed(points) or points
      end
      for _, lift in ipairs { 0, 0.02, 0.1 } do
        local lifted = tousle.hair(strands):move { translate = { 0, lift, 0 } }
        local turned = repaired(lifted, { body = head }):report().reversed
        assert(#turned >= 45)
        for _, index in ipairs(turned) do
          assert.equal(0, index % 10)
        end
      end
    end
  end)

  it("takes out points at the origin and spikes, and no uneven steps", function()
    local strands = {}
    for index = 1, 20 do
      strands[index] = support.curve(11, function(t)
        return { 0.001 * index, 0.3 + 0.1 * t, 0 }
      end)
    end
    local zero = { 0, 0, 0 }
    strands[1][1], strands[2][6], strands[3][10], strands[3][11] = zero, zero, zero, zero
    strands[4][5], strands[5][11], strands[6][1] = { 3, 1, 0 }, { 0, 90, 0 }, { -2, 0, 0 }
    strands[7] = { { 0.007, 0.3, 0 }, { 0.007, 0.301, 0 }, { 0.007, 0.45, 0 } }
    local mended = repaired(tousle.hair(strands))
    assert.same({ 1, 2, 3, 4, 5, 6 }, mended:report().trimmed)
    assert.same({}, mended:report().repeated)
    for index, length in ipairs { 0.09, 0.1, 0.08, 0.1, 0.09, 0.09, 0.15, 0.1 } do
      assert.near(length, support.length(mended:strand(index).points), 1e-5)
    end
    local tuft = tousle.hair { { zero, { 0, 0.1, 0 }, { 0, 0.11, 0 } }, { zero, { 0.1, 0, 0 } } }
    assert.equal(tuft:hash(), repaired(tuft):hash())
  end)

  it("finds 97% of the reversed strands in a real groom, and turns no others", function()
    local hair = tousle.hair(support.data("hair/sintel_16points.tfx"))
    local head, strands = tousle.mesh(support.data("heads/sintel.obj")), {}
    for index = 1, 3000 do
      local points = hair:strand(3 * index).points
      strands[index] = index % 4 == 0 and reversed(points) or points
    end
    local turned = repaired(tousle.hair(strands), { body = head }):report().reversed
    for _, index in ipairs(turned) do
      assert.equal(0, index % 4)
    end
    assert.is_true(#turned >= 0.97 * 750)
  end)

  it("mends every frame of a motion alike", function()
    local hair = tousle.hair { { { 0.1, 0, -0.1 }, { 0.1, 0, -0.1 }, { 0.1, 0.1, -0.1 } } }
    local points = repaired(hair:attach(files.slider()):at(1)):strand(1).points
    assert.equal(2, #points)
    support.assert_close({ 2.1, 0.1, -0.1 }, points[2], 1e-6)
  end)
end)

describe("move", function()
  local hair = tousle.hair { { { 1, 0, 0 }, { 1, 1, 0 } } }

  it("places the groom itself, so that it can be bound where it now is", function()
    local moved = hair:move {
      rotate = { 0, 90, 0 },
      scale = 2,
      pivot = { 0.5, 0, 0 },
      translate = { 0, 0, 0.5 },
    }
    local strand = moved:bind(support.plane(1):scalp {}):rest():strand(1)
    support.assert_close({ 0.5, 2, -0.5 }, strand.points[2], 1e-6)
    support.assert_close(
      { 0.5, 0.5, 0 },
      { strand.attributes.root_uv[1], strand.attributes.root_uv[2], 0 },
      1e-6
    )
    assert.near(2 * hair:strand(1).widths[1], strand.widths[1], 1e-9)
  end)

  it("poses hair if it varies in time, so that other hair can follow", function()
    local moving = hair:move { translate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 0, 0, 3 } } }
    assert.equal(hair:hash(), moving:rest():hash())
    local other = tousle.hair { { { 1.01, 0, 0 }, { 1.01, 1, 0 } } }
    support.assert_close({ 1.01, 1, 3 }, other:follow(moving):at(1):strand(1).points[2], 1e-5)
  end)
end)

describe("guides picked from dense hair", function()
  it("are exactly as many as asked, distinct, and strands of that hair", function()
    for seed, count in ipairs { 1, 7, 60, 199, 200, 500 } do
      local hair = tousle.hair(files.wandering(seed, 200))
      local guides, before = hair:guides { count = count }, 0
      assert.equal(math.min(count, 200), guides:count())
      for index = 1, guides:count() do
        local guide = guides:strand(index)
        assert.is_true(guide.id > before)
        assert.same(hair:strand(guide.id).points, guide.points)
        before = guide.id
      end
    end
  end)

  it("include a small lock that goes its own way", function()
    local strands = files.wandering(1, 1000, 4)
    for index = 1, 1000, 100 do
      strands[index][4] = { 0.5, 0, 0 }
    end
    local reach = tousle.hair(strands):guides({ count = 20 }):stats().bounds.max[1]
    assert.equal(0.5, reach)
  end)

  it("stand for a real groom better than every nth strand does", function()
    local hair = tousle.hair(support.data("hair/sintel_16points.tfx"))
    local function misfit(guides, stride)
      local chosen, total = {}, 0
      for index = 1, 300 do
        chosen[index] = guides:strand(index * stride).points
      end
      for index = 5, hair:count(), 23 do
        local points, least = hair:strand(index).points, math.huge
        for _, guide in ipairs(chosen) do
          least = math.min(
            least,
            support.distance(points[1], guide[1]) + support.distance(points[16], guide[16])
          )
        end
        total = total + least ^ 2
      end
      return math.sqrt(total)
    end
    assert.is_true(misfit(hair:guides { count = 300 }, 1) < 0.8 * misfit(hair, 38))
  end)
end)
