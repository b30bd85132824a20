-- The public characters with model-labelled landmarks, and variants of them whose landmarks follow.

local support = require "support"
local surfaces = require "support.surfaces"
local tousle = require "tousle"
local untidy = require "support.untidy"
local util = require "tousle.util"

local people = {}

people.files = {
  "../characters/mesh2motion_human.glb",
  "crimsom_avatar.vrm",
  "demosthenes_bust.obj",
  "gdquest_mannequiny.glb",
  "kaykit_knight.glb",
  "m2m_mannequin_female.glb",
  "quaternius_dress.fbx",
  "quaternius_human.fbx",
  "quaternius_suit.fbx",
  "rocketbox_female09.fbx",
  "rocketbox_male01.fbx",
  "skull.obj",
  "smpl_man.obj",
}

-- The mesh, its landmarks, and its path.
function people.read(file, without_parts)
  local truth = require("dkjson").decode(support.read(support.data "people/truth.json"))[file]
  local options, path = util.merge(truth.options), support.data("people/" .. file)
  if without_parts then options.parts = nil end
  return tousle.mesh(path, options), truth, path
end

local function turned(point, degrees)
  local p = { point[1], point[2], point[3] }
  for axis = 1, 3 do
    local u, v, angle = axis % 3 + 1, (axis + 1) % 3 + 1, math.rad(degrees[axis])
    p[u], p[v] =
      p[u] * math.cos(angle) - p[v] * math.sin(angle),
      p[u] * math.sin(angle) + p[v] * math.cos(angle)
  end
  return p
end

-- The character with no skeleton or names, in other proportions, tilted, and left untidy. Only a
-- person's profile shows a pitch, so other heads are pitched less than the limit allows for.
function people.vary(mesh, truth, seed, has_profile)
  local random = untidy.random(seed)
  local function within(reach)
    return reach * (2 * random() - 1)
  end
  local scale = { 1 + within(0.12), 1.04 + within(0.14), 1 + within(0.08) }
  local turn = { within(has_profile and 12 or 4), within(15), within(10) }
  local function stretched(p)
    return { p[1] * scale[1], p[2] * scale[2], p[3] * scale[3] }
  end
  local parts = surfaces.parts(mesh)
  parts.points = util.map(parts.points, function(point)
    return turned(stretched(point), turn)
  end)
  local state = untidy.names[math.ceil(random() * #untidy.names)]
  local centre, radius = stretched(truth.cranium_centre), truth.cranium_radius * scale[3]
  centre[2] = centre[2] + truth.cranium_radius * scale[2] - radius
  local varied = {
    cranium_centre = turned(centre, turn),
    cranium_radius = radius,
    brow = truth.brow and turned(stretched(truth.brow), turn),
    tilt = { truth.tilt[1] + turn[1], truth.tilt[2] + turn[2], truth.tilt[3] + turn[3] },
    note = ("%s, scaled %.2f %.2f %.2f, turned %.0f %.0f %.0f"):format(
      state,
      scale[1],
      scale[2],
      scale[3],
      turn[1],
      turn[2],
      turn[3]
    ),
  }
  return tousle.mesh(untidy[state](parts, random)), varied
end

local function bump(way, spread, height)
  return function(p)
    local length = support.distance(p, { 0, 0, 0 })
    local near = (support.dot(p, way) / length / support.distance(way, { 0, 0, 0 }) - 1)
        / (1 - math.cos(spread))
      + 1
    local scale = length < 1.4 and near > 0 and 1 + height * math.sqrt(near) or 1
    return { p[1] * scale, p[2] * scale, p[3] * scale }
  end
end

local function shell(scale, offset, keeps)
  local ball, faces = support.sphere_parts(1, 24), {}
  local parts = surfaces.mapped(ball, function(x, y, z)
    return { x * scale[1] + offset[1], y * scale[2] + offset[2], z * scale[3] + offset[3] }
  end)
  for _, face in ipairs(ball.faces) do
    faces[#faces + 1] = (not keeps or keeps(parts.points[face[1]])) and face or nil
  end
  return { points = parts.points, faces = faces }
end

local function open_at_face(p)
  return p[2] > 0.45 or p[3] < 0.15
end

-- Things on a head, in cranium radii from its centre: what swells it, and pieces that it wears.
people.DRESS = {
  ["a top knot"] = { bump({ 0, 1, -0.2 }, 0.4, 0.8) },
  ["a bun"] = { bump({ 0, 0.5, -1 }, 0.45, 0.7) },
  ["horns"] = { bump({ 0.6, 1, 0.2 }, 0.25, 1.2), bump({ -0.6, 1, 0.2 }, 0.25, 1.2) },
  ["bunches"] = { bump({ 1, 0.5, -0.3 }, 0.35, 1), bump({ -1, 0.5, -0.3 }, 0.35, 1) },
  ["a wig"] = { shell({ 1.1, 1.7, 1.25 }, { 0, -0.4, -0.1 }, open_at_face) },
  ["an afro"] = { shell({ 1.7, 1.6, 1.7 }, { 0, 0.5, -0.3 }, open_at_face) },
  ["a top hat"] = { shell({ 0.9, 1.3, 1 }, { 0, 1.6, 0 }), shell({ 2, 0.08, 2 }, { 0, 0.6, 0 }) },
  ["a closed helmet"] = { shell({ 1.3, 1.6, 1.45 }, { 0, -0.25, 0 }) },
  ["a staff"] = { shell({ 0.15, 9, 0.15 }, { 4, -6, 2 }), shell({ 0.7, 0.7, 0.7 }, { 4, 3, 2 }) },
}

-- The character with no skeleton or names, wearing one of those.
function people.dress(parts, truth, name)
  local centre, radius = truth.cranium_centre, truth.cranium_radius
  local points = util.map(parts.points, function(p)
    return { (p[1] - centre[1]) / radius, (p[2] - centre[2]) / radius, (p[3] - centre[3]) / radius }
  end)
  local faces = util.merge(parts.faces)
  for _, item in ipairs(people.DRESS[name]) do
    local count = #points
    if type(item) == "function" then
      points = util.map(points, item)
    else
      for index, point in ipairs(item.points) do
        points[count + index] = point
      end
      for _, face in ipairs(item.faces) do
        faces[#faces + 1] = util.map(face, function(index)
          return index + count
        end)
      end
    end
  end
  return tousle.mesh(surfaces.mapped({ points = points, faces = faces }, function(x, y, z)
    return { centre[1] + radius * x, centre[2] + radius * y, centre[3] + radius * z }
  end))
end

-- What is outside the limits, and any warning, as text; empty if the head is found.
function people.faults(mesh, truth)
  local faults, radius = {}, truth.cranium_radius
  local function check(name, miss, limit)
    if math.abs(miss) > limit then faults[#faults + 1] = ("%s is %.2f out"):format(name, miss) end
  end
  local warnings = support.warnings(function()
    local scalp = mesh:scalp { features = "eyebrows" }
    local head = scalp:landmarks()
    check("the centre", support.distance(head.center, truth.cranium_centre) / radius, 0.25)
    check("the radius", head.radius / radius - 1, 0.2)
    for axis = 1, 3 do
      check("tilt " .. axis, head.tilt[axis] - truth.tilt[axis], 10)
    end
    if not truth.brow then return end
    local hair, up, height =
      scalp:guides { count = 40, points = 2 }, turned({ 0, 1, 0 }, truth.tilt), 0
    for i = 1, 40 do
      height = height + support.dot(hair:strand(i).points[1], up) / 40
    end
    check("the brow", (height - support.dot(truth.brow, up)) / radius, 0.2)
  end)
  return table.concat(faults, "; ") .. warnings
end

return people
