local motion = require "support.motion"
local support = require "support"
local tousle = require "tousle"

local field = tousle.field
local ball = support.sphere(0.1, 16)

-- Strands that hang 30 cm from a disc, in curls if they have a radius.
local function bundle(count, width, radius, points)
  local strands = {}
  for i = 1, count do
    local out, turn = width * math.sqrt((i - 0.5) / count), i * 2.399963
    local root = { out * math.cos(turn), 0, out * math.sin(turn) }
    strands[i] = motion.coil(root, radius or 0, 0.3, 4, points and points(i) or 41)
  end
  return tousle.hair(strands)
end

local function strands_of(hair)
  local all = {}
  for i = 1, hair:count() do
    all[i] = hair:strand(i)
  end
  return all
end

local function worst_stretch(before, after)
  local worst = 0
  for i, strand in ipairs(strands_of(before)) do
    local ratio = support.length(after:strand(i).points) / support.length(strand.points)
    worst = math.max(worst, math.abs(ratio - 1))
  end
  return worst
end

local function mean_at(strands, k)
  local mean = { 0, 0, 0 }
  for _, strand in ipairs(strands) do
    mean = motion.add(mean, strand.points[math.min(k, #strand.points)], 1 / #strands)
  end
  return mean
end

-- The root-mean-square distance of point k from the strands' mean line, measured across it.
local function spread(strands, k)
  local centre, chord =
    mean_at(strands, k), motion.add(mean_at(strands, k + 1), mean_at(strands, k - 1), -1)
  local sum = 0
  for _, strand in ipairs(strands) do
    local offset = motion.add(strand.points[k], centre, -1)
    sum = sum
      + support.dot(offset, offset)
      - support.dot(offset, chord) ^ 2 / support.dot(chord, chord)
  end
  return math.sqrt(sum / #strands)
end

local function clumps_of(hair, level)
  local clumps = {}
  for _, strand in ipairs(strands_of(hair)) do
    local id = strand.attributes["level" .. level]
    clumps[id] = clumps[id] or {}
    table.insert(clumps[id], strand)
  end
  return clumps
end

describe("sculpt", function()
  local tree = bundle(1200, 0.04):hierarchy { levels = 7, count = 2, children = 2 }
  local tail = bundle(60, 0.015)

  it("keeps lengths and cross-sections through edits at each of seven levels", function()
    local posed = tree
    for level = 1, 7 do
      posed = posed:sculpt {
        level = level,
        id = 1,
        tip = motion.turn({ 0.1 / level, 0.02 / level, 0 }, 50 * level),
      }
    end
    motion.assert_below(worst_stretch(tree, posed), 1e-4, "the worst stretch")
    local after = clumps_of(posed, 7)
    for id, clump in ipairs(clumps_of(tree, 7)) do
      for k = 5, 40, 5 do
        assert.near(1, spread(after[id], k) / spread(clump, k), 0.05)
      end
    end
  end)

  it("keeps the small clumps of a whole head when a large one is posed", function()
    local head = motion.locks(900, 24, 0.3):hierarchy { levels = 7, count = 2, children = 2 }
    local after = clumps_of(head:sculpt { level = 1, tip = { 0.04, 0.01, 0.03 } }, 7)
    for id, clump in ipairs(clumps_of(head, 7)) do
      for k = 4, 22, 6 do
        assert.near(1, spread(after[id], k) / spread(clump, k), 0.05)
      end
    end
  end)

  it("does not crinkle a layered cut through a deep hierarchy", function()
    local bob = tousle.styles.bob(tousle.mannequin()).guides
    local function bending(levels)
      local nested, sum = bob:hierarchy { levels = levels, count = 2, children = 2 }, 0
      for _, strand in ipairs(strands_of(nested:sculpt { level = 1, tip = { 0.04, 0.01, 0.03 } })) do
        local p = strand.points
        for k = 2, #p - 1 do
          local bend = motion.add(motion.add(p[k - 1], p[k + 1]), p[k], -2)
          sum = sum + support.dot(bend, bend)
        end
      end
      return sum
    end
    motion.assert_below(
      bending(7) / bending(1),
      1.2,
      "the bending energy, over that with one level"
    )
  end)

  it("carries finer levels through a swell and a roll as it carries strands", function()
    local edit = { level = 1, scale = 1.4, roll = field.along { 0, 60 } }
    local flat = tail:hierarchy { levels = 1, count = 1 }
    local nested =
      flat:subdivide({ count = 3 }):subdivide({ count = 2 }):ungroup { level = 2, id = 1 }
    motion.assert_below(motion.gap(flat:sculpt(edit), nested:sculpt(edit)), 0.001, "the difference")
  end)

  it("leaves other clumps untouched, and changes nothing when it is empty", function()
    local after = clumps_of(tree:sculpt { level = 4, id = 3, tip = { 0.05, 0, 0 } }, 4)
    for id, clump in ipairs(clumps_of(tree, 4)) do
      assert.equal(id ~= 3, support.distance(mean_at(clump, 41), mean_at(after[id], 41)) == 0)
    end
    assert.equal(tree:hash(), tree:sculpt({ level = 3 }):hash())
    assert.equal(tree:hash(), tree:sculpt({ level = 3, tip = { 1, 0, 0 }, mask = 0 }):hash())
  end)

  it("reaches any tip within its length, smoothly, and keeps the bundle's width", function()
    for _, tip in ipairs { { 0.1, 0.03, 0 }, { 0, 0.05, 0 }, { 0.2, 0.2, 0.05 }, { 0, 0.12, -0.1 } } do
      local posed = strands_of(tail:sculpt { tip = tip })
      support.assert_close(motion.add({ 0, -0.3, 0 }, tip), mean_at(posed, 41), 0.003)
      for k = 3, 39 do
        local bend = motion.add(
          motion.add(mean_at(posed, k - 1), mean_at(posed, k + 1)),
          mean_at(posed, k),
          -2
        )
        motion.assert_below(support.length { { 0, 0, 0 }, bend } / 0.0075, math.rad(13), "a turn")
        assert.near(1, spread(posed, k) / spread(strands_of(tail), k), 0.05)
      end
    end
  end)

  it("bows to one side all through a swing, and never snaps across", function()
    for _, degrees in ipairs { 0, 90, 200 } do
      local swing = tousle.keys {
        [0] = motion.turn({ -0.04, 0, 0 }, degrees),
        [1] = motion.turn({ 0.04, 0, 0 }, degrees),
      }
      local raised = bundle(1, 0):offset({ tip = swing }):sculpt { tip = { 0, 0.05, 0 } }
      for frame = 1, 40 do
        motion.assert_below(
          motion.gap(raised:at((frame - 1) / 40), raised:at(frame / 40)),
          0.004,
          "a step"
        )
      end
    end
  end)

  it("only straightens towards a tip that is out of reach", function()
    local posed = tail:sculpt { tip = { 3, 0.3, 0 } }
    motion.assert_below(worst_stretch(tail, posed), 1e-4, "the worst stretch")
    motion.assert_above(mean_at(strands_of(posed), 41)[1], 0.26, "the reach")
  end)

  it("keeps curls, with any mix of point counts", function()
    local curls = bundle(21, 0.015, 0.008, function(i)
      return 41 + 8 * (i % 3)
    end)
    local posed = curls:sculpt { tip = { 0.15, 0.08, 0 } }
    motion.assert_below(worst_stretch(curls, posed), 1e-4, "the worst stretch")
    for i, strand in ipairs(strands_of(curls)) do
      local before, after = strand.points, posed:strand(i).points
      for k = 1, #before - 4 do
        local ratio = support.distance(after[k], after[k + 4])
          / support.distance(before[k], before[k + 4])
        assert.near(1, ratio, 0.08)
      end
    end
  end)

  it("turns frames with the hair, and rolls them with it", function()
    local one = tousle.hair { motion.line({ 0, 0, 0 }, { 0, -0.3, 0 }, 21) }
    local normal = one:strand(1).normals[21]
    support.assert_close(
      motion.turn(normal, -70),
      one:sculpt({ roll = 70 }):strand(1).normals[21],
      1e-4
    )
    local bent = one:sculpt({ roll = 90 }):sculpt({ tip = { 0.15, 0.1, 0 } }):strand(1)
    support.assert_close(motion.turn(normal, -90), bent.normals[21], 1e-3) -- square to the bend
  end)

  it("lays a control along a sketch, or along its edited self", function()
    local sketch = support.curve(9, function(t)
      return { 0.2 * (1 - math.cos(1.6 * t)), -0.2 * math.sin(1.6 * t), 0 }
    end)
    local posed = strands_of(tail:sculpt { to = sketch })
    for k = 1, 41 do
      assert.near(0.2, support.distance({ 0.2, 0, 0 }, mean_at(posed, k)), 0.002)
    end
    local controls = tree:controls { level = 3 }
    motion.assert_below(
      motion.gap(tree, tree:sculpt { level = 3, to = controls }),
      1e-5,
      "the change"
    )
    support.assert_fails(function()
      tree:sculpt({ level = 2, to = controls }):evaluate()
    end, "'controls'", "level 3")
  end)

  it("rides on the moving hair, and eases in and out", function()
    local riding = tail:attach(ball:move { rotate = { 0, 90, 0 }, translate = { 2, 0, 0 } })
    local keys = tousle.keys { [1] = 0, [2] = 1, [3] = 0, ease = true }
    local function tip_at(seconds, space)
      local posed = riding:sculpt { tip = { 0.05, 0.01, 0 }, mask = keys, space = space }
      return mean_at(strands_of(posed:at(seconds)), 41)
    end
    support.assert_close({ 2, -0.29, -0.05 }, tip_at(2), 0.001)
    support.assert_close({ 2.05, -0.29, 0 }, tip_at(2, "world"), 0.001)
    support.assert_close({ 2, -0.3, 0 }, tip_at(2.99), 0.001)
    assert.equal(tail:hash(), riding:sculpt({ tip = { 0.05, 0, 0 } }):rest():hash())
  end)

  it("moves dense hair as it moves guides", function()
    local dense = ball:scalp({}):guides { count = 7000, points = 30 }:hierarchy { levels = 2 }
    local few = dense:select { mask = field.attribute("level1"):below(1.5) }
    local edit = { id = 1, tip = { 0.05, 0.05, 0 }, scale = 1.2 }
    local expected, got =
      few:sculpt(edit):strand(9), dense:sculpt(edit):select({ ids = few:strand(9).id }):strand(1)
    support.assert_close(expected.points[30], got.points[30], 1e-5)
    support.assert_close(expected.normals[30], got.normals[30], 0.2)
  end)

  it("names a level that is not there", function()
    support.assert_fails(function()
      tail:sculpt({ level = 2 }):evaluate()
    end, "sculpt", "no level 2", "hierarchy")
  end)
end)

describe("offset", function()
  local tail = bundle(40, 0.015, nil, function()
    return 21
  end)
  local shaking = ball:move {
    translate = function(seconds)
      return { 0.1 * math.sin(7 * seconds), 0.1, 0.05 * math.sin(4 * seconds) }
    end,
  }
  local sim = tail:attach(shaking):simulate { preset = "Loose", colliders = {} }

  it("moves the mean of moving hair by just what it is told", function()
    local moved = sim:offset { move = { { 0.01, 0, 0 }, { 0, 0, 0.02 } }, tip = { 0, 0.04, 0 } }
    for _, seconds in ipairs { 0.2, 0.5 } do
      local before, after = strands_of(sim:at(seconds)), strands_of(moved:at(seconds))
      support.assert_close(
        motion.add(mean_at(before, 21), { 0, 0.04, 0.02 }),
        mean_at(after, 21),
        1e-5
      )
      support.assert_close(before[7].points[1], after[7].points[1], 0)
    end
  end)

  it("scales the spread by 1.5, whether or not it keeps lengths", function()
    for _, keep in ipairs { false, true } do
      local fuller = sim:offset { scale = 1.5, keep_length = keep }
      for frame = 2, 14, 4 do
        for k = 6, 20, 2 do
          local ratio = spread(strands_of(fuller:at(frame / 24)), k)
            / spread(strands_of(sim:at(frame / 24)), k)
          assert.near(1.5, ratio, 0.075)
        end
      end
    end
  end)

  it("moves points that are abreast alike, however long their strands", function()
    local long, short =
      motion.line({ 0, 0, 0 }, { 0, -0.3, 0 }, 21), motion.line({ 0, 0, 0 }, { 0, -0.15, 0 }, 21)
    local moved = tousle.hair({ long, short }):offset { tip = { 0.03, 0, 0 }, abreast = true }
    support.assert_close(moved:strand(1).points[11], moved:strand(2).points[21], 1e-4)
    motion.assert_above(moved:strand(2).points[21][1], 0.01, "the shift")
  end)

  it("averages only the hair under its mask", function()
    local both = tail:merge { tousle.hair { motion.line({ 1, 0, 0 }, { 1, -0.3, 0 }, 21) } }
    local near = field.plane({ normal = { 1, 0, 0 } }):below(0.5)
    local fuller = both:offset { scale = 2, mask = near }
    motion.assert_below(motion.gap(tail:offset { scale = 2 }, fuller), 1e-6, "the difference")
    assert.same(both:strand(41).points, fuller:strand(41).points)
  end)

  -- The solid angle of the mesh from a point, in whole spheres (Van Oosterom and Strackee).
  local function winding(triangles, point)
    local total = 0
    for _, corners in ipairs(triangles) do
      local a, b, c =
        motion.add(corners[1], point, -1),
        motion.add(corners[2], point, -1),
        motion.add(corners[3], point, -1)
      local la, lb, lc =
        math.sqrt(support.dot(a, a)), math.sqrt(support.dot(b, b)), math.sqrt(support.dot(c, c))
      local cross =
        { b[2] * c[3] - b[3] * c[2], b[3] * c[1] - b[1] * c[3], b[1] * c[2] - b[2] * c[1] }
      local under = la * lb * lc
        + support.dot(a, b) * lc
        + support.dot(b, c) * la
        + support.dot(c, a) * lb
      total = total + (rawget(math, "atan2") or math.atan)(support.dot(a, cross), under)
    end
    return total / (2 * math.pi)
  end

  local function triangles_of(mesh)
    local path, points, triangles = support.folder() .. "/sock.obj", {}, {}
    mesh:save(path)
    for line in io.lines(path) do
      local numbers = {}
      for word in line:gmatch(" ([^ /]+)") do
        numbers[#numbers + 1] = tonumber(word)
      end
      if line:find("^v ") then points[#points + 1] = numbers end
      for k = 3, line:find("^f ") and #numbers or 0 do
        triangles[#triangles + 1] =
          { points[numbers[1]], points[numbers[k - 1]], points[numbers[k]] }
      end
    end
    return triangles
  end

  it("has a sock that encloses the hair on every frame", function()
    local wild = sim
      :scraggle({ amount = field.along { 0, 0.03 }, size = 0.05, per = "strand" })
      :guides { count = 6 }
    local sock = wild:sock { circles = 6, sides = 6 }
    for frame = 0, 14 do
      local triangles = triangles_of(sock:at(frame / 24))
      for _, strand in ipairs(strands_of(wild:at(frame / 24))) do
        for _, point in ipairs(strand.points) do
          motion.assert_above(winding(triangles, point), 0.99, "the winding number")
        end
      end
    end
  end)

  it("has a sock that is little wider than a round bundle", function()
    local bounds = tail:sock({}):stats().bounds
    assert.near(0.03, bounds.max[1] - bounds.min[1], 0.003)
  end)
end)
