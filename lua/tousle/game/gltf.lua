-- A model of cards as binary glTF 2.0, with its skin, morph targets, spring bones and clip.

local core = require "tousle.native"
local json = require "tousle.io.json"
local maths = require "tousle.game.maths"
local model = require "tousle.game.model"
local skeleton = require "tousle.game.skeleton"
local util = require "tousle.util"

local gltf = {}

local COMPONENTS = { f32 = 5126, i16 = 5123, i32 = 5125 }
local VERTICES, INDICES = 34962, 34963
local WIDTHS = { SCALAR = 1, VEC2 = 2, VEC3 = 3, VEC4 = 4, MAT4 = 16 }
local ALPHA_TEST = 0.3

---The maps that a file's material uses.
gltf.SHEETS = { "color", "normal", "anisotropy" }

---@class tousle.Gltf
---@field root table
---@field chunks string[]
---@field size integer
---@field textures table<string, table>
---@field nodes integer[] the node of each joint
local Gltf = {}
Gltf.__index = Gltf

---@param list string
---@param item table|string
---@return integer index from 0
function Gltf:add(list, item)
  self.root[list] = self.root[list] or {}
  table.insert(self.root[list], item)
  return #self.root[list] - 1
end

---@param bytes string
---@param target? integer
---@return integer
function Gltf:view(bytes, target)
  local view = { buffer = 0, byteOffset = self.size, byteLength = #bytes, target = target }
  table.insert(self.chunks, bytes .. ("\0"):rep(-#bytes % 4))
  self.size = self.size + #self.chunks[#self.chunks]
  return self:add("bufferViews", view)
end

---A number as a file of 32-bit floats has it.
---@param number number
---@return number
local function single(number)
  local a, b, c, d = core.pack("f32", { number }):byte(1, 4)
  local exponent, fraction = d % 128 * 2 + math.floor(c / 128), (c % 128 * 256 + b) * 256 + a
  local size = (fraction + (exponent > 0 and 2 ^ 23 or 0)) * 2 ^ (math.max(exponent, 1) - 150)
  return d < 128 and size or -size
end

---@param numbers number[]
---@param width integer
---@return table an accessor, with only its `min` and `max`
local function bounds(numbers, width)
  local min, max = {}, {}
  for index, number in ipairs(numbers) do
    local part = (index - 1) % width + 1
    min[part], max[part] =
      math.min(min[part] or number, number), math.max(max[part] or number, number)
  end
  return { min = util.map(min, single), max = util.map(max, single) }
end

---@param numbers number[]
---@param kind string
---@param details? { as?: string, target?: integer, bounded?: boolean }
---@return integer
function Gltf:accessor(numbers, kind, details)
  details = details or {}
  local accessor = details.bounded and bounds(numbers, WIDTHS[kind]) or {}
  accessor.type, accessor.count = kind, #numbers / WIDTHS[kind]
  accessor.componentType = COMPONENTS[details.as or "f32"]
  accessor.bufferView = self:view(core.pack(details.as or "f32", numbers), details.target)
  return self:add("accessors", accessor)
end

---@param cards any
---@param uris? table<string, string> the files of the maps; without them, the maps are held within
---@param place tousle.Place
function Gltf:maps(cards, uris, place)
  self:add("samplers", { magFilter = 9729, minFilter = 9987, wrapS = 33071, wrapT = 33071 })
  for _, sheet in ipairs(gltf.SHEETS) do
    local image = { name = "hair_" .. sheet, mimeType = "image/png" }
    if uris then
      image.uri = uris[sheet]:gsub("[^%w._~-]", function(byte)
        return ("%%%02X"):format(byte:byte())
      end)
    else
      image.bufferView = self:view(model.picture(cards, sheet, place))
    end
    self.textures[sheet] =
      { index = self:add("textures", { sampler = 0, source = self:add("images", image) }) }
  end
  self:add("extensionsUsed", "KHR_materials_anisotropy")
  self:add("extensionsUsed", "KHR_materials_specular")
end

---@param material tousle.GameMaterial
---@param alpha string
---@return integer
function Gltf:material(material, alpha)
  local tint = material.tint
  local surface = { baseColorFactor = { tint[1], tint[2], tint[3], 1 }, metallicFactor = 0 }
  local made = { name = material.name, doubleSided = true, pbrMetallicRoughness = surface }
  if material.plain then return self:add("materials", made) end
  surface.baseColorTexture, surface.roughnessFactor = self.textures.color, 0.45
  made.alphaMode, made.alphaCutoff = alpha:upper(), alpha == "mask" and ALPHA_TEST or nil
  made.normalTexture = self.textures.normal
  made.extensions = {
    KHR_materials_anisotropy = {
      anisotropyStrength = 0.8,
      anisotropyTexture = self.textures.anisotropy,
    },
    KHR_materials_specular = { specularFactor = 0.6 },
  }
  return self:add("materials", made)
end

---A target holds only the vertices that it moves.
---@param morph { vertices: integer[], shifts: number[] }
---@param count integer of all the vertices
---@return table
function Gltf:target(morph, count)
  local accessor = bounds(morph.shifts, 3)
  for axis = 1, #morph.vertices < count and 3 or 0 do
    accessor.min[axis], accessor.max[axis] =
      math.min(accessor.min[axis], 0), math.max(accessor.max[axis], 0)
  end
  accessor.type, accessor.count, accessor.componentType = "VEC3", count, COMPONENTS.f32
  local indices = self:view(core.pack("i32", morph.vertices))
  accessor.sparse = {
    count = #morph.vertices,
    indices = { bufferView = indices, componentType = COMPONENTS.i32 },
    values = { bufferView = self:view(core.pack("f32", morph.shifts)) },
  }
  return { POSITION = self:add("accessors", accessor) }
end

---@param mesh tousle.GameMesh
---@param slots table<integer, integer> each joint's place in the skin
---@param alpha string
---@return integer
function Gltf:mesh(mesh, slots, alpha)
  local function array(numbers, kind, as)
    return numbers
      and self:accessor(
        numbers,
        kind,
        { as = as, target = VERTICES, bounded = numbers == mesh.position }
      )
  end
  local joints, weights = mesh.skin and {}, mesh.skin and {}
  for vertex, own in ipairs(mesh.skin or {}) do
    for k = 1, 4 do
      local hold = own.holds[k]
      joints[4 * vertex - 4 + k], weights[4 * vertex - 4 + k] =
        hold and slots[hold[1]] or 0, hold and hold[2] or 0
    end
  end
  local attributes, count = {}, #mesh.position / 3
  attributes.POSITION = array(mesh.position, "VEC3")
  attributes.NORMAL = array(mesh.normal, "VEC3")
  attributes.TANGENT = array(mesh.tangent, "VEC4")
  attributes.TEXCOORD_0 = array(mesh.uv, "VEC2")
  attributes.TEXCOORD_1 = array(mesh.sway, "VEC2")
  attributes.COLOR_0 = array(mesh.color, "VEC3")
  attributes.JOINTS_0 = array(joints, "VEC4", "i16")
  attributes.WEIGHTS_0 = array(weights, "VEC4")
  local made, targets, names = { name = mesh.name, primitives = {}, weights = {} }, {}, {}
  for index, morph in ipairs(mesh.morphs) do
    targets[index], names[index], made.weights[index] =
      self:target(morph, count), morph.name, morph.weight
  end
  made.extras = names[1] and { targetNames = names }
  local details = { as = count > 65535 and "i32" or "i16", target = INDICES }
  made.primitives[1] = {
    attributes = attributes,
    targets = targets,
    indices = self:accessor(mesh.indices, "SCALAR", details),
    material = self:material(mesh.material, mesh.solid and "mask" or alpha),
  }
  return self:add("meshes", made)
end

---@param node table
---@param parent? integer a joint
---@return integer
function Gltf:node(node, parent)
  local index, above = self:add("nodes", node), parent and self.root.nodes[self.nodes[parent] + 1]
  node.children = {}
  table.insert(above and above.children or self.root.scenes[1].nodes, index)
  return index
end

---@param scale number
---@return number[]?
local function scaling(scale)
  return scale ~= 1 and { scale, scale, scale } or nil
end

---@param joints tousle.Joint[]
---@return table<integer, integer> slots
function Gltf:skin(joints)
  local matrices, members, slots = {}, {}, {}
  for index, joint in ipairs(joints) do
    local translation, rotation, scale = skeleton.relative(joints, index)
    self.nodes[index] = self:node(
      { name = joint.name, translation = translation, rotation = rotation, scale = scaling(scale) },
      joint.parent
    )
    if not joint.plain then
      slots[index], members[#members + 1] = #members, self.nodes[index]
      for _, number in ipairs(skeleton.matrix(joint, true)) do
        matrices[#matrices + 1] = number
      end
    end
  end
  self:add("skins", { joints = members, inverseBindMatrices = self:accessor(matrices, "MAT4") })
  return slots
end

---Readers differ on whether a node's scale applies to a radius, so no collider is on a scaled node.
---@param collider { joint: integer, from: number[], to: number[], radius: number }
---@param number integer
---@param joints tousle.Joint[]
---@return table
function Gltf:collider(collider, number, joints)
  local joint, node = joints[collider.joint], self.nodes[collider.joint]
  if joint.scale ~= 1 then
    node = self:node(
      { name = "hair_collider_" .. number, scale = scaling(1 / joint.scale) },
      collider.joint
    )
    joint = util.merge(joint, { scale = 1 })
  end
  local shape = { offset = skeleton.inside(joint, collider.from), radius = collider.radius }
  if maths.distance(collider.from, collider.to) == 0 then
    return { node = node, shape = { sphere = shape } }
  end
  shape.tail = skeleton.inside(joint, collider.to)
  return { node = node, shape = { capsule = shape } }
end

---@param bones tousle.Skeleton
function Gltf:springs(bones)
  local extension, all = { specVersion = "1.0" }, {}
  extension.colliders = util.map(bones.colliders, function(collider, index)
    all[index] = index - 1
    return self:collider(collider, index, bones.joints)
  end)
  extension.colliderGroups = all[1] and { { name = "body", colliders = all } }
  extension.springs = util.map(bones.chains, function(chain)
    local joints = util.map(chain.springs, function(joint, index)
      return {
        node = self.nodes[chain.first + index - 1],
        hitRadius = joint.radius,
        stiffness = joint.stiffness,
        dragForce = joint.drag,
        gravityPower = joint.gravity,
        gravityDir = { 0, -1, 0 },
      }
    end)
    return {
      name = chain.name,
      joints = joints,
      colliderGroups = all[1] and { 0 },
      center = self.nodes[bones.center],
    }
  end)
  self.root.extensions = { VRMC_springBone = extension }
  self:add("extensionsUsed", "VRMC_springBone")
end

---@param clip { name: string, times: number[], turns: table<integer, number[][]>, error: number }
function Gltf:clip(clip)
  local animation = { name = clip.name, samplers = {}, channels = {} }
  local clock = self:accessor(clip.times, "SCALAR", { bounded = true })
  for index, joint in ipairs(util.sorted_keys(clip.turns)) do
    local numbers = {}
    for at = 0, 4 * #clip.times - 1 do
      numbers[at + 1] = clip.turns[joint][math.floor(at / 4) + 1][at % 4 + 1]
    end
    animation.samplers[index] = { input = clock, output = self:accessor(numbers, "VEC4") }
    animation.channels[index] =
      { sampler = index - 1, target = { node = self.nodes[joint], path = "rotation" } }
  end
  self:add("animations", animation)
  self.root.asset.extras = { clip_error = clip.error }
end

---@return string
function Gltf:bytes()
  self.root.buffers = { { byteLength = self.size } }
  local text = json.encode(self.root, { digits = 17, sparse = true })
  text = text .. (" "):rep(-#text % 4)
  return table.concat {
    "glTF" .. core.pack("i32", { 2, 28 + #text + self.size, #text }) .. "JSON",
    text,
    core.pack("i32", { self.size }) .. "BIN\0",
    table.concat(self.chunks),
  }
end

---The bytes of a GLB file.
---@param made tousle.Model
---@param options { alpha: string, maps?: table<string, string> } `maps` names files beside it
---@param place tousle.Place
---@return string
function gltf.encode(made, options, place)
  local root = {
    asset = { version = "2.0", generator = "Tousle " .. core.version },
    scene = 0,
    scenes = { { nodes = {} } },
  }
  local document =
    setmetatable({ root = root, chunks = {}, size = 0, textures = {}, nodes = {} }, Gltf)
  local bones = made.skeleton
  for index, mesh in ipairs(made.meshes) do
    document:node {
      name = mesh.name,
      mesh = index - 1,
      skin = bones and 0,
      extras = { sway_pivot = made.rig.pivot },
    }
  end
  local slots = bones and document:skin(bones.joints) or {}
  if not made.meshes[1].material.plain then document:maps(made.cards, options.maps, place) end
  for _, mesh in ipairs(made.meshes) do
    document:mesh(mesh, slots, options.alpha)
  end
  if bones and bones.sprung then document:springs(bones) end
  if made.clip then document:clip(made.clip) end
  return document:bytes()
end

return gltf
