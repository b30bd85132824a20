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
      assert.same({ reversed = {}, repeated = { 2 }, removed = { 1, 3 } }, mended:report())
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
