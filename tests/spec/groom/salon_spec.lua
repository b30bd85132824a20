-- Curves on the skin, the fields that read them, and a hairdresser's verbs. Most work on a ball of
-- radius 0.1 at the origin, where the right answers follow from its geometry.

local support = require "support"
local tousle = require "tousle"

local field, distance, dot = tousle.field, support.distance, support.dot
local R = 0.1
local ball = support.sphere(R, 48)
local skin = ball:scalp {}

local function each(hair, check)
  assert(hair:count() > 0)
  for index = 1, hair:count() do
    local strand = hair:strand(index)
    check(strand, strand.points[1], strand.points[#strand.points], index)
  end
end

local function minus(a, b)
  return { a[1] - b[1], a[2] - b[2], a[3] - b[3] }
end

local function unit(a)
  local size = math.sqrt(dot(a, a))
  return { a[1] / size, a[2] / size, a[3] / size }
end

local function painted(hair, value)
  return hair:paint { attribute = "v", value = value }
end

local function ring(up)
  local places = {}
  for around = -180, 180, 15 do
    places[#places + 1] = { around = around, up = up }
  end
  return places
end

local function arch(side)
  local places = {}
  for up = -20, 200, 20 do
    places[#places + 1] = { up = up, side = side }
  end
  return places
end

local roots = skin:guides { count = 300, points = 4, length = 0.02 }
local upper = ball:scalp { mask = field.plane():above(0.02) }

describe("curves on the skin", function()
  it("pass through their places, and lie on the mesh", function()
    local curves =
      skin:curves { { { around = 90 }, { around = 90, up = 45 }, "top" }, mirror = true }
    support.assert_close({ R, 0, 0 }, curves:strand(1).points[1], 1e-3)
    support.assert_close({ -R, 0, 0 }, curves:strand(2).points[1], 1e-3)
    each(curves, function(curve, _, tip)
      support.assert_close({ 0, R, 0 }, tip, 1e-3)
      for _, point in ipairs(curve.points) do
        assert.near(R, distance(point, { 0, 0, 0 }), 1e-3)
      end
    end)
  end)

  it("keep their places on a head of another size", function()
    local file = support.folder() .. "/head.obj"
    tousle.mannequin():save(file)
    local function ear(scale)
      local scalp = tousle.mesh(file, { unit = scale }):scalp { hairline = "round" }
      return scalp:curves({ { "ear", "crown" } }):strand(1).points[1]
    end
    local small = ear(1)
    support.assert_close({ 2 * small[1], 2 * small[2], 2 * small[3] }, ear(2), 4e-3)
  end)

  it("can be drawn elsewhere, and laid on the skin", function()
    local laid = skin:curves { from = tousle.hair { { { 0.12, 0, 0 }, { 0, 0.12, 0 } } } }
    support.assert_close({ R, 0, 0 }, laid:strand(1).points[1], 4e-3)
  end)

  it("refuse what is no place", function()
    support.assert_fails(function()
      return skin:curves { { "crwn" } }
    end, "crown")
    support.assert_fails(function()
      return skin:curves {}
    end, "lists of places")
  end)

  it("give the distance, the nearest curve and the way along it", function()
    local rings = skin:curves { ring(0), ring(60), points = 96 }
    local read = { field.distance(rings), field.nearest(rings), field.along_curve(rings) }
    each(painted(roots, read), function(strand, root)
      local up, v = math.asin(unit(root)[2]), strand.attributes.v
      local gaps = { math.abs(up), math.abs(up - math.pi / 3) }
      assert.near(2 * R * math.sin(math.min(gaps[1], gaps[2]) / 2), v[1], 1.5e-3)
      if math.abs(gaps[1] - gaps[2]) > 0.05 then
        assert.equal(gaps[1] < gaps[2] and 1 or 2, v[2])
      end
      if math.abs(up) < 0.4 and root[3] > 0 then
        assert.near(0.5 + math.atan(root[1] / root[3]) / (2 * math.pi), v[3], 0.01)
      end
    end)
  end)

  it("cut the scalp into sections, in the order in which they are listed", function()
    for _, sign in ipairs { 1, -1 } do
      local rows = upper:curves { arch(-30 * sign), arch(0), arch(30 * sign) }
      each(painted(upper:guides { count = 200 }, field.section(rows)), function(strand, root)
        local x = sign * root[1] / R
        if math.abs(math.abs(x) - 0.5) < 0.03 or math.abs(x) < 0.03 then return end
        assert.equal(x < -0.5 and 1 or x < 0 and 2 or x < 0.5 and 3 or 4, strand.attributes.v)
      end)
    end
  end)

  it("keep grown hair within its section", function()
    local regions = field.section(upper:curves { arch(0) })
    local guides = upper:guides { count = 40, length = 0.05, regions = regions }
    local apart = guides:comb { flow = { 3 - 2 * regions, 0, 0 }, angle = 10 }
    each(apart:grow { count = 300, regions = regions, split = false }, function(_, root, tip)
      if math.abs(root[1]) < 0.03 then assert(root[1] * (tip[1] - root[1]) > -1e-5) end
    end)
  end)

  it("grow roots evenly along them, within a band", function()
    local quarters = { 0, 0, 0, 0 }
    local line = skin:curves { ring(0), points = 96 }
    each(line:grow_along { count = 200, width = 0.004, length = 0.01 }, function(_, root, tip)
      assert(math.abs(root[2]) < 0.0023)
      assert.near(R + 0.01, distance(tip, { 0, 0, 0 }), 1e-3)
      local quarter = (root[1] > 0 and 1 or 3) + (root[3] > 0 and 1 or 0)
      quarters[quarter] = quarters[quarter] + 1
    end)
    for _, count in ipairs(quarters) do
      assert.near(50, count, 3)
    end
  end)
end)

describe("direction and colour fields", function()
  it("comb along flow curves", function()
    local combed = roots:comb { flow = field.flow(skin:curves { ring(0) }), angle = 0 }
    each(combed, function(_, root, tip)
      if math.abs(root[2]) > 0.04 then return end
      assert(dot(unit(minus(tip, root)), unit { root[3], 0, -root[1] }) > 0.98)
    end)
  end)

  it("turn hair about a whorl by its angle", function()
    local flow = field.whorl(skin:curves { { "top" } }, { turn = 90, reach = 0.2 })
    each(roots:comb { flow = flow, angle = 0 }, function(_, root, tip)
      if root[2] < 0.08 or root[2] > 0.099 then return end
      assert(dot(unit(minus(tip, root)), unit { root[3], 0, -root[1] }) > 0.98)
    end)
  end)

  -- U runs along -Z and V along -X.
  local sheet = tousle.mesh {
    points = { { 0, 0, 0 }, { 0, 0, -0.2 }, { -0.2, 0, -0.2 }, { -0.2, 0, 0 } },
    faces = { { 1, 2, 3, 4 } },
    uvs = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } },
  }
  local blades = sheet:scalp({}):guides { count = 20, points = 3, length = 0.01 }
  local function flat(level)
    local path = ("%s/%d.png"):format(support.folder(), level)
    support.grey_png(path, { level / 255 })
    return path
  end

  it("read a flow map along the UVs", function()
    for green, x in pairs { up = -1, down = 1 } do
      local flow = field.flow_map(flat(255), { green = green })
      each(blades:comb { flow = flow, angle = 0 }, function(_, root, tip)
        support.assert_close(unit { x, 0, -1 }, unit(minus(tip, root)), 1e-3)
      end)
    end
  end)

  it("decode a colour map by its colour space", function()
    for _, case in ipairs {
      { 128, "srgb", 0.21586 },
      { 5, "srgb", 0.001518 },
      { 128, "linear", 0.50196 },
    } do
      local dye = field.color_map(flat(case[1]), { space = case[2] })
      local color = blades:color({ dye = dye, variation = 0 }):strand(1).attributes.color
      assert.near(case[3], color[2], case[3] * 1e-3)
    end
  end)

  it("keep melanin and redness as attributes", function()
    local kept = roots:color({ melanin = 0.4, redness = 0.7, variation = 0 }):strand(1).attributes
    assert.near(0.4, kept.melanin, 1e-5)
    assert.near(0.7, kept.redness, 1e-5)
  end)

  it("read a strand's length", function()
    local uneven = roots:length { scale = field.random(1, 3) }
    each(painted(uneven, field.length()), function(strand)
      assert.near(support.length(strand.points), strand.attributes.v, 1e-6)
    end)
    assert.equal(0, uneven:select({ mask = field.length():below(0.0199) }):count())
  end)

  it("make clumps of half the size four times as many", function()
    local size = 0.01 + 0.01 * field.plane():above(0)
    local counts, seen = { 0, 0 }, {}
    each(
      skin:guides({ count = 12000, points = 2, length = 0.01 }):clump { size = size },
      function(strand, root)
        local clump, half = strand.attributes.clump, root[2] > 0 and 2 or 1
        if not seen[clump] then counts[half] = counts[half] + 1 end
        seen[clump] = true
      end
    )
    assert.near(4, counts[1] / counts[2], 1)
  end)
end)

describe("on a head", function()
  local scalp = tousle.mannequin():scalp { hairline = "round" }
  local head = scalp:landmarks()
  local guides = scalp:guides { count = 250, points = 24, length = 0.6 }
  local function local_to(point)
    local gap = minus(point, head.center)
    return gap[1] / head.radius, gap[2] / head.radius, gap[3] / head.radius
  end

  it("each zone holds its own landmark, and not a far one", function()
    for zone, pair in pairs {
      fringe = { "forehead", "crown" },
      temples = { "temple", "forehead" },
      sides = { "ear", "top" },
      top = { "top", "ear" },
      crown = { "crown", "nape" },
      back = { "back", "temple" },
      nape = { "nape", "crown" },
    } do
      local marks = painted(scalp:curves { { pair[1] }, { pair[2] } }, scalp:zone(zone))
      assert(marks:strand(1).attributes.v > 0.9, zone)
      assert.equal(0, marks:strand(2).attributes.v, zone)
    end
  end)

  it("lash lines lie below the brows, one each side, within the eyelids' zone", function()
    each(painted(scalp:lash_lines {}, scalp:zone "eyelids"), function(line, inner, outer, index)
      local x, y = local_to(inner)
      assert(x * (3 - 2 * index) > 0.1 and math.abs(outer[1]) > math.abs(inner[1]))
      assert(y < head.bridge + 0.05 and y > head.nose)
      assert.equal(1, line.attributes.v)
    end)
  end)

  it("layers are one length at 90 degrees, hang to a line at 0, and lengthen at 180", function()
    each(guides:cut_layers { length = 0.3, elevation = 90 }, function(strand)
      assert.near(0.3, support.length(strand.points), 1e-3)
    end)
    local low, high = math.huge, -math.huge
    local blunt = guides
      :cut_layers({ length = 0.28, elevation = 0 })
      :comb({ direction = { 0, -1, 0 } })
      :drape { volume = 0, front = false }
    each(blunt, function(_, root, tip)
      if select(3, local_to(root)) > -0.5 then return end
      low, high = math.min(low, tip[2]), math.max(high, tip[2])
    end)
    assert(high - low < 0.035, high - low)
    each(guides:cut_layers { length = 0.1, elevation = 180 }, function(strand, root)
      if select(2, local_to(root)) < 0 then
        assert(support.length(strand.points) > 0.1 + head.radius)
      end
    end)
  end)

  it("a blunt fringe ends at the brows, and curtains part and lengthen outward", function()
    local draped = guides:comb({ parting = "center" }):drape {}
    local mask = scalp:zone "fringe"
    each(draped:fringe({}):select { mask = mask }, function(_, _, tip)
      local x, y, z = local_to(tip)
      if math.abs(x) > 0.45 then return end
      assert.near(head.bridge + 0.17, y, 0.08)
      assert(z > 0.7)
    end)
    each(draped:fringe({ shape = "curtain" }):select { mask = mask }, function(_, root, tip)
      assert(math.abs(tip[1] - head.center[1]) > math.max(math.abs(root[1] - head.center[1]), 0.01))
    end)
    local rest = { mask = mask, invert = true }
    assert.same(
      draped:select(rest):strand(7).points,
      draped:fringe({}):select(rest):strand(7).points
    )
  end)

  it("a fade leaves the top, and shortens to stubble at the nape", function()
    each(guides:length({ to = 0.04 }):fade { shortest = 0.001 }, function(strand, root)
      local y, length = select(2, local_to(root)), support.length(strand.points)
      if y > 0.7 then assert.near(0.04, length, 1e-5) end
      if y < -0.5 then assert.near(0.001, length, 1e-5) end
    end)
  end)

  it("lift raises the roots by its angle, and keeps length", function()
    local flat = roots
      :comb { direction = { 0, -1, 0 }, angle = 10 }
      :select { mask = (field.plane() ^ 2):below(0.05 ^ 2) }
    each(flat:lift { angle = 30, length = 10 }, function(strand, root)
      assert.near(
        40,
        math.deg(math.asin(dot(unit(root), unit(minus(strand.points[2], root))))),
        1.5
      )
      assert.near(0.02, support.length(strand.points), 1e-5)
    end)
  end)

  it("gather ties only the masked hair, and numbers each tie", function()
    local left = field.plane({ point = head.center, normal = { 1, 0, 0 } }):above(0)
    local one = guides:gather { toward = { 1, 0, -1 }, mask = left }
    each(one:braid {}, function(strand, root, _, index)
      if root[1] > head.center[1] then return assert.equal(1, strand.attributes.bunch) end
      assert.same(guides:strand(index).points, strand.points)
      assert.equal(-1, strand.attributes.tie)
    end)
    each(one:gather { toward = { -1, 0, -1 }, mask = 1 - left }, function(strand, root)
      assert.equal(root[1] > head.center[1] and 1 or 2, strand.attributes.bunch)
    end)
    local sections = guides:paint { attribute = "side", value = left, meaning = "index" }
    each(sections:gather { by = "side", tail = 0.02, spread = 0 }, function(_, root, tip)
      assert((root[1] - head.center[1]) * local_to(tip) > 0 and math.abs((local_to(tip))) > 0.4)
    end)
  end)

  it("baby hairs get no cards", function()
    local hair = guides:comb({}):drape({}):grow({ count = 1500, points = 12 }):baby_hairs {}
    local long = hair:select { layer = "baby_hairs", invert = true }
    assert(long:count() < hair:count())
    local options = { triangles = 3000, atlas = tousle.atlas { size = 128 } }
    assert.equal(long:cards(options):hash(), hair:cards(options):hash())
  end)

  it("baby hairs touch only the hairline, and wisps hang", function()
    local hair = guides:gather({ tail = 0.2 }):grow { count = 2500, points = 32 }
    local inner = { mask = field.attribute("scalp"):above(0.995) }
    assert.same({}, hair:select(inner):diff(hair:baby_hairs({}):wisps({}):select(inner)).changed)
    assert(hair:baby_hairs({}):select({ mask = field.length():below(0.023) }):count() > 30)
    each(
      hair:wisps({ fraction = 1 }):select { mask = field.length():below(0.15) },
      function(_, root, tip)
        assert(tip[2] < root[2])
      end
    )
  end)
end)

describe("feed_in", function()
  local paths = upper:curves { arch(-25), arch(25) }
  local plaited = upper
    :guides({ count = 150, points = 90 })
    :feed_in { along = paths, radius = 0.008, tail = 0.05 }

  it("takes each strand to the nearer path, along it, and down the tail", function()
    each(plaited, function(strand, root, tip)
      assert.equal(root[1] > 0 and 2 or 1, strand.attributes.region)
      local x = (root[1] > 0 and R or -R) * math.sin(math.rad(25))
      for k = 60, 70 do
        assert.near(x, strand.points[k][1], 0.016)
      end
      assert(tip[2] < -R * math.sin(math.rad(20)) * math.cos(math.rad(25)) - 0.035)
      assert.near(0.055, support.length(strand.points) - strand.attributes.tie, 0.025)
    end)
    tousle.expect(plaited, { inside = 0.01 })
  end)

  it("refuses paths that are not on the skin", function()
    support.assert_fails(function()
      return roots:feed_in({ along = roots }):evaluate()
    end, "scalp:curves")
  end)
end)

describe("a coil", function()
  it("is round within 7% on five points a turn, along the spline that is drawn", function()
    local stalk = support.curve(41, function(t)
      return { 0, 0.08 * t, 0 }
    end)
    local coil = tousle.hair({ stalk }):curl { radius = 0.003, pitch = 0.01 }
    local points = coil:resample({ points = 400, smooth = true }):strand(1).points
    for k = 80, 320 do
      assert.near(0.003, math.sqrt(points[k][1] ^ 2 + points[k][3] ^ 2), 0.07 * 0.003)
    end
  end)
end)

describe("the steps of a style", function()
  local replay, side_file = require "tousle.edits.replay", require "tousle.edits.side_file"
  local function played(edits, script)
    local run = replay.new("styles.edits", edits)
    run.quiet = true
    run:start()
    return run, run:finish(script())
  end

  it("take every edit that version 1.0.0 saved, as do the script's later calls", function()
    local edits = side_file.read("tests/fixtures/1.0.0/styles.edits")
    local run = played(edits, assert(loadfile("tests/fixtures/1.0.0/styles.lua")))
    assert(#edits > 250)
    for _, edit in ipairs(edits) do
      assert.is_nil(run.faults[edit], edit.node)
      local call = run.by_address[edit.node]
      assert.equal(edit.node:match "/([%a_]+)" or "brush", call.operator.name)
      if edit.scale then assert.are_not.equal(call.written[edit.scale], call.given[edit.scale]) end
      -- These numbers are the script's own, and mark its calls.
      if ({ [0.031] = 1, [0.0011] = 1, [0.91] = 1, [0.0007] = 1 })[edit.was] then
        assert.equal(edit.was, call.written[edit.scale])
      end
    end
  end)

  it("have names, and yield to an option that the script has changed", function()
    local edits = {
      { node = "mannequin/long.locks", bypass = true },
      { node = "mannequin/comb", set = "parting", value = 5, was = 22 },
    }
    local run = played(edits, function()
      return tousle.styles.long(tousle.mannequin(), { count = 10, parting = "right" })
    end)
    assert(run.by_address["mannequin/long.locks"].bypassed)
    assert.matches("has changed 'parting'", run.faults[edits[2]])
  end)
end)
