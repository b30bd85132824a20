-- A model of cards as FBX, with its skin, blend shapes and take. docs/game.md says why assimp's
-- exporter is not used.

local binary = require "tousle.game.fbx_binary"
local core = require "tousle.native"
local maths = require "tousle.game.maths"
local model = require "tousle.game.model"
local skeleton = require "tousle.game.skeleton"
local util = require "tousle.util"

local fbx = {}

local typed = binary.typed
local TICKS = 46186158000 -- in a second
local LINEAR_KEY, CUSTOM_RATE = 0x104, 14
local RATES = { [120] = 1, [100] = 2, [60] = 3, [50] = 4, [48] = 5, [30] = 6, [25] = 10, [24] = 11 }
local IDENTITY = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 }

-- For each kind of property: its two type names, its flags, and the letter of its values.
local PROPERTIES = {
  int = { "int", "Integer", "", "I" },
  enum = { "enum", "", "", "I" },
  bool = { "bool", "", "", "I" },
  double = { "double", "Number", "", "D" },
  number = { "Number", "", "A", "D" },
  color = { "Color", "", "A", "D" },
  time = { "KTime", "Time", "", "L" },
  text = { "KString", "", "", "S" },
}

---@param list any[][] each a name, a kind and values
---@return tousle.FbxRecord
local function properties(list)
  local record = { "Properties70", {} }
  for _, property in ipairs(list) do
    local kind = PROPERTIES[property[2]] or { property[1], "", "A", "D" }
    local values = { property[1], kind[1], kind[2], kind[3] }
    for index = 3, #property do
      values[#values + 1] = typed(kind[4], property[index])
    end
    record[#record + 1] = { "P", values }
  end
  return record
end

---@param seconds number
---@return number
local function ticks(seconds)
  return math.floor(seconds * TICKS + 0.5)
end

---@class tousle.Fbx
---@field objects tousle.FbxRecord
---@field connections tousle.FbxRecord
---@field counts table<string, integer>
---@field unit number metres in one of the file's
---@field joints tousle.Joint[] in that unit
---@field nodes table[] the id of each
---@field textures table<string, table>
local Fbx = {}
Fbx.__index = Fbx

local ROOT = typed("L", 0)

---@param kind string
---@param names string[] its own, its class and its subclass
---@param ... tousle.FbxRecord
---@return table id
function Fbx:add(kind, names, ...)
  local id = typed("L", 1000000 + #self.objects)
  table.insert(self.objects, { kind, { id, names[1] .. "\0\1" .. names[2], names[3] or "" }, ... })
  self.counts[kind] = (self.counts[kind] or 0) + 1
  return id
end

---@param child table
---@param parent table
---@param property? string
---@return table child
function Fbx:connect(child, parent, property)
  table.insert(self.connections, { "C", { property and "OP" or "OO", child, parent, property } })
  return child
end

---@param name string
---@param kind string
---@param list any[][] its properties
---@return table id
function Fbx:node(name, kind, list)
  list[#list + 1] = { "InheritType", "enum", 1 }
  list[#list + 1] = { "DefaultAttributeIndex", "int", 0 }
  return self:add(
    "Model",
    { name, "Model", kind },
    { "Version", { 232 } },
    properties(list),
    { "Shading", { typed("C", true) } },
    { "Culling", { "CullingOff" } }
  )
end

---@param numbers number[]
---@return table
function Fbx:lengths(numbers)
  return typed(
    "d",
    util.map(numbers, function(number)
      return number / self.unit
    end)
  )
end

---@param bones tousle.Skeleton
function Fbx:skeleton(bones)
  self.joints = util.map(bones.joints, function(joint)
    local position = maths.add({ 0, 0, 0 }, joint.position, 1 / self.unit)
    local scale = joint.scale / bones.joints[1].scale
    return util.merge(joint, { position = position, scale = scale })
  end)
  for index, joint in ipairs(self.joints) do
    local translation, rotation, scale = skeleton.relative(self.joints, index)
    local kind = joint.plain and "Null" or "LimbNode"
    local id = self:node(joint.name, kind, {
      { "Lcl Translation", "vector", util.unpack(translation) },
      { "Lcl Rotation", "vector", util.unpack(maths.degrees(rotation)) },
      { "Lcl Scaling", "vector", scale, scale, scale },
    })
    self.nodes[index] = self:connect(id, self.nodes[joint.parent] or ROOT)
    local flags = { "TypeFlags", { joint.plain and "Null" or "Skeleton" } }
    self:connect(self:add("NodeAttribute", { joint.name, "NodeAttribute", kind }, flags), id)
  end
end

---@param cards any
---@param files? table<string, string> of the maps; without them, the maps are held within
---@param place tousle.Place
function Fbx:maps(cards, files, place)
  for _, sheet in ipairs { "color", "normal" } do
    local name = "hair_" .. sheet
    local file = files and files[sheet] or name .. ".png"
    local video = self:add(
      "Video",
      { name, "Video", "Clip" },
      { "Type", { "Clip" } },
      { "Filename", { file } },
      { "RelativeFilename", { file } },
      not files and { "Content", { typed("R", model.picture(cards, sheet, place)) } } or nil
    )
    self.textures[sheet] = self:add(
      "Texture",
      { name, "Texture" },
      { "Type", { "TextureVideoClip" } },
      { "Version", { 202 } },
      { "TextureName", { name .. "\0\1Texture" } },
      properties { { "UVSet", "text", "UVMap" }, { "UseMaterial", "bool", 1 } },
      { "Media", { name .. "\0\1Video" } },
      { "FileName", { file } },
      { "RelativeFilename", { file } }
    )
    self:connect(video, self.textures[sheet])
  end
end

---@param material tousle.GameMaterial
---@return table id
function Fbx:material(material)
  local id = self:add(
    "Material",
    { material.name, "Material" },
    { "Version", { 102 } },
    { "ShadingModel", { "Phong" } },
    { "MultiLayer", { 0 } },
    properties {
      { "DiffuseColor", "color", util.unpack(material.tint) },
      { "DiffuseFactor", "number", 1 },
      { "SpecularFactor", "number", 0.2 },
      { "ShininessExponent", "number", 25 },
    }
  )
  if material.plain then return id end
  self:connect(self.textures.color, id, "DiffuseColor")
  self:connect(self.textures.color, id, "TransparencyFactor")
  self:connect(self.textures.normal, id, "NormalMap")
  return id
end

---FBX counts V from the bottom.
---@param numbers number[]
---@return number[]
local function flipped(numbers)
  return util.map(numbers, function(number, index)
    return index % 2 == 0 and 1 - number or number
  end)
end

---The records of a mesh's attributes. Each has a value for every corner, which all readers take.
---@param mesh tousle.GameMesh
---@return tousle.FbxRecord[]
local function layer_records(mesh)
  local records, layers, corners = {}, {}, mesh.indices
  local function add(kind, number, name, reference, ...)
    kind = "LayerElement" .. kind
    local mapping = kind == "LayerElementMaterial" and "AllSame" or "ByPolygonVertex"
    records[#records + 1] = {
      kind,
      { number },
      { "Version", { 101 } },
      { "Name", { name } },
      { "MappingInformationType", { mapping } },
      { "ReferenceInformationType", { reference } },
      ...,
    }
    layers[number + 1] = layers[number + 1] or { "Layer", { number }, { "Version", { 100 } } }
    table.insert(
      layers[number + 1],
      { "LayerElement", {}, { "Type", { kind } }, { "TypedIndex", { number } } }
    )
  end
  local normals, tangents, binormals, colors = {}, {}, {}, {}
  for corner, vertex in ipairs(corners) do
    local n, t = mesh.normal, mesh.tangent
    for axis = 0, 2 do
      local at, after, last = 3 * corner - 2 + axis, (axis + 1) % 3 + 1, (axis + 2) % 3 + 1
      normals[at] = n[3 * vertex + axis + 1]
      if t then
        tangents[at] = t[4 * vertex + axis + 1]
        binormals[at] = n[3 * vertex + after] * t[4 * vertex + last]
          - n[3 * vertex + last] * t[4 * vertex + after]
      end
    end
  end
  add("Normal", 0, "", "Direct", { "Normals", { typed("d", normals) } })
  local indices = typed("i", corners)
  if mesh.uv then
    add("Binormal", 0, "UVMap", "Direct", { "Binormals", { typed("d", binormals) } })
    add("Tangent", 0, "UVMap", "Direct", { "Tangents", { typed("d", tangents) } })
    add(
      "UV",
      0,
      "UVMap",
      "IndexToDirect",
      { "UV", { typed("d", flipped(mesh.uv)) } },
      { "UVIndex", { indices } }
    )
    add(
      "UV",
      1,
      "Sway",
      "IndexToDirect",
      { "UV", { typed("d", flipped(mesh.sway)) } },
      { "UVIndex", { indices } }
    )
  end
  if mesh.color then
    for index, part in ipairs(mesh.color) do
      colors[#colors + 1] = part
      colors[#colors + 1] = index % 3 == 0 and 1 or nil
    end
    add(
      "Color",
      0,
      "Color",
      "IndexToDirect",
      { "Colors", { typed("d", colors) } },
      { "ColorIndex", { indices } }
    )
  end
  add("Material", 0, "", "IndexToDirect", { "Materials", { typed("i", { 0 }) } })
  for _, layer in ipairs(layers) do
    records[#records + 1] = layer
  end
  return records
end

---Every joint gets a cluster, so that readers know its bind pose.
---@param mesh tousle.GameMesh
---@param geometry table
function Fbx:skin(mesh, geometry)
  local id = self:add(
    "Deformer",
    { mesh.name, "Deformer", "Skin" },
    { "Version", { 101 } },
    { "Link_DeformAcuracy", { typed("D", 50) } }
  )
  self:connect(id, geometry)
  local held = util.map(self.joints, function()
    return { vertices = {}, weights = {} }
  end)
  for vertex, own in ipairs(mesh.skin) do
    for _, hold in ipairs(own.holds) do
      table.insert(held[hold[1]].vertices, vertex - 1)
      table.insert(held[hold[1]].weights, hold[2])
    end
  end
  for index, joint in ipairs(self.joints) do
    local records = { { "Version", { 100 } }, { "UserData", { "", "" } } }
    if held[index].vertices[1] then
      records[3], records[4] =
        { "Indexes", { typed("i", held[index].vertices) } },
        { "Weights", { typed("d", held[index].weights) } }
    end
    records[#records + 1] = { "Transform", { typed("d", skeleton.matrix(joint, true)) } }
    records[#records + 1] = { "TransformLink", { typed("d", skeleton.matrix(joint)) } }
    if not joint.plain then
      local cluster =
        self:add("Deformer", { joint.name, "SubDeformer", "Cluster" }, util.unpack(records))
      self:connect(self.nodes[index], self:connect(cluster, id))
    end
  end
end

---@param mesh tousle.GameMesh
---@param geometry table
function Fbx:morphs(mesh, geometry)
  local id = self:add("Deformer", { mesh.name, "Deformer", "BlendShape" }, { "Version", { 100 } })
  self:connect(id, geometry)
  for _, morph in ipairs(mesh.morphs) do
    local still = util.map(morph.shifts, function()
      return 0
    end)
    local channel = self:add(
      "Deformer",
      { morph.name, "SubDeformer", "BlendShapeChannel" },
      { "Version", { 100 } },
      properties { { "DeformPercent", "number", 100 * morph.weight } },
      { "DeformPercent", { typed("D", 100 * morph.weight) } },
      { "FullWeights", { typed("d", { 100 }) } }
    )
    local shape = self:add(
      "Geometry",
      { morph.name, "Geometry", "Shape" },
      { "Version", { 100 } },
      { "Indexes", { typed("i", morph.vertices) } },
      { "Vertices", { self:lengths(morph.shifts) } },
      { "Normals", { typed("d", still) } }
    )
    self:connect(shape, self:connect(channel, id))
  end
end

---@param mesh tousle.GameMesh
---@return table id
function Fbx:mesh(mesh)
  local polygons = util.map(mesh.indices, function(vertex, corner)
    return corner % 3 == 0 and -1 - vertex or vertex
  end)
  local id = self:connect(self:node(mesh.name, "Mesh", {}), ROOT)
  local geometry = self:add(
    "Geometry",
    { mesh.name, "Geometry", "Mesh" },
    { "GeometryVersion", { 124 } },
    { "Vertices", { self:lengths(mesh.position) } },
    { "PolygonVertexIndex", { typed("i", polygons) } },
    util.unpack(layer_records(mesh))
  )
  self:connect(geometry, id)
  self:connect(self:material(mesh.material), id)
  if mesh.skin then self:skin(mesh, geometry) end
  if mesh.morphs[1] then self:morphs(mesh, geometry) end
  return id
end

---@param meshes table[] their ids
function Fbx:bind_pose(meshes)
  local records = {
    { "Type", { "BindPose" } },
    { "Version", { 100 } },
    { "NbPoseNodes", { #meshes + #self.joints } },
  }
  local function add(id, matrix)
    records[#records + 1] =
      { "PoseNode", {}, { "Node", { id } }, { "Matrix", { typed("d", matrix) } } }
  end
  for _, id in ipairs(meshes) do
    add(id, IDENTITY)
  end
  for index, joint in ipairs(self.joints) do
    add(self.nodes[index], skeleton.matrix(joint))
  end
  self:add("Pose", { "hair", "Pose", "BindPose" }, util.unpack(records))
end

---@param clip { name: string, times: number[], turns: table<integer, number[][]> }
---@return tousle.FbxRecord take
function Fbx:clip(clip)
  local times = util.map(clip.times, ticks)
  local stop, clock = times[#times], typed("l", times)
  local stack = self:add(
    "AnimationStack",
    { clip.name, "AnimStack" },
    properties {
      { "LocalStart", "time", 0 },
      { "LocalStop", "time", stop },
      { "ReferenceStart", "time", 0 },
      { "ReferenceStop", "time", stop },
    }
  )
  local layer = self:connect(self:add("AnimationLayer", { clip.name, "AnimLayer" }), stack)
  for _, joint in ipairs(util.sorted_keys(clip.turns)) do
    local curves, angles = { {}, {}, {} }, nil
    for frame, turn in ipairs(clip.turns[joint]) do
      angles = maths.degrees(turn, angles)
      curves[1][frame], curves[2][frame], curves[3][frame] = util.unpack(angles)
    end
    local parts = util.map({ "d|X", "d|Y", "d|Z" }, function(name, axis)
      return { name, "number", curves[axis][1] }
    end)
    local node = self:connect(
      self:add("AnimationCurveNode", { "R", "AnimCurveNode" }, properties(parts)),
      layer
    )
    self:connect(node, self.nodes[joint], "Lcl Rotation")
    for axis, values in ipairs(curves) do
      local curve = self:add(
        "AnimationCurve",
        { "", "AnimCurve" },
        { "Default", { typed("D", values[1]) } },
        { "KeyVer", { 4008 } },
        { "KeyTime", { clock } },
        { "KeyValueFloat", { typed("f", values) } },
        { "KeyAttrFlags", { typed("i", { LINEAR_KEY }) } },
        { "KeyAttrDataFloat", { typed("f", { 0, 0, 0, 0 }) } },
        { "KeyAttrRefCount", { typed("i", { #values }) } }
      )
      self:connect(curve, node, parts[axis][1])
    end
  end
  local span = { typed("L", 0), typed("L", stop) }
  return {
    "Take",
    { clip.name },
    { "FileName", { clip.name .. ".tak" } },
    { "LocalTime", span },
    { "ReferenceTime", span },
  }
end

---@param clip? { times: number[], fps: number }
---@return tousle.FbxRecord
function Fbx:settings(clip)
  local fps = clip and clip.fps or 30
  return {
    "GlobalSettings",
    {},
    { "Version", { 1000 } },
    properties {
      { "UpAxis", "int", 1 },
      { "UpAxisSign", "int", 1 },
      { "FrontAxis", "int", 2 },
      { "FrontAxisSign", "int", 1 },
      { "CoordAxis", "int", 0 },
      { "CoordAxisSign", "int", 1 },
      { "OriginalUpAxis", "int", 1 },
      { "OriginalUpAxisSign", "int", 1 },
      { "UnitScaleFactor", "double", 100 * self.unit },
      { "OriginalUnitScaleFactor", "double", 100 * self.unit },
      { "TimeMode", "enum", RATES[fps] or CUSTOM_RATE },
      { "CustomFrameRate", "double", fps },
      { "TimeSpanStart", "time", 0 },
      { "TimeSpanStop", "time", ticks(clip and clip.times[#clip.times] or 1) },
    },
  }
end

---@return tousle.FbxRecord
function Fbx:definitions()
  local record = { "Definitions", {}, { "Version", { 100 } }, { "Count", { #self.objects - 1 } } }
  for _, kind in ipairs(util.sorted_keys(self.counts)) do
    record[#record + 1] = { "ObjectType", { kind }, { "Count", { self.counts[kind] } } }
  end
  return record
end

---@param creator string
---@return tousle.FbxRecord
local function header(creator)
  local stamp = { "CreationTimeStamp", {}, { "Version", { 1000 } } }
  for index, name in ipairs(util.words "Year Month Day Hour Minute Second Millisecond") do
    stamp[#stamp + 1] = { name, { ({ 1970, 1, 1, 10 })[index] or 0 } }
  end
  return {
    "FBXHeaderExtension",
    {},
    { "FBXHeaderVersion", { 1003 } },
    { "FBXVersion", { 7400 } },
    { "EncryptionType", { 0 } },
    stamp,
    { "Creator", { creator } },
  }
end

---The bytes of an FBX file. Its unit is that of the character's skeleton, whose root has no scale.
---@param made tousle.Model
---@param options { maps?: table<string, string> } `maps` names files beside it
---@param place tousle.Place
---@return string
function fbx.encode(made, options, place)
  local bones, creator = made.skeleton, "Tousle " .. core.version
  local file = setmetatable({
    objects = { "Objects", {} },
    connections = { "Connections", {} },
    counts = { GlobalSettings = 1 },
    unit = bones and tonumber(("%.6g"):format(bones.joints[1].scale)) or 1,
    nodes = {},
    textures = {},
  }, Fbx)
  if bones then file:skeleton(bones) end
  if not made.meshes[1].material.plain then file:maps(made.cards, options.maps, place) end
  local meshes = util.map(made.meshes, function(mesh)
    return file:mesh(mesh)
  end)
  if bones then file:bind_pose(meshes) end
  local take = made.clip and file:clip(made.clip)
  local scene = properties { { "ActiveAnimStackName", "text", made.clip and made.clip.name or "" } }
  return binary.encode {
    header(creator),
    { "FileId", { typed("R", binary.ID) } },
    { "CreationTime", { binary.TIME } },
    { "Creator", { creator } },
    file:settings(made.clip),
    {
      "Documents",
      {},
      { "Count", { 1 } },
      { "Document", { typed("L", 1), "Scene", "Scene" }, scene, { "RootNode", { ROOT } } },
    },
    { "References" },
    file:definitions(),
    file.objects,
    file.connections,
    { "Takes", {}, { "Current", { "" } }, take },
  }
end

return fbx
