-- Where hair grows on a head, as outlines of one side: degrees from the face, and height in cranium
-- radii. Each is a function of the head's measured landmarks.

local math = require "tousle.math"

local hairlines = {}

---@alias tousle.Outline number[][]

---The azimuth of a place on the side of the head, from how far forward it is.
---@param head table
---@param forward number
---@return number
local function azimuth(head, forward)
  return 90 - math.deg(math.atan(forward / (1.02 * head.width)))
end

---Rounds an open line's corners by cutting them.
---@param points tousle.Outline
---@return tousle.Outline
local function rounded(points)
  for _ = 1, 2 do
    local cut = { points[1] }
    for index = 2, #points do
      local a, b = points[index - 1], points[index]
      for _, t in ipairs { 0.25, 0.75 } do
        cut[#cut + 1] = { a[1] + (b[1] - a[1]) * t, a[2] + (b[2] - a[2]) * t }
      end
    end
    cut[#cut + 1] = points[#points]
    points = cut
  end
  return points
end

-- From the middle of the forehead to the temple: fractions of the way round to the ear, and
-- heights above the usual hairline.
local FOREHEADS = {
  round = { { 0, 0 }, { 0.19, 0 }, { 0.39, -0.04 }, { 0.52, -0.13 }, { 0.59, -0.26 } },
  square = { { 0, -0.02 }, { 0.3, -0.02 }, { 0.54, -0.02 }, { 0.6, -0.06 }, { 0.6, -0.26 } },
  triangle = { { 0, 0.06 }, { 0.08, 0.04 }, { 0.3, -0.08 }, { 0.48, -0.2 }, { 0.59, -0.3 } },
  receding = {
    { 0, 0.08 },
    { 0.16, 0.1 },
    { 0.4, 0.25 },
    { 0.74, 0.27 },
    { 0.74, 0.05 },
    { 0.6, -0.24 },
  },
}

hairlines.shapes = { "round", "square", "triangle", "receding" }

---@param head table
---@param shape string
---@param forehead number radii by which to raise the front
---@param sideburns number how far down the ear they reach, from 0 to 1
---@return tousle.Outline
function hairlines.scalp(head, shape, forehead, sideburns)
  local front, back = azimuth(head, head.ear_front + 0.03), azimuth(head, head.ear_back - 0.05)
  local top, lobe = head.ear_top, head.ear_bottom
  local brow = head.bridge + 0.62 * (1 - head.bridge) + forehead
  local eye = math.max(head.bridge, top - 0.1)
  local sideburn = top + (lobe - top) * sideburns
  local points = {}
  for index, point in ipairs(FOREHEADS[shape]) do
    points[index] = { point[1] * front, math.min(brow + point[2], 0.93) }
  end
  for _, point in ipairs {
    { 0.64 * front, math.min(eye + 0.26, brow - 0.33) },
    { 0.73 * front, math.min(eye + 0.1, brow - 0.45) },
    { 0.8 * front, math.max(sideburn, top - 0.08) },
    { 0.83 * front, sideburn - 0.03 },
    { 0.96 * front, sideburn - 0.03 },
    { 0.97 * front, top - 0.02 },
    { 0.85 * front + 0.15 * back, top + 0.07 },
    { 0.3 * front + 0.7 * back, top + 0.07 },
    { back, top - 0.06 },
    { back + 9, lobe + 0.3 * (top - lobe) },
    { back + 22, lobe - 0.17 },
    { 160, lobe - 0.28 },
    { 180, lobe - 0.28 },
  } do
    points[#points + 1] = point
  end
  points = rounded(points)
  points[#points + 1] = { 180, 3 }
  points[#points + 1] = { 0, 3 }
  return points
end

---@type table<string, fun(head: table): tousle.Outline>
hairlines.features = {}

function hairlines.features.eyebrows(head)
  local level = head.brow
  return rounded {
    { 6, level + 0.01 },
    { 7, level + 0.085 },
    { 19, level + 0.125 },
    { 32, level + 0.13 },
    { 43, level + 0.015 },
    { 41, level - 0.005 },
    { 31, level + 0.045 },
    { 19, level + 0.025 },
    { 7, level - 0.02 },
    { 6, level + 0.01 },
  }
end

function hairlines.features.moustache(head)
  local gap = head.nose - head.mouth
  local top, lip = head.nose - 0.42 * gap, head.mouth + 0.2 * gap
  return rounded {
    { 0, top },
    { 10, top },
    { 18, lip },
    { 22, head.mouth - 0.1 },
    { 16, head.mouth - 0.08 },
    { 13, lip - 0.03 },
    { 5, lip },
    { 0, lip },
  }
end

function hairlines.features.sideburns(head)
  local front = azimuth(head, head.ear_front + 0.03)
  return rounded {
    { 0.95 * front, head.ear_top },
    { 0.77 * front, head.ear_top },
    { 0.78 * front, head.ear_bottom - 0.06 },
    { 0.95 * front, head.ear_bottom - 0.04 },
    { 0.95 * front, head.ear_top },
  }
end

function hairlines.features.beard(head)
  local front = azimuth(head, head.ear_front + 0.03)
  local lip = head.mouth - 0.33 * (head.mouth - head.chin)
  return rounded {
    { 0, lip },
    { 13, lip },
    { 18, head.mouth - 0.03 },
    { 22, head.mouth + 0.04 },
    { 0.5 * front, head.mouth + 0.12 },
    { 0.74 * front, head.ear_bottom + 0.05 },
    { 0.79 * front, head.ear_top - 0.05 },
    { 0.95 * front, head.ear_top - 0.05 },
    { 0.96 * front, head.ear_bottom },
    { 0.98 * front, head.mouth - 0.12 },
    { 0.7 * front, head.chin - 0.02 },
    { 0.35 * front, head.chin - 0.13 },
    { 0, head.chin - 0.14 },
  }
end

return hairlines
