-- What a delivery means to the program that receives it. tests/hosts/alembic.sh checks the same
-- files through the Alembic library.

local files = require "support.files"
local support = require "support"
local tousle = require "tousle"

local field = tousle.field

local ball = support.sphere(0.1, 16)
local guides = ball:scalp({}):guides { count = 20, points = 6, length = 0.2 }
local hair = guides:grow { count = 200, points = 16 }

local function labelled(value, name, label)
  return value:paint { attribute = name, value = label, meaning = "index" }
end

local function has(path, name)
  return support.read(path):find(name, 1, true) ~= nil
end

-- For each group, its numbers of hairs and of guides.
local function census(path)
  local groom, groups = tousle.hair(path), {}
  for index = 1, groom:count() do
    local attributes = groom:strand(index).attributes
    local group = groups[attributes.group or 0] or { 0, 0 }
    groups[attributes.group or 0] = group
    group[attributes.guide + 1] = group[attributes.guide + 1] + 1
  end
  return groups
end

describe("a delivery", function()
  local folder, path
  before_each(function()
    folder = support.folder()
    path = folder .. "/hair.abc"
  end)

  it("flags no grown hair as a guide, and keeps each one's nearest guide", function()
    hair:save(path)
    assert.is_false(has(path, "groom_guide"))
    assert.equal(hair:strand(9).attributes.guide, tousle.hair(path):strand(9).attributes.guide)
    ball:scalp({}):guides({ count = 1 }):grow({ count = 9 }):save(folder .. "/one.tousle")
    tousle.hair(folder .. "/one.tousle"):save(path)
    assert.is_false(has(path, "groom_guide"))
  end)

  it("flags the strands that a script marks, through a conversion too", function()
    for _, name in ipairs { "is_guide", "guide" } do
      labelled(hair, name, 1):save(path)
      tousle.hair(path):save(folder .. "/again.abc")
      assert.is_true(has(folder .. "/again.abc", "groom_guide"))
      assert.same({ [0] = { 0, 200 } }, census(folder .. "/again.abc"))
    end
  end)

  it("gives each of Unreal's groups its own guides", function()
    local side = 1 + field.plane({ normal = { 1, 0, 0 } }):above(0)
    local brows = tousle.hair(files.wandering(1, 30)):move { translate = { 0, 1, 0 } }
    local scene = { guides = guides }
    scene.hair =
      labelled(hair, "group", 0):paint { attribute = "group", value = side, meaning = "index" }
    scene.hair = scene.hair:merge { labelled(brows, "group", 7) }
    tousle.export(scene, { recipe = "unreal", out = folder })
    local groups, left = census(path), 0
    for index = 1, 20 do
      left = left + (guides:strand(index).points[1][1] > 0 and 1 or 0)
    end
    assert.same({ 200, 20, 30, 3 }, {
      groups[1][1] + groups[2][1],
      groups[1][2] + groups[2][2],
      groups[7][1],
      groups[7][2],
    })
    assert.near(left, groups[2][2], 2)
    tousle.export(
      { hair = hair, guides = labelled(guides, "group", 4) },
      { recipe = "unreal", out = folder }
    )
    assert.same({ [0] = { 200, 20 } }, census(path))
  end)

  it("offers Unreal only a few groups, and keeps more under another name", function()
    local many = labelled(hair, "group", field.random(0, 1000))
    many:save(path)
    assert.is_false(has(path, "groom_group_id"))
    assert.equal(many:strand(5).attributes.group, tousle.hair(path):strand(5).attributes.group)
  end)

  it("keeps travel out of the transform, and warns when that rounds the points", function()
    local function travelling(metres)
      return guides:attach(
        ball:move { translate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { metres, 0, 0 } } }
      )
    end
    travelling(100):save(path, { frames = { 0, 2 }, fps = 2 })
    assert.is_false(has(path, "isNotConstantIdentity"))
    local warnings = support.warnings(function()
      tousle.export(
        travelling(500),
        { recipe = "unreal", out = folder, frames = { 0, 2 }, fps = 2 }
      )
    end)
    assert.is_false(has(path, "isNotConstantIdentity"))
    assert.matches("travels over 128 m", warnings)
  end)

  it("warns of the times that Unreal does not read", function()
    local function warned(timing)
      timing.recipe, timing.out = "unreal", folder
      return (
        support.warnings(function()
          tousle.export(
            guides:attach(
              ball:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 0, 90, 0 } } }
            ),
            timing
          )
        end)
      )
    end
    assert.matches("frame 0", warned { frames = { -2, 1 } })
    assert.matches("whole frames", warned { frames = { 1, 2 }, shutter = { 0, 0.5 } })
    assert.equal("", warned { frames = { 0, 2 } })
  end)

  it("gives Blender a file for the add-on, and one for its own importers", function()
    local moving = hair:follow(
      guides:attach(ball:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 0, 90, 0 } } })
    )
    tousle.export(
      { hair = moving, body = ball },
      { recipe = "blender", out = folder, frames = { 1, 3 } }
    )
    assert.equal("body.abc hair.abc hair.tousle", files.list(folder))
    assert.equal(moving:at(2 / 24):hash(), tousle.hair(folder .. "/hair.tousle"):at(2 / 24):hash())
  end)

  it("writes levels of detail, each with the guides", function()
    local scene = { hair = hair, guides = guides }
    tousle.export(scene, { recipe = "unreal", out = folder, shares = { 0.5, 0.1 } })
    assert.equal("hair.abc hair_lod1.abc hair_lod2.abc", files.list(folder))
    assert.same({ [0] = { 20, 20 } }, census(folder .. "/hair_lod2.abc"))
    scene.hair_lod1 = hair
    support.assert_fails(function()
      tousle.export(scene, { recipe = "usd", out = folder, shares = { 0.5 } })
    end, "'hair_lod1' has the name of a level")
  end)
end)

describe("lod", function()
  local function cover(value)
    local area, ids = 0, {}
    for index = 1, value:count() do
      local strand = value:strand(index)
      area, ids[strand.id] = area + support.length(strand.points) * strand.widths[1], true
    end
    return area, ids
  end

  for name, whole in pairs {
    grown = guides:grow { count = 2000, points = 4 },
    imported = files.tapered(tousle.hair(files.wandering(2, 400, 8))),
  } do
    it(
      "covers as much with a share of " .. name .. " hair, which larger shares hold too",
      function()
        local few, more = whole:lod { share = 0.1 }, whole:lod { share = 0.3 }
        assert.near(0.1 * whole:count(), few:count(), 1)
        local area, ids = cover(few)
        assert.near(1, area / cover(whole), 0.02)
        local _, larger = cover(more)
        for id in pairs(ids) do
          assert.is_true(larger[id])
        end
        assert.equal(1, whole:lod({ share = 1e-6 }):count())
      end
    )
  end
end)

describe("cubic curves", function()
  local function numbers(text)
    local list = {}
    for word in text:gmatch("[-%d.e]+") do
      list[#list + 1] = tonumber(word)
    end
    return list
  end

  -- The worst distance from a point of the hair to the B-spline in a USD file, by de Boor's rule.
  local function worst_miss(still, counts, controls)
    local worst, first = 0, 0
    for index, count in ipairs(counts) do
      local points = still:strand(index).points
      for k, point in ipairs(points) do
        local along, on = (k - 1) / (#points - 1) * (count - 3), {}
        local span = math.min(math.floor(along), count - 4)
        for axis = 1, 3 do
          local d = {}
          for j = 0, 3 do
            d[j] = controls[3 * (first + span + j) + axis]
          end
          for round = 1, 3 do
            for j = 3, round, -1 do
              d[j] = d[j - 1] + (d[j] - d[j - 1]) * (along - span - j + 3) / (4 - round)
            end
          end
          on[axis] = d[3]
        end
        local is_end = k == 1 or k == #points
        assert.is_true(not is_end or support.distance(point, on) < 1e-6)
        worst = math.max(worst, support.distance(point, on))
      end
      first = first + count
    end
    return worst
  end

  local function saved(value, options)
    local path = support.folder() .. "/curves.usda"
    value:save(path, options)
    local text = support.read(path)
    return numbers(text:match("curveVertexCounts = (%b[])")), text
  end

  it("hold to the tolerance on strands of any length, smooth or rough", function()
    for seed, tolerance in ipairs { 1e-6, 1e-5, 1e-4, 1e-3 } do
      local rough = tousle
        .hair(files.wandering(seed, 40))
        :merge { hair:lod({ share = 0.1 }):curl { radius = 0.01, pitch = 0.1 } }
      local counts, text = saved(rough, { cubic = tolerance })
      assert.is_true(worst_miss(rough, counts, numbers(text:match("points = (%b[])"))) <= tolerance)
    end
  end)

  it("need a quarter of the points of a helix, and four for a line", function()
    local helix, line = {}, {}
    for k = 0, 199 do
      helix[k + 1] = { 0.01 * math.cos(k / 8), k / 1000, 0.01 * math.sin(k / 8) }
      line[k + 1] = { k / 1000, 0, 0 }
    end
    local counts = saved(tousle.hair { helix, line }, { cubic = 1e-4 })
    assert.is_true(counts[1] <= 50)
    assert.equal(4, counts[2])
  end)

  it("do not swing out beside a segment that is much longer than the rest", function()
    local stairs, path = {}, support.folder() .. "/a.abc"
    for k = 1, 30 do
      stairs[k] = { k > 15 and 0.02 or 0, k / 1000, 0 }
    end
    tousle.hair({ stairs }):save(path, { cubic = 1e-5 })
    local bounds = tousle.hair(path):stats().bounds
    assert.is_true(bounds.min[1] > -3e-4 and bounds.max[1] < 0.0203)
  end)

  it("keep a taper on straight hair", function()
    local path = support.folder() .. "/a.abc"
    local tapered = guides:resample({ points = 41 }):width { root = 1e-4, tip = 0, taper = 0.2 }
    tapered:save(path, { cubic = 1e-3 })
    local widths = tousle.hair(path):strand(1).widths
    assert.near(1e-4, widths[math.floor(0.7 * #widths)], 1e-5)
    assert.near(0, widths[#widths], 1e-5)
  end)

  it("have enough points for the frame that bends the hair most", function()
    local bending = guides:resample({ points = 40 }):curl {
      radius = tousle.keys { [1 / 24] = 0, [2 / 24] = 0.01, [3 / 24] = 0 },
      pitch = 0.1,
    }
    local counts, text = saved(bending, { cubic = 2e-4, frames = { 1, 3 } })
    for frame = 1, 3 do
      local controls = numbers(text:match("points.timeSamples.- " .. frame .. ": (%b[])"))
      assert.is_true(worst_miss(bending:at(frame / 24), counts, controls) <= 2e-4)
    end
  end)

  it("are exported with their count, except to programs that would misread them", function()
    local folder = support.folder()
    local written = tousle.export(
      { hair = hair, body = ball },
      { recipe = "alembic", out = folder, cubic = 1e-4 }
    )
    assert.same({ "hair", 4 * 200 }, { written[2].name, written[2].points })
    support.assert_fails(function()
      tousle.export(hair, { recipe = "unreal", out = folder, cubic = 1e-4 })
    end, "leave out 'cubic'")
  end)
end)
