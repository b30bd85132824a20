-- Vectors as lists of three numbers.

local vector = {}

---`a + b * scale`.
---@param a number[]
---@param b number[]
---@param scale? number 1 if absent
---@return number[]
function vector.add(a, b, scale)
  scale = scale or 1
  return { a[1] + b[1] * scale, a[2] + b[2] * scale, a[3] + b[3] * scale }
end

---@param a number[]
---@param b number[]
---@return number[]
function vector.sub(a, b)
  return vector.add(a, b, -1)
end

---@param a number[]
---@param scale number
---@return number[]
function vector.scale(a, scale)
  return { a[1] * scale, a[2] * scale, a[3] * scale }
end

---@param a number[]
---@param b number[]
---@return number
function vector.dot(a, b)
  return a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
end

---@param a number[]
---@param b number[]
---@return number[]
function vector.cross(a, b)
  return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
end

---@param a number[]
---@return number
function vector.length(a)
  return math.sqrt(vector.dot(a, a))
end

---@param a number[]
---@return number[] +X if it has no length
function vector.unit(a)
  local length = vector.length(a)
  return length > 1e-12 and vector.scale(a, 1 / length) or { 1, 0, 0 }
end

return vector
