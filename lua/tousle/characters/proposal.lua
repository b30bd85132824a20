-- How a file's character is best read: the unit, axes and parts that give it an upright, life-size
-- head with nothing on it. `tousle info` prints this, and `unit = "auto"` takes it.

local characters = require "tousle.characters"
local clues = require "tousle.groom.head_clues"
local core = require "tousle.native"
local formats = require "tousle.io.formats"
local graph = require "tousle.graph"
local search = require "tousle.groom.head_search"
local space = require "tousle.io.space"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local proposal = {}

---@class tousle.Proposal: tousle.Convention
---@field parts? string[] absent if all of them are wanted
---@field bare? boolean whether the head is covered by something that `parts` cannot name
---@field sure boolean whether a head was plainly found; the rest is a guess if not

-- The axes that are tried as up after the file's own, and the points that a head needs along one.
local UPS, PLAIN = { "y", "z", "-z", "x", "-x", "-y" }, 1.5

-- Metres: a head's radius, if it is life-size and if it is a cartoon's; and the height of a figure.
local LIFE_SIZE, CARTOON, STANDING = { 0.075, 0.14 }, { 0.04, 0.6 }, { 0.5, 2.7 }

---@param value number
---@param range number[]
---@return boolean
local function within(value, range)
  return value >= range[1] and value <= range[2]
end

---The file's own unit if that gives a person's size, or else a usual one, or else any that does.
---@param found table the head, measured in the file's numbers
---@param stated number
---@return number
local function unit_for(found, stated)
  if within(found.radius * stated, CARTOON) and within(found.height * stated, STANDING) then
    return stated
  end
  for _, unit in ipairs { stated, 1, 0.01, 0.001, 0.1, 0.0254 } do
    if within(found.radius * unit, LIFE_SIZE) then return unit end
  end
  local whole = found.height > 6 * found.radius and found.height < 20 * found.radius
  return tonumber(("%.2g"):format(whole and 1.75 / found.height or 0.1 / found.radius)) or stated
end

---The fewest objects, groups or materials that hold all of the body and leave out the most else.
---@param mesh any
---@param body any the mesh without what covers its head
---@return string[]? parts
---@return boolean bare whether they hold more than the body
local function parts_for(mesh, body)
  local info, kept = core.mesh_info(mesh), core.mesh_named_faces(body)
  local all, listed, faces = core.mesh_named_faces(mesh), 0, core.mesh_info(body).faces
  local best, fewest, bare = nil, info.faces, faces < info.faces
  for _, kind in ipairs { "objects", "groups", "materials" } do
    local names, named, taken, of_body = {}, 0, 0, 0
    for index, name in ipairs(info[kind]) do
      local own = kept[listed + index]
      named = named + own
      if own > 0 and (clues.of_part(name) ~= clues.PROP or 2 * own > faces) then
        names[#names + 1], taken, of_body = name, taken + all[listed + index], of_body + own
      end
    end
    listed = listed + #info[kind]
    if named == faces and taken > 0 and taken < fewest then
      best, fewest, bare = names, taken, taken > of_body
    end
  end
  return best, bare
end

---Whether a figure plainly stands under this head. An animal that is put on end does not: it is
---deep, and has its muzzle or all of its head above what was found.
---@param found table
---@return boolean
local function stands(found)
  local is_slim = found.height > 1.8 * found.depth or found.eye[1] > 0
  local is_high = found.headroom < (found.height > 3 * found.depth and 6 or 3)
  return is_high and (found.is_human or is_slim and found.points >= PLAIN)
end

---@param source tousle.Value a mesh that is read with `space.AS_STORED`
---@param given tousle.Convention what the user says, which is not questioned
---@return tousle.Proposal
function proposal.of(source, given)
  local node = characters.trace(source._node).source
  local mesh, motion, stated =
    graph.data(node), characters.own_motion(node), characters.stated(node)
  local usual = util.merge(stated, given)
  local function look(up, facing)
    local matrix = space.matrix({ up = up, facing = facing, handed = usual.handed }, node)
    local turned = matrix and task.await(core.mesh_transform(mesh, { matrix = matrix }), node)
    return { found = search.find(turned or mesh, motion, {}, node), up = up, matrix = matrix }
  end
  local function merit(found)
    return found.is_human and found.doubt ~= "place" and 2 or not found.doubt and 1 or 0
  end
  local own = usual.up or "y"
  local best = look(own, (given.facing or not given.up) and usual.facing or nil)
  for _, up in ipairs(not given.up and UPS or {}) do
    if best.found.is_human or not best.found.doubt and best.found.points >= 2 * PLAIN then break end
    if up ~= own and up:sub(-1) ~= (given.facing or ""):sub(-1) then
      local other = look(up, given.facing)
      -- Another axis needs a person's face, or must stand up a figure that was lying down. Only a
      -- file without a rig, which has not stated its axes, may be wrong in other ways.
      local may = other.found.is_human
        or best.found.height < 0.45 * other.found.height
        or not motion and best.found.doubt ~= "face"
      if may and stands(other.found) and merit(other.found) > merit(best.found) then
        best = other
      end
    end
  end
  local found = best.found
  local made = { up = best.up, sure = merit(found) > 0, unit = stated.unit or 1 }
  made.facing = given.facing or space.axis_in_file(best.matrix, found.way)
  if found.doubt ~= "shape" then made.unit = unit_for(found, made.unit) end
  if found.doubt ~= "shape" and found.doubt ~= "place" then
    made.parts, made.bare = parts_for(mesh, task.await(core.mesh_keep(mesh, found.bare), node))
  end
  return made
end

---A proposal as it would be written in a script.
---@param made tousle.Proposal
---@return string
function proposal.text(made)
  local unit = ("%g"):format(made.unit)
  for name, metres in pairs(space.UNITS) do
    if math.abs(made.unit / metres - 1) < 1e-6 then unit = ('"%s"'):format(name) end
  end
  local parts = made.parts
    and util.map(made.parts, function(name)
      return ("%q"):format(name)
    end)
  return ('{ unit = %s, up = "%s", facing = "%s"%s }%s'):format(
    unit,
    made.up,
    made.facing,
    parts and (", parts = { %s }"):format(table.concat(parts, ", ")) or "",
    made.bare and ", then bare {}" or ""
  )
end

---Reads a mesh as proposed, but for the options that are given.
---@param path string
---@param options table those of `tousle.mesh`, with `unit = "auto"`
---@return tousle.Value
function proposal.read(path, options)
  local stored = formats.mesh(path, util.merge(space.AS_STORED, { parts = options.parts }))
  local given = formats.mesh(path, util.merge(options, { unit = 1 }))._node.options
  local made = task.finish(function()
    return proposal.of(stored, { up = given.up, facing = given.facing, handed = given.handed })
  end)
  local taken = { unit = made.unit, up = made.up, facing = made.facing }
  local mesh = formats.mesh(path, util.merge(util.merge({ parts = made.parts }, options), taken))
  return made.bare and not options.parts and mesh:bare {} or mesh
end

return proposal
