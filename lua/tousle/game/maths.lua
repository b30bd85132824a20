-- Arithmetic on vectors `{ x, y, z }` and quaternions `{ x, y, z, w }`, for skeletons.

local math = require "tousle.math"

local maths = {}

maths.IDENTITY = { 0, 0, 0, 1 }

---@param a number[]
---@param b number[]
---@return number[]
function maths.subtract(a, b)
  return { a[1] - b[1], a[2] - b[2], a[3] - b[3] }
end

---`a`, and `share` of `b`.
---@param a number[]
---@param b number[]
---@param share? number
---@return number[]
function maths.add(a, b, share)
  share = share or 1
  return { a[1] + share * b[1], a[2] + share * b[2], a[3] + share * b[3] }
end

---@param a number[]
---@param b number[]
---@return number
function maths.dot(a, b)
  return a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
end

---@param a number[]
---@param b number[]
---@return number
function maths.distance(a, b)
  local x, y, z = a[1] - b[1], a[2] - b[2], a[3] - b[3]
  return math.sqrt(x * x + y * y + z * z)
end

---Eases from 0 to 1 as `value` goes from 0 to `full`.
---@param value number
---@param full number
---@return number
function maths.ease(value, full)
  local share = math.max(0, math.min(value / full, 1))
  return share * share * (3 - 2 * share)
end

---@param q number[]
---@return number[]
function maths.unit(q)
  local length = math.sqrt(maths.dot(q, q) + q[4] * q[4])
  return { q[1] / length, q[2] / length, q[3] / length, q[4] / length }
end

---@param q number[]
---@return number[]
function maths.inverse(q)
  return { -q[1], -q[2], -q[3], q[4] }
end

---The rotation b, then a.
---@param a number[]
---@param b number[]
---@return number[]
function maths.multiply(a, b)
  return {
    a[4] * b[1] + a[1] * b[4] + a[2] * b[3] - a[3] * b[2],
    a[4] * b[2] + a[2] * b[4] + a[3] * b[1] - a[1] * b[3],
    a[4] * b[3] + a[3] * b[4] + a[1] * b[2] - a[2] * b[1],
    a[4] * b[4] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3],
  }
end

---A vector as it is seen from a frame that has turned by `q`.
---@param q number[]
---@param vector number[]
---@return number[]
function maths.unturn(q, vector)
  local turned =
    maths.multiply(maths.multiply(maths.inverse(q), { vector[1], vector[2], vector[3], 0 }), q)
  return { turned[1], turned[2], turned[3] }
end

---@param q number[]
---@param vector number[]
---@return number[]
function maths.turn(q, vector)
  return maths.unturn(maths.inverse(q), vector)
end

---@param degrees number[] about fixed X, then Y, then Z
---@return number[]
function maths.from_degrees(degrees)
  local q = maths.IDENTITY
  for axis = 1, 3 do
    local turn = { 0, 0, 0, math.cos(math.rad(degrees[axis]) / 2) }
    turn[axis] = math.sin(math.rad(degrees[axis]) / 2)
    q = maths.multiply(turn, q)
  end
  return q
end

---The reverse. Of the angles that give this rotation, they are the nearest to `near`.
---@param q number[]
---@param near? number[]
---@return number[]
function maths.degrees(q, near)
  local x = maths.turn(q, { 1, 0, 0 })
  local level = math.sqrt(x[1] * x[1] + x[2] * x[2])
  local pitch, yaw =
    math.deg(math.atan(-x[3], level)), level > 1e-7 and math.deg(math.atan(x[2], x[1])) or 0
  local left = maths.multiply(maths.inverse(maths.from_degrees { 0, pitch, yaw }), q)
  local roll, best = math.deg(2 * math.atan(left[1], left[4])), nil
  near = near or { 0, 0, 0 }
  for _, angles in ipairs { { roll, pitch, yaw }, { roll + 180, 180 - pitch, yaw + 180 } } do
    for axis = 1, 3 do
      angles[axis] = angles[axis] - 360 * math.floor((angles[axis] - near[axis]) / 360 + 0.5)
    end
    if not best or maths.distance(angles, near) < maths.distance(best, near) then best = angles end
  end
  return best
end

return maths
