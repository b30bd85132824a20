-- Cards as binary glTF 2.0: one mesh and material, with a skin, spring bones and a clip if they have
-- them. The core packs the arrays, and this file describes them.

local core = require "tousle.native"
local errors = require "tousle.errors"
local takes = require "tousle.game.takes"
local graph = require "tousle.graph"
local json = require "tousle.io.json"
local maths = require "tousle.game.maths"
local op = require "tousle.graph.op"
local render = require "tousle.render"
local skeleton = require "tousle.game.skeleton"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local gltf = {}

local FLOAT, U16, U32 = 5126, 5123, 5125
local VERTICES, INDICES = 34962, 34963
local WIDTHS = { SCALAR = 1, VEC2 = 2, VEC3 = 3, VEC4 = 4, MAT4 = 16 }
local MOST_VARIETY = 0.4 -- of colour, before one tint no longer does for all the hair
local MOST_FRAMES = 20000

---@type tousle.Option[]
gltf.options = {
  op.choice(
    "alpha",
    { "mask", "blend" },
    { default = "mask", doc = "Whether the material is alpha-tested at 0.5, or blended." }
  ),
  op.choice("vertex_color", { "auto", "none", "hair", "sway" }, {
    default = "auto",
    doc = "What COLOR_0 holds. 'auto' is the hair's colour if it has several; 'sway' is strength in "
      .. "red and timing in blue, which tints a stock material.",
  }),
  op.text("clip", { default = "hair", doc = "The name of the animation that `frames` writes." }),
  op.boolean(
    "loop",
    { default = false, doc = "Make the animation's last frame the same as its first." }
  ),
}

---One sheet of the atlas of some cards, as the bytes of a PNG.
---@param cards any
---@param sheet "color"|"normal"|"flow"|"data"|"anisotropy"
---@param place tousle.Place
---@return string
function gltf.picture(cards, sheet, place)
  local atlas = core.cards_atlas(cards)
  local key = task.await(core.atlas_digest(atlas), place).digest
  return core.bytes_text(graph.shared({ "atlas png", key, sheet }, function()
    local across = sheet == "anisotropy"
    return task.await(
      core.atlas_png(atlas, { sheet = across and "flow" or sheet, across = across }),
      place
    )
  end))
end

---@class tousle.Gltf
---@field root table
---@field chunks string[]
---@field size integer
---@field place tousle.File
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

---@param bytes string
---@param kind string
---@param details? { componentType?: integer, min?: number[], max?: number[] }
---@param target? integer
---@return integer
function Gltf:accessor(bytes, kind, details, target)
  local accessor = util.merge(
    { type = kind, componentType = FLOAT, bufferView = self:view(bytes, target) },
    details
  )
  accessor.count = #bytes / WIDTHS[kind] / (accessor.componentType == U16 and 2 or 4)
  return self:add("accessors", accessor)
end

---@param cards any
---@param sheet string
---@return table
function Gltf:texture(cards, sheet)
  local image = { name = "hair_" .. sheet, mimeType = "image/png" }
  image.bufferView = self:view(gltf.picture(cards, sheet, self.place))
  return { index = self:add("textures", { sampler = 0, source = self:add("images", image) }) }
end

---@param cards any
---@param tint number[]
---@param options table
function Gltf:material(cards, tint, options)
  self:add("samplers", { magFilter = 9729, minFilter = 9987, wrapS = 33071, wrapT = 33071 })
  self:add("materials", {
    name = "hair",
    doubleSided = true,
    alphaMode = options.alpha:upper(),
    alphaCutoff = options.alpha == "mask" and 0.5 or nil,
    pbrMetallicRoughness = {
      baseColorFactor = { tint[1], tint[2], tint[3], 1 },
      baseColorTexture = self:texture(cards, "color"),
      metallicFactor = 0,
      roughnessFactor = 0.5,
    },
    normalTexture = self:texture(cards, "normal"),
    extensions = {
      KHR_materials_anisotropy = {
        anisotropyStrength = 0.8,
        anisotropyTexture = self:texture(cards, "anisotropy"),
      },
      KHR_materials_specular = { specularFactor = 0.35 },
    },
  })
  self:add("extensionsUsed", "KHR_materials_anisotropy")
  self:add("extensionsUsed", "KHR_materials_specular")
end

---@param cards any
---@param colors string "none", "hair" or "sway"
---@param tint number[]
---@param bones? tousle.Skeleton
---@param prop? any a mesh to write in place of the cards
function Gltf:mesh(cards, colors, tint, bones, prop)
  local function array(name, kind, component)
    local job = {
      array = name,
      prop = prop,
      tint = tint,
      head = bones and bones.head - 1,
      first = bones and bones.first - 1,
    }
    local bytes, bounds = task.await(core.cards_array(cards, job), self.place)
    local details = name == "position" and bounds or { componentType = component }
    return self:accessor(
      core.bytes_text(bytes),
      kind,
      details,
      name == "indices" and INDICES or VERTICES
    )
  end
  local attributes = {}
  attributes.POSITION = array("position", "VEC3")
  attributes.NORMAL = array("normal", "VEC3")
  if not prop then
    attributes.TANGENT = array("tangent", "VEC4")
    attributes.TEXCOORD_0 = array("uv", "VEC2")
    attributes.TEXCOORD_1 = array("sway", "VEC2")
  end
  attributes.COLOR_0 = colors ~= "none" and array(colors == "hair" and "tint" or "paint", "VEC3")
    or nil
  attributes.JOINTS_0 = bones and array("joints", "VEC4", U16)
  attributes.WEIGHTS_0 = bones and array("weights", "VEC4")
  local indices = array(
    "indices",
    "SCALAR",
    (prop and core.mesh_info(prop) or core.cards_info(cards)).positions > 65535 and U32 or U16
  )
  self:add(
    "meshes",
    { name = "hair", primitives = { { attributes = attributes, indices = indices, material = 0 } } }
  )
end

---The mesh is node 0, so each joint's node has its own number.
---@param joints tousle.Joint[]
function Gltf:skin(joints)
  local matrices, numbers = {}, {}
  for index, joint in ipairs(joints) do
    local parent = joints[joint.parent]
    numbers[index] = self:add("nodes", {
      name = joint.name,
      translation = skeleton.inside(parent, joint.position),
      rotation = maths.multiply(
        maths.inverse(parent and parent.rotation or maths.IDENTITY),
        joint.rotation
      ),
      children = {},
    })
    table.insert(
      parent and self.root.nodes[joint.parent + 1].children or self.root.scenes[1].nodes,
      index
    )
    for column, axis in ipairs { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 }, { 0, 0, 0 } } do
      local part = column < 4 and maths.unturn(joint.rotation, axis) or skeleton.inside(joint, axis)
      for row = 1, 4 do
        matrices[#matrices + 1] = part[row] or column == 4 and 1 or 0
      end
    end
  end
  local inverses = self:accessor(core.floats_text(matrices), "MAT4")
  self.root.nodes[1].skin =
    self:add("skins", { joints = numbers, skeleton = 1, inverseBindMatrices = inverses })
end

---@param rig table
---@param bones tousle.Skeleton
function Gltf:springs(rig, bones)
  local extension, node, all = { specVersion = "1.0" }, bones.first - 1, {}
  extension.colliders = util.map(rig.capsules, function(capsule, index)
    local holder = bones.holder(capsule.anchor)
    local joint = bones.joints[holder]
    all[index] = index - 1
    local shape = { offset = skeleton.inside(joint, capsule.from), radius = capsule.radius }
    if table.concat(capsule.from) == table.concat(capsule.to) then
      return { node = holder, shape = { sphere = shape } }
    end
    shape.tail = skeleton.inside(joint, capsule.to)
    return { node = holder, shape = { capsule = shape } }
  end)
  extension.colliderGroups = all[1] and { { name = "body", colliders = all } }
  extension.springs = util.map(rig.chains, function(chain, number)
    local joints = util.map(chain, function(joint)
      node = node + 1
      return {
        node = node,
        hitRadius = joint.radius,
        stiffness = joint.stiffness,
        dragForce = joint.drag,
        gravityPower = joint.gravity,
        gravityDir = { 0, -1, 0 },
      }
    end)
    return {
      name = ("hair_%02d"):format(number),
      joints = joints,
      colliderGroups = all[1] and { 0 },
    }
  end)
  self.root.extensions = { VRMC_springBone = extension }
  self:add("extensionsUsed", "VRMC_springBone")
end

---Only the hair's bones are keyed, so the clip plays over the character's own, wherever that goes.
---@param take tousle.Take
---@param bones tousle.Skeleton
---@return number error metres
function Gltf:clip(take, bones)
  local frames = #take.times
  local job = takes.take({ takes.shoot(take.node.value, take.times) }, self.place)
  job.loop, job.parent = take.options.loop, bones.joints[bones.head].rotation
  local turns, result = task.await(core.cards_clip(graph.data(take.node), job), self.place)
  local times = util.map(take.times, function(seconds)
    return seconds - take.times[1]
  end)
  local bytes, animation =
    core.bytes_text(turns), { name = take.options.clip, samplers = {}, channels = {} }
  local clock =
    self:accessor(core.floats_text(times), "SCALAR", { min = { 0 }, max = { times[frames] } })
  for index = 1, #bones.joints - bones.first + 1 do
    local output =
      self:accessor(bytes:sub(16 * frames * (index - 1) + 1, 16 * frames * index), "VEC4")
    animation.samplers[index] = { input = clock, output = output }
    animation.channels[index] =
      { sampler = index - 1, target = { node = bones.first + index - 1, path = "rotation" } }
  end
  self:add("animations", animation)
  return result.error
end

---@param number integer
---@return string
local function word(number)
  local bytes = {}
  for index = 1, 4 do
    bytes[index] = math.floor(number / 256 ^ (index - 1)) % 256
  end
  return string.char(util.unpack(bytes))
end

---@return string
function Gltf:bytes()
  self.root.buffers = { { byteLength = self.size } }
  local text = json.encode(self.root, { digits = 17, sparse = true })
  text = text .. (" "):rep(-#text % 4)
  local header = "glTF" .. word(2) .. word(28 + #text + self.size)
  return header
    .. word(#text)
    .. "JSON"
    .. text
    .. word(self.size)
    .. "BIN\0"
    .. table.concat(self.chunks)
end

---What COLOR_0 holds, and the tint that goes with it.
---@param cards any
---@param wanted string
---@param place tousle.Place
---@return string
---@return number[]
function gltf.colors(cards, wanted, place)
  local colors = task.await(core.cards_colors(cards), place)
  if wanted == "auto" then wanted = colors.variety > MOST_VARIETY and "hair" or "none" end
  return wanted, wanted == "hair" and colors.most or colors.mean
end

---Cards with bones are written at rest, as a skin must be; others as they are at their time.
---@param file tousle.File
---@param take tousle.Take
function gltf.write(file, take)
  local node, options = take.node, take.options
  local rig = node.value:rig()
  local rigged, animated = #rig.chains > 0, #take.times > 1
  if take.matrix then
    errors.raise(file, "glTF is always in metres with Y up; leave out the unit and axes")
  end
  if animated and not rigged then
    errors.raise(file, "a clip moves bones; call cards:bones {} before the cards move")
  end
  if #take.times > MOST_FRAMES then
    errors.raise(file, "a clip has up to %d frames", MOST_FRAMES)
  end
  local cards = take:data(node, not rigged and take.times[1] or nil)
  local root = {
    asset = { version = "2.0", generator = "Tousle " .. core.version },
    scene = 0,
    scenes = { { nodes = { 0 } } },
    nodes = { { name = "hair", mesh = 0, extras = { sway_pivot = rig.pivot } } },
  }
  local document = setmetatable({ root = root, chunks = {}, size = 0, place = file }, Gltf)
  local bones = rigged and skeleton.of(node, rig, file) or nil
  local colors, tint = gltf.colors(cards, options.vertex_color, file)
  local carrier = graph.upstream(node, function(other)
    return other.prop
  end)
  local prop = carrier and carrier.prop
  document:mesh(cards, prop and "none" or colors, tint, bones, prop and graph.data(prop))
  if bones then
    document:skin(bones.joints)
    if rig.chains[1][1].stiffness then document:springs(rig, bones) end
    if animated then root.asset.extras = { clip_error = document:clip(take, bones) } end
  end
  if prop then
    local color = render.color_of(prop) or { 0.5, 0.5, 0.5 }
    local surface = { baseColorFactor = { color[1], color[2], color[3], 1 }, metallicFactor = 0 }
    document:add("materials", { name = "prop", doubleSided = true, pbrMetallicRoughness = surface })
  else
    document:material(cards, tint, options)
  end
  task.await(core.write_text { path = file.path, text = document:bytes() }, file)
end

return gltf
