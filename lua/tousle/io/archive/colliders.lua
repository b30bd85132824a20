-- The colliders that moving hair has met, in a .tousle file. A mesh is a track. Any other kind is its
-- members at each of the file's times, or just once if they never change.

local colliders = require "tousle.motion.colliders"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local recordings = require "tousle.io.recordings"
local space = require "tousle.io.space"
local util = require "tousle.util"

local stored = {}

---@class tousle.StoredCollider
---@field track? string the name of a mesh's track
---@field samples? table[] the members of another kind

---Stores the colliders of some hair at one of the file's times. Those of the first start the lists.
---@param manifest tousle.Manifest
---@param node tousle.Node
---@param index integer
---@param put fun(data: any): integer
function stored.add(manifest, node, index, put)
  local list = colliders.met(node, manifest.times[index])
  if index == 1 and #list > 0 then manifest.colliders = {} end
  for number, met in ipairs(list) do
    local mesh = met.shape.mesh and met.shape.mesh._node
    local entry = manifest.colliders[number] or { track = mesh and "collider" .. number }
    manifest.colliders[number] = entry
    if not mesh then
      entry.samples = entry.samples or {}
      entry.samples[index] = colliders.members(met.shape)
    elseif index == 1 then
      local samples = (mesh.posed or mesh.animated)
        and { put(graph.data(mesh, met.seconds, false)) }
      manifest.tracks[entry.track] =
        { type = "mesh", rest = put(graph.data(mesh)), samples = samples or nil }
    elseif mesh.animated then
      manifest.tracks[entry.track].samples[index] = put(graph.data(mesh, met.seconds, false))
    end
  end
end

---Keeps one sample of each collider that never changes.
---@param manifest tousle.Manifest
---@param node tousle.Node
function stored.finish(manifest, node)
  for _, entry in ipairs(manifest.colliders or {}) do
    local texts = {}
    for _, members in ipairs(entry.samples or {}) do
      texts[select(2, graph.sample(node, members))] = true
    end
    if #util.sorted_keys(texts) == 1 then entry.samples = { entry.samples[1] } end
  end
end

---Whether a manifest's `colliders` are well formed.
---@param manifest tousle.Manifest
---@return boolean
function stored.is_sound(manifest)
  local list, times = manifest.colliders or {}, manifest.times or {}
  if type(list) ~= "table" then return false end
  for _, entry in ipairs(list) do
    if type(entry) ~= "table" then return false end
    local samples = entry.samples --[[@as table]]
    if entry.track then
      if (manifest.tracks[entry.track] or {}).type ~= "mesh" then return false end
    else
      local kind = type(samples) == "table"
        and type(samples[1]) == "table"
        and colliders.kind(samples[1])
      local options = kind and kind.options
      if not options or (#samples ~= 1 and #samples ~= #times) then return false end
      for index = 1, #samples do
        local members = samples[index]
        if type(members) ~= "table" or not pcall(op.check, {}, options, members) then
          return false
        end
        for _, option in ipairs(options) do
          if not members[option.name] then return false end
        end
      end
    end
  end
  return true
end

---@param from any a number or a vector
---@param to any
---@param fraction number
---@return any
local function between(from, to, fraction)
  if type(from) == "number" then return from + (to - from) * fraction end
  return util.map(from, function(part, axis)
    return between(part, to[axis], fraction)
  end)
end

---A member in our space. Places and lengths are scaled, and every vector is turned.
---@param value any
---@param option tousle.Option
---@param matrix? number[]
---@param unit number
---@return any
local function imported(value, option, matrix, unit)
  if not matrix then return value end
  if type(value) == "number" then return value * unit end
  return util.map({ 0, 4, 8 }, function(row)
    local part = matrix[row + 1] * value[1]
      + matrix[row + 2] * value[2]
      + matrix[row + 3] * value[3]
    return option.unit == "m" and part or part / unit
  end)
end

---The colliders of a file at any time, for the node that plays its hair.
---@param manifest tousle.Manifest
---@param node tousle.Node
---@param play fun(name: string): tousle.Node?
---@return fun(seconds: number): tousle.Met[]
function stored.player(manifest, node, play)
  local list, meshes, matrix = manifest.colliders or {}, {}, space.matrix(node.options, node)
  for number, entry in ipairs(list) do
    meshes[number] = entry.track and assert(play(entry.track)).value
  end
  return function(seconds)
    return util.map(list, function(entry, number)
      if entry.track then return { shape = { mesh = meshes[number] }, seconds = seconds } end
      local samples, shape, index, fraction = entry.samples, {}, 1, 0.0
      if #samples > 1 then
        index, fraction = recordings.bracket(manifest.times, seconds)
      end
      local from, to = samples[index], samples[index + 1] or samples[index]
      for _, option in ipairs(assert(colliders.kind(from)).options) do
        local value = between(from[option.name], to[option.name], fraction)
        shape[option.name] = imported(value, option, matrix, node.options.unit or 1)
      end
      return { shape = shape }
    end)
  end
end

return stored
