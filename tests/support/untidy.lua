-- The states that files leave meshes in. Each takes and returns `{ points, faces }` of one shape.

local untidy = {}

untidy.names =
  { "inward faces", "mixed faces", "doubled faces", "loose faces", "unwelded halves", "cut faces" }

-- Numbers from 0 to 1, the same under every Lua.
function untidy.random(seed)
  local state = seed * 7919 + 104729
  local function next_number()
    state = state * 16807 % 2147483647
    return state / 2147483647
  end
  next_number()
  next_number()
  return next_number
end

local function reversed(face)
  local other = {}
  for k = #face, 1, -1 do
    other[#other + 1] = face[k]
  end
  return other
end

-- `remake(face, add)` gives the faces that replace one; `add(point)` numbers a new point.
local function remade(parts, remake)
  local points, faces = {}, {}
  for index, point in ipairs(parts.points) do
    points[index] = point
  end
  local function add(point)
    points[#points + 1] = point
    return #points
  end
  for _, face in ipairs(parts.faces) do
    for _, made in ipairs(remake(face, add)) do
      faces[#faces + 1] = made
    end
  end
  return { points = points, faces = faces }
end

local function middle(points, face)
  local sum = { 0, 0, 0 }
  for _, index in ipairs(face) do
    for axis = 1, 3 do
      sum[axis] = sum[axis] + points[index][axis] / #face
    end
  end
  return sum
end

untidy["inward faces"] = function(parts)
  return remade(parts, function(face)
    return { reversed(face) }
  end)
end

untidy["mixed faces"] = function(parts, random)
  return remade(parts, function(face)
    return { random() < 0.5 and reversed(face) or face }
  end)
end

untidy["doubled faces"] = function(parts, random)
  return remade(parts, function(face)
    return random() < 0.5 and { reversed(face), face } or { face, reversed(face) }
  end)
end

untidy["loose faces"] = function(parts, random)
  return remade(parts, function(face, add)
    local own = {}
    for k, index in ipairs(face) do
      local p = parts.points[index]
      own[k] = add { p[1] + 1e-6 * random(), p[2] + 1e-6 * random(), p[3] + 1e-6 * random() }
    end
    return { own }
  end)
end

untidy["unwelded halves"] = function(parts)
  local copies = {}
  return remade(parts, function(face, add)
    if middle(parts.points, face)[1] >= 0 then return { face } end
    local own = {}
    for k, index in ipairs(face) do
      local p = parts.points[index]
      copies[index] = copies[index] or add { p[1] - 2e-5, p[2], p[3] }
      own[k] = copies[index]
    end
    return { own }
  end)
end

untidy["cut faces"] = function(parts, random)
  return remade(parts, function(face, add)
    if random() < 0.5 then return { face } end
    local fan, hub = {}, add(middle(parts.points, face))
    for k, index in ipairs(face) do
      fan[k] = { hub, index, face[k % #face + 1] }
    end
    return fan
  end)
end

return untidy
