-- Cages, heads and an independent Catmull-Clark, for the specs of scalps and surfaces.

local support = require "support"
local tousle = require "tousle"

local surfaces = {}

-- The mean of the listed points.
local function mean(points, numbers)
  local sum = { 0, 0, 0 }
  for _, number in ipairs(numbers) do
    for axis = 1, 3 do
      sum[axis] = sum[axis] + points[number][axis] / #numbers
    end
  end
  return sum
end

local function mix(a, p, b, q, c, r)
  return {
    a * p[1] + b * q[1] + c * r[1],
    a * p[2] + b * q[2] + c * r[2],
    a * p[3] + b * q[3] + c * r[3],
  }
end

-- One step of Catmull and Clark's rules on a closed cage.
function surfaces.refine(cage)
  local old, points, faces, centres, edges, around, ring = cage.points, {}, {}, {}, {}, {}, {}
  for v in ipairs(old) do
    points[v], around[v], ring[v] = false, {}, {}
  end
  for f, face in ipairs(cage.faces) do
    centres[f] = mean(old, face)
    for k, v in ipairs(face) do
      table.insert(around[v], f)
      table.insert(ring[v], face[k % #face + 1])
      edges[v * #old + face[k % #face + 1]] = f
    end
  end
  for v, point in ipairs(old) do
    local n = #ring[v]
    points[v] = mix((n - 2) / n, point, 1 / n, mean(old, ring[v]), 1 / n, mean(centres, around[v]))
  end
  local made = {}
  local function edge_point(a, b)
    local there, back = a * #old + b, b * #old + a
    if not made[there] then
      local beside = mean(centres, { edges[there], edges[back] })
      points[#points + 1] = mix(0.25, old[a], 0.25, old[b], 0.5, beside)
      made[there], made[back] = #points, #points
    end
    return made[there]
  end
  for f, face in ipairs(cage.faces) do
    points[#points + 1] = centres[f]
    local centre = #points
    for k, v in ipairs(face) do
      local after, before = face[k % #face + 1], face[(k - 2) % #face + 1]
      faces[#faces + 1] = { v, edge_point(v, after), centre, edge_point(before, v) }
    end
  end
  return { points = points, faces = faces }
end

-- The cage refined some times, with each vertex then moved to its limit (Halstead's mask).
function surfaces.limit(cage, levels)
  for _ = 1, levels do
    cage = surfaces.refine(cage)
  end
  local near, across, points = {}, {}, {}
  for _, face in ipairs(cage.faces) do
    for k, v in ipairs(face) do
      near[v], across[v] = near[v] or {}, across[v] or {}
      table.insert(near[v], face[k % 4 + 1])
      table.insert(across[v], face[(k + 1) % 4 + 1])
    end
  end
  for v, point in ipairs(cage.points) do
    local n, edges, corners = #near[v], mean(cage.points, near[v]), mean(cage.points, across[v])
    points[v] = mix(n / (n + 5), point, 4 / (n + 5), edges, 1 / (n + 5), corners)
  end
  return { points = points, faces = cage.faces }
end

-- The same faces and UVs, with each point put through a function.
function surfaces.mapped(parts, move)
  local points = {}
  for index, p in ipairs(parts.points) do
    points[index] = move(p[1], p[2], p[3])
  end
  return { points = points, faces = parts.faces, uvs = parts.uvs }
end

-- Vertices 1 to 4 go round the bottom, and 5 to 8 are above them.
function surfaces.cube(half)
  local points = {}
  for index, corner in ipairs { { -1, -1 }, { -1, 1 }, { 1, 1 }, { 1, -1 } } do
    points[index] = { half * corner[1], -half, half * corner[2] }
    points[index + 4] = { half * corner[1], half, half * corner[2] }
  end
  local faces = { { 4, 3, 2, 1 }, { 5, 6, 7, 8 } }
  for k = 1, 4 do
    faces[k + 2] = { k, k % 4 + 1, k % 4 + 5, k + 4 }
  end
  return { points = points, faces = faces }
end

-- A mesh's points, faces and the UVs of each face's corners, by way of a file.
function surfaces.parts(mesh)
  local path, points, faces, uvs, face_uvs = support.folder() .. "/mesh.obj", {}, {}, {}, {}
  mesh:save(path)
  for kind, rest in support.read(path):gmatch("\n(%a+) ([^\n]*)") do
    local row, corner_uvs = {}, {}
    for first, second in rest:gmatch("([^ /]+)/?(%S*)") do
      row[#row + 1], corner_uvs[#row + 1] = tonumber(first), uvs[tonumber(second) or 0]
    end
    local list = ({ v = points, vt = uvs, f = faces })[kind]
    if list then list[#list + 1] = row end
    if kind == "f" then face_uvs[#faces] = corner_uvs end
  end
  return { points = points, faces = faces }, face_uvs
end

-- The greatest distance of any root from a mesh.
function surfaces.gap(hair, mesh)
  return tousle.expect(hair, { root_gap = 1e3, body = mesh }).root_gap
end

local HEADS = {
  sintel = { "sintel.obj", {} },
  ict = { "ict_generic_neutral.obj", { unit = "cm" } },
  lee = { "LeePerrySmith.glb", { unit = 0.047 } },
  makehuman = { "makehuman_base.obj", { unit = "dm", parts = "body" } },
}

surfaces.heads = { "mannequin", "sintel", "ict", "lee", "makehuman" }

function surfaces.head(name)
  if name == "mannequin" then return tousle.mannequin() end
  return tousle.mesh(support.data("heads/" .. HEADS[name][1]), HEADS[name][2])
end

return surfaces
