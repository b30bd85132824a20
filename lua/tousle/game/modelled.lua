-- Reading a mesh as cards: its pieces, which way each runs from root to tip, and how freely it hangs.

local math = require "tousle.math"
local vector = require "tousle.vector"
local util = require "tousle.util"

local add, sub, scale, dot, cross = vector.add, vector.sub, vector.scale, vector.dot, vector.cross
local length = vector.length

local modelled = {}

local UP = { 0, 1, 0 }

---@param a number[]
---@param fallback number[]
---@return number[]
local function unit(a, fallback)
  return length(a) > 1e-30 and scale(a, 1 / length(a)) or fallback
end

---@class tousle.PieceVertex
---@field position number[]
---@field uv number[] from the top left
---@field place integer shared by the vertices on the two sides of a seam
---@field along number

---@class tousle.Piece
---@field vertices tousle.PieceVertex[]
---@field triangles tousle.PieceVertex[][]
---@field seamed boolean
---@field area number
---@field reach number[] metres that it spans along U and along V
---@field length number

---@class tousle.Skull
---@field center number[]
---@field radius number

---Triangles that share an edge are one piece. Cards that only meet at a point stay apart.
---@param corners number[] for each corner: its place's number, its position and its UV
---@return tousle.Piece[]
local function split(corners)
  local parents, edges, count = {}, {}, #corners / 18
  local function find(triangle)
    while parents[triangle] ~= triangle do
      triangle, parents[triangle] = parents[triangle], parents[parents[triangle]]
    end
    return triangle
  end
  for triangle = 1, count do
    parents[triangle] = triangle
    for k = 0, 2 do
      local a, b =
        corners[18 * triangle - 17 + 6 * k], corners[18 * triangle - 17 + 6 * ((k + 1) % 3)]
      local key = math.min(a, b) * 2 ^ 26 + math.max(a, b)
      edges[key] = edges[key] or triangle
      parents[find(triangle)] = find(edges[key])
    end
  end
  local pieces, of_root, at_place = {}, {}, {}
  for triangle = 1, count do
    local root = find(triangle)
    if not of_root[root] then
      of_root[root], at_place[root] = { vertices = {}, triangles = {}, seamed = false }, {}
      pieces[#pieces + 1] = of_root[root]
    end
    local piece, own = of_root[root], {}
    for k = 1, 3 do
      local place, x, y, z, u, v =
        util.unpack(corners, 18 * triangle + 6 * k - 23, 18 * triangle + 6 * k - 18)
      local known = at_place[root][place] or {}
      for _, vertex in ipairs(known) do
        if math.abs(vertex.uv[1] - u) + math.abs(vertex.uv[2] - 1 + v) < 1e-5 then
          own[k] = vertex
        end
      end
      if not own[k] then
        own[k] = { position = { x, y, z }, uv = { u, 1 - v }, place = place }
        piece.seamed, at_place[root][place] = piece.seamed or known[1] ~= nil, known
        known[#known + 1], piece.vertices[#piece.vertices + 1] = own[k], own[k]
      end
    end
    piece.triangles[#piece.triangles + 1] = own
  end
  return pieces
end

---@param triangle tousle.PieceVertex[]
---@return number[] normal twice as long as its area
local function normal_of(triangle)
  local a = triangle[1].position
  return cross(sub(triangle[2].position, a), sub(triangle[3].position, a))
end

---The direction in which a value grows over a triangle, times the triangle's doubled area.
---@param triangle tousle.PieceVertex[]
---@param value fun(vertex: tousle.PieceVertex): number
---@return number[]
local function gradient(triangle, value)
  local sum = { 0, 0, 0 }
  for k, vertex in ipairs(triangle) do
    local opposite = sub(triangle[(k + 1) % 3 + 1].position, triangle[k % 3 + 1].position)
    sum = add(sum, scale(opposite, value(vertex)))
  end
  return cross(unit(normal_of(triangle), UP), sum)
end

---@param piece tousle.Piece
---@param value fun(vertex: tousle.PieceVertex): number
---@return number least
---@return number range
local function range_of(piece, value)
  local low, high = math.huge, -math.huge
  for _, vertex in ipairs(piece.vertices) do
    low, high = math.min(low, value(vertex)), math.max(high, value(vertex))
  end
  return low, high - low
end

---@param axis integer
---@return fun(vertex: tousle.PieceVertex): number
local function uv_axis(axis)
  return function(vertex)
    return vertex.uv[axis]
  end
end

---@param piece tousle.Piece
local function measure(piece)
  local slopes = { 0, 0 }
  piece.area, piece.reach = 0, {}
  for _, triangle in ipairs(piece.triangles) do
    piece.area = piece.area + length(normal_of(triangle)) / 2
    for axis = 1, 2 do
      slopes[axis] = slopes[axis] + length(gradient(triangle, uv_axis(axis))) / 2
    end
  end
  for axis = 1, 2 do
    local low, range = range_of(piece, uv_axis(axis))
    piece.reach[axis] = range * piece.area / math.max(slopes[axis], 1e-30)
    -- A texture repeats, and an atlas does not.
    for _, vertex in ipairs(piece.vertices) do
      vertex.uv[axis] = vertex.uv[axis] - math.floor(low + range / 2)
    end
  end
end

---Metres by which a vertex is like a tip: hair leads away from the head, and down.
---@param vertex tousle.PieceVertex
---@param skull tousle.Skull
---@return number
local function tipness(vertex, skull)
  return length(sub(vertex.position, skull.center)) - 0.5 * vertex.position[2]
end

---How much more like a tip a piece is at the high end of a UV axis, as a share of its length.
---@param piece tousle.Piece
---@param axis integer
---@param skull tousle.Skull
---@return number
local function rise(piece, axis, skull)
  local low, range = range_of(piece, uv_axis(axis))
  local sums, counts = { 0, 0 }, { 0, 0 }
  for _, vertex in ipairs(piece.vertices) do
    local share = (vertex.uv[axis] - low) / range
    for side, weight in ipairs { math.pow(1 - share, 4), math.pow(share, 4) } do
      sums[side], counts[side] = sums[side] + weight * tipness(vertex, skull), counts[side] + weight
    end
  end
  return (sums[2] / counts[2] - sums[1] / counts[1]) / piece.reach[axis]
end

---Without UVs to go by, hair runs along the edges from the vertex that is most like a root.
---@param piece tousle.Piece
---@param skull tousle.Skull
local function run_from_root(piece, skull)
  local root, links = piece.vertices[1], {}
  for _, vertex in ipairs(piece.vertices) do
    links[vertex.place] = {}
    if tipness(vertex, skull) < tipness(root, skull) then root = vertex end
  end
  for _, triangle in ipairs(piece.triangles) do
    for k, vertex in ipairs(triangle) do
      table.insert(links[vertex.place], triangle[k % 3 + 1])
      table.insert(links[triangle[k % 3 + 1].place], vertex)
    end
  end
  local distances, queue = { [root.place] = 0 }, { root }
  for _, vertex in ipairs(queue) do
    for _, other in ipairs(links[vertex.place]) do
      local distance = distances[vertex.place] + length(sub(other.position, vertex.position))
      if distance < 0.99 * (distances[other.place] or math.huge) then
        distances[other.place], queue[#queue + 1] = distance, other
      end
    end
  end
  piece.length = select(
    2,
    range_of(piece, function(vertex)
      return distances[vertex.place]
    end)
  )
  for _, vertex in ipairs(piece.vertices) do
    vertex.along = distances[vertex.place] / math.max(piece.length, 1e-30)
  end
end

---Gives each vertex its `along`. A piece that leaves doubt runs as most do in the texture.
---@param pieces tousle.Piece[]
---@param skull tousle.Skull
local function find_directions(pieces, skull)
  local mapped, upright, falling, axes, rises = {}, 0, { 0, 0 }, {}, {}
  for _, piece in ipairs(pieces) do
    local across, down = util.unpack(piece.reach)
    if piece.seamed or math.min(across, down) < 1e-9 then
      run_from_root(piece, skull)
    else
      mapped[#mapped + 1] = piece
      upright = upright + (1.5 * down - across) / (down + across)
    end
  end
  for index, piece in ipairs(mapped) do
    local usual = upright >= 0 and 2 or 1
    local axis = piece.reach[3 - usual] > 2.5 * piece.reach[usual] and 3 - usual or usual
    axes[index], rises[index] = axis, rise(piece, axis, skull)
    falling[axis] = falling[axis] + rises[index] * piece.reach[axis]
  end
  for index, piece in ipairs(mapped) do
    local axis = axes[index]
    local low, range = range_of(piece, uv_axis(axis))
    local forward = (math.abs(rises[index]) > 0.25 and rises[index] or falling[axis]) >= 0
    piece.length = piece.reach[axis]
    for _, vertex in ipairs(piece.vertices) do
      local share = (vertex.uv[axis] - low) / range
      vertex.along = forward and share or 1 - share
    end
  end
end

---@param vertex tousle.PieceVertex
---@return number
local function along_of(vertex)
  return vertex.along
end

---Turns a piece to face away from the head. Returns each place's normal and direction of flow.
---@param piece tousle.Piece
---@param skull tousle.Skull
---@param flow fun(vertex: tousle.PieceVertex): number
---@return table<integer, number[]> normals
---@return table<tousle.PieceVertex, number[]> ways
local function frames_of(piece, skull, flow)
  local normals, ways, facing = {}, {}, 0
  for _, triangle in ipairs(piece.triangles) do
    facing = facing + dot(normal_of(triangle), sub(triangle[1].position, skull.center))
  end
  for _, triangle in ipairs(piece.triangles) do
    if facing < 0 then
      triangle[2], triangle[3] = triangle[3], triangle[2]
    end
    local normal, way = normal_of(triangle), gradient(triangle, flow)
    for _, vertex in ipairs(triangle) do
      normals[vertex.place] = add(normals[vertex.place] or { 0, 0, 0 }, normal)
      ways[vertex] = add(ways[vertex] or { 0, 0, 0 }, way)
    end
  end
  return normals, ways
end

---The strength of sway grows with the length that hangs free, as that of made cards does.
---@param piece tousle.Piece
---@param skull tousle.Skull
---@return table<tousle.PieceVertex, number>
local function strengths_of(piece, skull)
  local order, numbers, strengths = util.merge(piece.vertices), {}, {}
  for number, vertex in ipairs(order) do
    numbers[vertex] = number
  end
  table.sort(order, function(a, b)
    return a.along < b.along or a.along == b.along and numbers[a] < numbers[b]
  end)
  local free, passed = 0, 0
  for _, vertex in ipairs(order) do
    local away = length(sub(vertex.position, skull.center)) / skull.radius
    local loose = math.max(0, math.min((away - 1.15) / 0.35, 1))
    free = free + (vertex.along - passed) * piece.length / (2.4 * skull.radius) * loose
    strengths[vertex], passed = math.min(1.3 * free * free / (free + 0.4), 1) * loose, vertex.along
  end
  return strengths
end

---Where a head would be under this hair, if there is none to measure.
---@param corners number[]
---@return tousle.Skull
function modelled.guess_skull(corners)
  local low, high = { math.huge, math.huge, math.huge }, { -math.huge, -math.huge, -math.huge }
  for at = 1, #corners, 6 do
    for k = 1, 3 do
      low[k], high[k] = math.min(low[k], corners[at + k]), math.max(high[k], corners[at + k])
    end
  end
  local radius = math.max(0.45 * math.min(high[1] - low[1], high[3] - low[3]), 1e-3)
  local middle = scale(add(low, high), 0.5)
  return { center = { middle[1], high[2] - 1.1 * radius, middle[3] }, radius = radius }
end

---The `vertices`, `corners` and `pieces` that the core takes.
---@param corners number[] from `core.mesh_corners`
---@param skull tousle.Skull
---@param color number[]
---@param by_uv boolean tangents follow the UVs, as an artist's normal and flow maps expect
---@return table
function modelled.read(corners, skull, color, by_uv)
  local pieces, made = split(corners), { vertices = {}, corners = {}, pieces = {} }
  local function put(list, numbers)
    for _, number in ipairs(numbers) do
      list[#list + 1] = number
    end
  end
  for _, piece in ipairs(pieces) do
    measure(piece)
  end
  find_directions(pieces, skull)
  for index, piece in ipairs(pieces) do
    local normals, ways = frames_of(piece, skull, by_uv and uv_axis(2) or along_of)
    local strengths, numbers, height = strengths_of(piece, skull), {}, 0
    local timing = 0.3 + 0.3 * (index * 0.618034 % 1)
    for number, vertex in ipairs(piece.vertices) do
      local out = sub(vertex.position, skull.center)
      local normal = unit(add(unit(normals[vertex.place], UP), scale(unit(out, UP), 0.5)), UP)
      local tangent = unit(cross(normal, ways[vertex]), unit(cross(UP, normal), { 1, 0, 0 }))
      for _, part in ipairs { vertex.position, normal, tangent, color, vertex.uv } do
        put(made.vertices, part)
      end
      put(made.vertices, { strengths[vertex], timing, vertex.along })
      numbers[vertex], height = number - 1, height + length(out) / #piece.vertices
    end
    for _, own in ipairs(piece.triangles) do
      put(made.corners, { numbers[own[1]], numbers[own[2]], numbers[own[3]] })
    end
    put(made.pieces, { #piece.vertices, #piece.triangles, height - skull.radius })
  end
  return made
end

return modelled
