-- The job of jolt_rods.cpp: 1,000 straight rods of 24 points fall on a ball that shakes for 2 s, with
-- damping and friction, and no air or hair contact. `check=true` also prints what that prints.

local tousle = require "tousle"

local STRANDS, POINTS, RADIUS, LENGTH = 1000, 24, 0.095, 0.25

local function swing(seconds)
  return math.sin(2 * math.pi * seconds) * math.min(1, 2 * seconds)
end

local function centre(seconds)
  return { 0.05 * swing(seconds), 0, 0 }
end

local strands = {}
for i = 0, STRANDS - 1 do
  local y, points = 1 - (i + 0.5) / STRANDS, {}
  local x, z = math.cos(2.39996 * i) * (1 - y * y) ^ 0.5, math.sin(2.39996 * i) * (1 - y * y) ^ 0.5
  for k = 0, POINTS - 1 do
    local out = RADIUS + LENGTH * k / (POINTS - 1)
    points[k + 1] = { x * out, y * out, z * out }
  end
  strands[i + 1] = points
end

local head = tousle
  .mesh({ points = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 0, 1 } }, faces = { { 1, 3, 2 } } })
  :move {
    translate = centre,
    pivot = { 0, 0, 0 },
    rotate = function(seconds)
      return { 0, 35 * swing(seconds), 0 }
    end,
  }
local sim = tousle.hair(strands):attach(head):simulate {
  preset = false,
  damping = 1,
  colliders = { { center = centre, radius = RADIUS } },
  collision = { margin = 0.002, thickness = 0, friction = 0.2 },
  step = 1 / tousle.arg("rate", 240),
}
for frame = 1, 48 do
  sim:at(frame / 24):evaluate()
end

if tousle.arg("check", false) then
  local found, height = tousle.expect(sim, { frames = { 1, 48 }, stretch = 0.01 }), 0
  for i = 1, STRANDS do
    height = height + sim:at(2):strand(i).points[POINTS][2] / STRANDS
  end
  print(("stretch %.4f%%, tips at %.0f mm"):format(100 * found.stretch, 1000 * height))
end
