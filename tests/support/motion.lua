-- Fixtures for the specs of moving hair.

local cache = require "tousle.graph.cache"
local core = require "tousle.native"
local support = require "support"
local tousle = require "tousle"

local motion = {}

function motion.add(a, b, scale)
  scale = scale or 1
  return { a[1] + b[1] * scale, a[2] + b[2] * scale, a[3] + b[3] * scale }
end

function motion.scale(a, factor)
  return motion.add({ 0, 0, 0 }, a, factor)
end

function motion.cross(a, b)
  return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
end

motion.angle = rawget(math, "atan2") or math.atan

-- A point turned about Y.
function motion.turn(p, degrees)
  local c, s = math.cos(math.rad(degrees)), math.sin(math.rad(degrees))
  return { c * p[1] + s * p[3], p[2], c * p[3] - s * p[1] }
end

function motion.line(from, to, points)
  return support.curve(points, function(t)
    return motion.add(motion.scale(from, 1 - t), to, t)
  end)
end

-- A coil that hangs from `from`: right-handed for a positive number of turns.
function motion.coil(from, radius, drop, turns, points)
  return support.curve(points, function(t)
    local angle = 2 * math.pi * turns * t
    return motion.add(from, { radius * (math.cos(angle) - 1), -drop * t, radius * math.sin(angle) })
  end)
end

-- Evenly spread directions over the upper half of a ball.
function motion.directions(count)
  local directions = {}
  for i = 1, count do
    local height, turn = 0.01 + 0.98 * (i - 0.5) / count, i * math.pi * (3 - math.sqrt(5))
    local ring = math.sqrt(1 - height ^ 2)
    directions[i] = { ring * math.cos(turn), height, ring * math.sin(turn) }
  end
  return directions
end

-- Strands straight out of a ball of radius 10 cm.
function motion.spikes(count, points, length)
  local strands = {}
  for i, out in ipairs(motion.directions(count)) do
    strands[i] = motion.line(motion.scale(out, 0.1), motion.scale(out, 0.1 + length), points)
  end
  return tousle.hair(strands)
end

-- Strands that lie in layers over that ball and then hang, in curls if they have a radius.
function motion.locks(count, points, length, radius, pitch)
  local strands = {}
  for i, out in ipairs(motion.directions(count)) do
    local from, around = math.acos(out[2]), math.sqrt(out[1] ^ 2 + out[3] ^ 2)
    local x, z = out[1] / around, out[3] / around
    strands[i] = support.curve(points, function(t)
      local s, eased = t * length, 1 - math.exp(-t * length / 0.025)
      local height = 0.1 + eased * (0.005 + 0.014 * out[2] + (radius or 0))
      local angle = math.min(from + s / 0.11, math.pi / 2)
      local phase, coil = 2 * math.pi * s / (pitch or 1) + i, eased * (radius or 0)
      height = height + coil * math.cos(phase)
      local across, side = height * math.sin(angle), coil * math.sin(phase)
      local y = height * math.cos(angle) - (s - (angle - from) * 0.11)
      return { across * x - side * z, y, across * z + side * x }
    end)
  end
  return tousle.hair(strands)
end

-- A tube along Z from the origin, open at its ends.
function motion.tube(radius, length)
  local points, faces = {}, {}
  for side = 0, 15 do
    local x, y = radius * math.cos(side * math.pi / 8), radius * math.sin(side * math.pi / 8)
    local here, further = 2 * side + 1, (2 * side + 2) % 32 + 1
    points[here], points[here + 1] = { x, y, 0 }, { x, y, length }
    faces[side + 1] = { here, further, further + 1, here + 1 }
  end
  return tousle.mesh { points = points, faces = faces }
end

local serial = 0

local moved = tousle.op.define {
  name = "moved",
  doc = "A value that a function makes at each time.",
  input = "any",
  hidden = true,
  poses = true,
  key = function(node, seconds)
    return ("%d %.17g"):format(node.serial, seconds)
  end,
  evaluate = function(node, seconds)
    return node.make(seconds)
  end,
}

local function animate(rest, make)
  local value = moved.call(rest)
  local node = value._node
  serial = serial + 1
  node.type, node.animated, node.serial, node.make = rest._node.type, true, serial, make
  return value
end

local function each_moved(points, move, seconds)
  local result = {}
  for i, point in ipairs(points) do
    result[i] = move(point, seconds)
  end
  return result
end

-- A mesh whose points are at `move(point, seconds)`; and that at rest.
function motion.deformed(parts, move)
  local rest = tousle.mesh(parts)
  return animate(rest, function(seconds)
    return core.mesh_from(each_moved(parts.points, move, seconds), parts.faces, parts.uvs)
  end),
    rest
end

-- The same for a ball of 10 cm, or its upper half.
function motion.deforming(segments, upper_half, move)
  return motion.deformed(support.sphere_parts(0.1, segments, upper_half), move)
end

-- Hair whose points are at `move(point, seconds)`.
function motion.carried(hair, move)
  local strands = {}
  for i = 1, hair:count() do
    strands[i] = hair:strand(i).points
  end
  return animate(hair, function(seconds)
    local posed = {}
    for i, points in ipairs(strands) do
      posed[i] = each_moved(points, move, seconds)
    end
    return core.hair_from(posed)
  end)
end

-- Asserts that `work` gives one result from cold on any threads and vector path, and returns it.
function motion.assert_repeatable(work)
  local threads, path, results = core.threads(), core.simd(), {}
  for _, way in ipairs { { 1, path }, { 2, path }, { 7, path }, { 2, "baseline" } } do
    cache.clear()
    core.threads(way[1])
    core.simd(way[2])
    table.insert(results, (select(2, pcall(work))))
  end
  core.threads(threads)
  core.simd(path)
  for _, result in ipairs(results) do
    assert(
      result == results[1] and #result == 32,
      "results differ: " .. table.concat(results, ", ")
    )
  end
  return results[1]
end

function motion.points(hair, seconds, strand)
  return hair:at(seconds):strand(strand or 1).points
end

function motion.tip(hair, seconds, strand)
  local points = motion.points(hair, seconds, strand)
  return points[#points]
end

-- The greatest and the root-mean-square distance between like points of two still values.
function motion.gap(a, b, map)
  local most, sum, count = 0, 0, 0
  for i = 1, a:count() do
    local others = b:strand(i).points
    for k, point in ipairs(a:strand(i).points) do
      local gap = support.distance(map and map(point) or point, others[k])
      assert(gap == gap, "a point is not finite")
      most, sum, count = math.max(most, gap), sum + gap ^ 2, count + 1
    end
  end
  return most, math.sqrt(sum / count)
end

-- The speed of the fastest point.
function motion.speed(hair, seconds)
  return motion.gap(hair:at(seconds), hair:at(seconds + 1 / 120)) * 120
end

function motion.assert_below(value, limit, what)
  assert(value < limit, ("%s is %.4g; it should be under %.4g"):format(what, value, limit))
end

function motion.assert_above(value, limit, what)
  assert(value > limit, ("%s is %.4g; it should be over %.4g"):format(what, value, limit))
end

return motion
