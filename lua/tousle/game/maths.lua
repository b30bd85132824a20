-- Arithmetic on vectors `{ x, y, z }` and quaternions `{ x, y, z, w }`, for skeletons.

local maths = {}

maths.IDENTITY = { 0, 0, 0, 1 }

---@param a number[]
---@param b number[]
---@return number[]
function maths.subtract(a, b)
  return { a[1] - b[1], a[2] - b[2], a[3] - b[3] }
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

return maths
