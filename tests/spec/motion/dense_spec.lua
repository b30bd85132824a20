-- Dense hair that follows guides: its length and curl, and what it stays out of.

local motion = require "support.motion"
local support = require "support"
local tousle = require "tousle"

local below, above = motion.assert_below, motion.assert_above
local distance = support.distance

local function each_point(hair, visit)
  hair = hair:evaluate()
  for i = 1, hair:count() do
    for k, point in ipairs(hair:strand(i).points) do
      visit(point, i, k)
    end
  end
end

local function deepest(hair, depth_of)
  local most = -math.huge
  each_point(hair, function(point)
    most = math.max(most, depth_of(point))
  end)
  return most
end

local function edge_error(rest, posed)
  local most = 0
  for i = 1, rest:count() do
    local a, b = rest:strand(i).points, posed:strand(i).points
    for k = 2, #a do
      most = math.max(most, math.abs(distance(a[k - 1], a[k]) - distance(b[k - 1], b[k])))
    end
  end
  return most
end

-- A lock of coils, 2 cm wide, that hangs from the origin about one straight guide.
local guide = tousle.hair { motion.line({ 0, 0, 0 }, { 0, -0.3, 0 }, 25) }
local coils = {}
for i = 1, 13 do
  coils[i] = motion.coil({ 0.01 + 0.001 * (i - 7), 0, 0.0005 * i }, 0.01, 0.3, 6, 60 + i)
end
local lock = tousle.hair(coils)

-- Bends the guide into an arc of a circle, by 150 degrees at time 1, keeping its length.
local function bent(point, t)
  local curvature = math.rad(150) * math.max(t, 1e-6) / 0.3
  local angle = -point[2] * curvature
  return { (1 - math.cos(angle)) / curvature, -math.sin(angle) / curvature, 0 }
end

describe("hair that follows", function()
  it("keeps every edge's length round a bend, and stays with its guide", function()
    local guides = motion.carried(guide, bent)
    local posed = lock:follow(guides):at(1)
    below(edge_error(lock, posed), 1e-6, "an edge's change")
    above(edge_error(lock, lock:follow({ guides, method = "skin" }):at(1)), 1e-4, "skinning's")
    local radius = 0.3 / math.rad(150)
    below(
      deepest(posed, function(point)
        return math.abs(distance({ point[1], point[2], 0 }, { radius, 0, 0 }) - radius)
      end),
      0.019,
      "the furthest from the guide, which was 16 mm"
    )
  end)

  for _, stretch in ipairs { 0.75, 1.3 } do
    it(
      ("has the curl of a helix of its own fibre, on a guide %g as long"):format(stretch),
      function()
        local coil = tousle.hair { motion.coil({ 0.01, 0, 0 }, 0.01, 0.3, 6, 97) }
        local posed = coil
          :follow(motion.carried(guide, function(point, t)
            return motion.scale(point, 1 + (stretch - 1) * t)
          end))
          :at(1)
        local points, sum = posed:strand(1).points, 0
        for k = 33, 96 do
          sum = sum + distance(points[k], { 0, points[k][2], 0 })
        end
        local fibre = (2 * math.pi * 0.01) ^ 2 + 0.05 ^ 2
        assert.near(math.sqrt(fibre - (0.05 * stretch) ^ 2) / (2 * math.pi), sum / 64, 6e-4)
        assert.near(-0.3 * stretch, points[97][2], 0.005)
        below(edge_error(coil, posed), 1e-6, "an edge's change")
      end
    )
  end

  it("keeps its length when its guides belong elsewhere", function()
    local far = motion.carried(tousle.hair { motion.line({ 5, 0, 0 }, { 5, -0.3, 0 }, 9) }, bent)
    support.warnings(function()
      below(edge_error(lock, lock:follow(far):at(1)), 1e-5, "an edge's change")
    end)
  end)
end)

describe("hair that follows a simulation", function()
  -- A ball and a capsule come in from the sides, and a floor rises.
  local slide = tousle.keys { [0] = { 0.08, -0.1, 0 }, [0.5] = { 0.02, -0.1, 0 } }
  local ball = support.sphere(0.04, 24):move { translate = slide }
  local rod = {
    from = { -0.025, -0.19, -1 },
    to = { -0.025, -0.19, 1 },
    radius = tousle.keys { [0] = 0.001, [0.5] = 0.02 },
  }
  local floor = { point = tousle.keys { [0] = { 0, -0.32, 0 }, [0.5] = { 0, -0.26, 0 } } }
  local sim = guide:simulate { colliders = { ball, rod, floor } }
  local function depth(point)
    return math.max(
      0.0398 - distance(point, { 0.02, -0.1, 0 }),
      0.02 - distance(point, { -0.025, -0.19, point[3] }),
      -0.26 - point[2]
    )
  end

  it("stays out of every collider that its guides met, and keeps its length", function()
    above(deepest(lock:follow({ sim, method = "skin" }):at(0.6), depth), 0.005, "skinning's depth")
    above(deepest(lock:follow({ sim, colliders = false }):at(0.6), depth), 0.005, "the free depth")
    local posed = lock:follow(sim):at(0.6)
    below(deepest(posed, depth), 0, "the depth")
    below(edge_error(lock, posed), 1e-6, "an edge's change")
    below(
      deepest(lock:follow({ sim, margin = 0.003 }):at(0.6), depth),
      -0.0025,
      "the depth with a margin"
    )
    motion.assert_repeatable(function()
      return lock:follow(sim):at(0.6):hash()
    end)
  end)

  it("does so through fixes, changes of clock and files", function()
    local folder = support.folder()
    sim:save(folder .. "/guides.tousle", { frames = { 1, 16 } })
    local shots = {
      rigs = { Hair = { guides = guide, hair = lock } },
      shots = { { name = "a", frames = { 0, 16 }, colliders = { ball, rod, floor } } },
    }
    local cell = require("tousle.shots.cell")
    local sequence = tousle.sequence(shots)
    for name, guides in pairs {
      blend = sim:blend({ guide, weight = 0.3 }):at(0.6),
      second = guide:blend({ sim, weight = 0.7 }):at(0.6),
      sculpt = sim:sculpt({ scale = 1, roll = 10 }):at(0.6),
      retime = sim:retime({ speed = 6 }):at(0.1),
      cache = sim:cache(folder):at(0.6),
      file = tousle.hair(folder .. "/guides.tousle"):at(0.6),
      bake = cell.new(sequence, sequence.rigs[1], sequence.shots[1]):values().guides:at(0.6),
    } do
      below(deepest(lock:follow(guides), depth), 0, "the depth after " .. name)
    end
  end)

  it("reads back from a .tousle file to the last bit, in any unit", function()
    local path, dense = support.folder() .. "/shot.tousle", lock:follow(sim)
    dense:save(path, { frames = { 1, 16 } })
    for _, frame in ipairs { 3, 9, 15 } do
      assert.equal(dense:at(frame / 24):hash(), tousle.hair(path):at(frame / 24):hash())
    end
    below(
      deepest(tousle.hair(path, { unit = 2 }):at(0.6), function(point)
        return depth(motion.scale(point, 0.5))
      end),
      5e-4,
      "the depth at twice the size"
    )
  end)

  it("moves smoothly between sub-frames as it slides over a collider", function()
    local dense = lock:follow {
      guide:attach(support.sphere(0.001, 4):move { translate = { 0, 0.002, 0 } }),
      colliders = { ball },
    }
    local before = dense:at(0.2)
    for step = 1, 40 do
      local now = dense:at(0.2 + step * 0.002)
      below(motion.gap(before, now), 0.002, "the move while the ball goes 0.24 mm")
      before = now
    end
    above(motion.gap(lock, before), 0.005, "the whole move")
  end)
end)

describe("a shot in a .tousle file of version 2", function()
  -- It was saved from `lock`, following `guide` on a ball of radius 4 cm and a floor at -0.26.
  it("still stays out of its colliders", function()
    local posed = tousle.hair("tests/fixtures/version-2.tousle"):at(0.5)
    below(edge_error(lock, posed), 1e-6, "an edge's change")
    assert.near(
      -5e-4,
      deepest(posed, function(point)
        return -0.26 - point[2]
      end),
      1e-4
    )
    assert.near(
      0,
      deepest(posed, function(point)
        return 0.04 - distance(point, { 0.02, -0.1, 0 })
      end),
      6e-4
    )
  end)
end)

describe("a mesh collider", function()
  local function slab(low, high, height, flipped)
    return {
      points = {
        { low, height, 1 },
        { high, height, 1 },
        { high, height, -1 },
        { low, height, -1 },
      },
      faces = { flipped and { 4, 3, 2, 1 } or { 1, 2, 3, 4 } },
    }
  end

  -- A tube about the y axis, from 0.05 down to -0.4.
  local function tube(radius, flipped)
    local points, faces = {}, {}
    for i = 1, 32 do
      local x, z = radius * math.cos(i * math.pi / 16), radius * math.sin(i * math.pi / 16)
      points[2 * i - 1], points[2 * i] = { x, 0.05, z }, { x, -0.4, z }
      local a, b = 2 * i - 1, 2 * (i % 32) + 1
      faces[i] = flipped and { a, a + 1, b + 1, b } or { a, b, b + 1, a + 1 }
    end
    return tousle.mesh { points = points, faces = faces }
  end

  for _, flipped in ipairs { false, true } do
    local facing = flipped and "one way" or "the other way"

    it("that is a hood facing " .. facing .. " keeps guides and dense hair inside", function()
      local sim = guide:simulate {
        colliders = { tube(0.03, flipped) },
        gravity = { 9, -3, 0 },
        hold_shape = false,
        goal = false,
      }
      local function out(point)
        return distance(point, { 0, point[2], 0 }) - 0.03
      end
      assert.near(-0.003, deepest(sim:at(1), out), 0.003)
      above(deepest(lock:follow({ sim, method = "skin" }):at(1), out), 0.005, "skinning's way out")
      below(deepest(lock:follow(sim):at(1), out), 0, "the way out")
    end)

    it("that is a sheet facing " .. facing .. " holds up the hair that starts above it", function()
      local sheet = tousle
        .mesh(slab(-1, 1, -0.31, flipped))
        :move { translate = tousle.keys { [0] = { 0, 0, 0 }, [0.5] = { 0, 0.1, 0 } } }
      local sim = guide:simulate { colliders = { sheet }, gravity = { 2, -9, 0 } }
      for _, hair in ipairs { sim, lock:follow(sim) } do
        below(
          deepest(hair:at(0.7), function(point)
            return -0.21 - point[2]
          end),
          1e-5,
          "the depth"
        )
      end
    end)
  end

  it("whose halves part at a seam keeps their true surface", function()
    -- A cube 4 cm wide, each face with corners of its own. The top one rises by 2 cm.
    local folder = support.folder()
    for frame, rise in ipairs { 0, 0.02 } do
      local lines = {}
      for face, corners in ipairs { "2673", "0154", "4576", "0231", "1375", "0462" } do
        for corner in corners:gmatch("%d") do
          local x, y, z = corner % 2, math.floor(corner / 2) % 2, math.floor(corner / 4)
          y = 0.04 * y - 0.2 + (face == 1 and rise or 0)
          lines[#lines + 1] = ("v %g %g %g"):format(0.04 * x - 0.01, y, 0.04 * z - 0.02)
        end
        lines[#lines + 1] = "f -4 -3 -2 -1"
      end
      support.write(("%s/box.%04d.obj"):format(folder, frame - 1), table.concat(lines, "\n"))
    end
    local box = tousle.mesh(folder .. "/box.0000.obj"):play(folder .. "/box.####.obj")
    local function depth(p)
      return math.min(
        0.02 - math.abs(p[1] - 0.01),
        0.03 - math.abs(p[2] + 0.17),
        0.02 - math.abs(p[3])
      )
    end
    above(deepest(lock, depth), 0.005, "the groom's depth")
    below(deepest(lock:overlay({ body = box }):at(1 / 24), depth), 0.0015, "the depth")
  end)

  it("turns an edge that points through it and is too short to come out", function()
    local spike = tousle.hair { { { 0, 0.09, 0 }, { 0, 0.042, 0 }, { 0.001, -0.02, 0.001 } } }
    local cleared = spike:overlay { body = support.sphere(0.04, 48) }
    above(distance(cleared:strand(1).points[3], { 0, 0, 0 }), 0.039, "the tip's distance")
  end)

  it("of overlapping balls with holes in them is their union", function()
    for seed = 1, 6 do
      local points, faces, centers = {}, {}, {}
      for n = 1, 3 do
        local parts, first = support.sphere_parts(0.03, 24), #points
        centers[n] =
          { 0.02 * math.sin(seed * n * 1.7), -0.1 - 0.03 * n, 0.02 * math.cos(seed * n * 2.3) }
        for _, point in ipairs(parts.points) do
          points[#points + 1] = motion.add(point, centers[n])
        end
        for index, face in ipairs(parts.faces) do
          local moved = {}
          for k, vertex in ipairs(face) do
            moved[k] = vertex + first
          end
          faces[#faces + 1] = index % 37 ~= seed and moved or nil
        end
      end
      local cleared = lock:overlay { body = tousle.mesh { points = points, faces = faces } }
      below(
        deepest(cleared, function(point)
          return 0.03
            - math.min(
              distance(point, centers[1]),
              distance(point, centers[2]),
              distance(point, centers[3])
            )
        end),
        7e-4,
        "the depth for seed " .. seed
      )
      below(edge_error(lock, cleared), 5e-6, "an edge's change")
    end
  end)
end)
