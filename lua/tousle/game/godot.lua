-- A Godot 4 scene of some cards, and the settings with which Godot is to import their files.
-- The scene inherits the first level, and holds the other levels and any props as instances.

local description = require "tousle.game.description"
local json = require "tousle.io.json"
local maths = require "tousle.game.maths"
local paths = require "tousle.paths"
local skeleton = require "tousle.game.skeleton"
local util = require "tousle.util"

local godot = {}

local SHEETS = { "color", "normal", "flow", "data" }
local CENTER_FROM_NODE = 1

-- Godot's own levels of detail would tear cards, and its compression would coarsen their UVs.
local SCENE_SETTINGS = [[
[remap]

importer="scene"
importer_version=1
type="PackedScene"

[params]

nodes/use_name_suffixes=false
nodes/use_node_type_suffixes=false
meshes/ensure_tangents=false
meshes/generate_lods=false
meshes/create_shadow_meshes=false
meshes/force_disable_compression=true
gltf/naming_version=2
]]

local TEXTURE_SETTINGS = [[
[remap]

importer="texture"
type="CompressedTexture2D"

[params]

compress/mode=0
compress/normal_map=2
mipmaps/generate=true
roughness/mode=1
process/fix_alpha_border=false
detect_3d/compress_to=0
]]

---@param set tousle.CardSet
---@return table<string, string> the text of each `.import` file, by name
function godot.import_settings(set)
  local texts = {}
  for _, level in ipairs(description.files(set)) do
    texts[paths.base(level.path) .. ".import"] = SCENE_SETTINGS
  end
  for _, name in pairs(set.maps) do
    texts[name .. ".import"] = TEXTURE_SETTINGS
  end
  return texts
end

---@param text string
---@return string
local function quoted(text)
  return '"' .. text:gsub('["\\]', "\\%0") .. '"'
end

---@param number number
---@return string
local function float(number)
  local text = json.number(number, 7)
  return text:find("[.e]") and text or text .. ".0"
end

---@param kind string
---@param numbers number[]
---@return string
local function typed(kind, numbers)
  return ("%s(%s)"):format(kind, table.concat(util.map(numbers, float), ", "))
end

---The name that Godot gives to a node of a glTF file.
---@param name string
---@return string
local function node_name(name)
  return (name:gsub('[.:@/"%%]', "_"))
end

---@class tousle.GodotScene
---@field resources string[]
---@field sections string[]
local Scene = {}
Scene.__index = Scene

---@param kind string
---@param path string
---@return string
function Scene:resource(kind, path)
  local id = #self.resources + 1
  self.resources[id] = ('[ext_resource type="%s" path=%s id="%d"]'):format(
    kind,
    quoted("./" .. path),
    id
  )
  return ('ExtResource("%d")'):format(id)
end

---@param heading string
---@param properties string[][] names and values, in order
function Scene:section(heading, properties)
  local lines = util.map(properties, function(property)
    return ("%s = %s\n"):format(util.unpack(property))
  end)
  table.insert(self.sections, ("[%s]\n%s"):format(heading, table.concat(lines)))
end

---@param name string
---@param parent string
---@param more string the rest of its heading
---@param properties string[][]
function Scene:node(name, parent, more, properties)
  self:section(("node name=%s parent=%s%s"):format(quoted(name), quoted(parent), more), properties)
end

---@param set tousle.CardSet
---@param about table
---@return table<string, string> by the names of meshes
function Scene:materials(set, about)
  local shared, found = { { "shader", self:resource("Shader", set.prefix .. "hair.gdshader") } }, {}
  for _, sheet in ipairs(SHEETS) do
    shared[#shared + 1] =
      { ("shader_parameter/%s_map"):format(sheet), self:resource("Texture2D", set.maps[sheet]) }
  end
  for index, material in ipairs(about.materials) do
    local properties = { util.unpack(shared) }
    properties[#properties + 1] = { "shader_parameter/tint", typed("Vector3", material.tint) }
    properties[#properties + 1] =
      { "shader_parameter/vertex_colors", float(material.colors and 1 or 0) }
    table.insert(properties, 1, { "resource_local_to_scene", "true" })
    self:section(('sub_resource type="ShaderMaterial" id="hair_%d"'):format(index), properties)
    found[material.mesh] = ('SubResource("hair_%d")'):format(index)
  end
  return found
end

---A capsule's place, in the space of the node that holds the skeleton. It runs along its own Y.
---@param shape { from: number[], to: number[] }
---@param holder? tousle.Joint
---@param unit number metres in one of its own
---@return string
local function capsule_transform(shape, holder, unit)
  local length, middle =
    maths.distance(shape.from, shape.to),
    maths.add(shape.from, maths.subtract(shape.to, shape.from), 0.5)
  local y = length > 0 and maths.add({ 0, 0, 0 }, maths.subtract(shape.to, shape.from), 1 / length)
    or { 0, 1, 0 }
  local turn = y[2] > -0.9999 and maths.unit { y[3], 0, -y[1], 1 + y[2] } or { 1, 0, 0, 0 }
  local origin, numbers = skeleton.inside(holder, middle), {}
  for column, axis in ipairs { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } do
    local way = maths.subtract(
      skeleton.inside(holder, maths.add(middle, maths.turn(turn, axis), unit)),
      origin
    )
    numbers[column], numbers[3 + column], numbers[6 + column] = util.unpack(way)
    numbers[9 + column] = origin[column]
  end
  return typed("Transform3D", numbers)
end

---The number that Godot gives to each bone, going down each branch in turn. A simulator that has
---only their names forgets its joints' settings as it loads.
---@param joints tousle.Joint[]
---@return table<integer, integer>
local function bone_numbers(joints)
  local numbers, count, children = {}, 0, {}
  for index, joint in ipairs(joints) do
    children[index] = {}
    if joint.parent then table.insert(children[joint.parent], index) end
  end
  local function visit(index)
    if not joints[index].plain then
      numbers[index], count = count, count + 1
    end
    for _, child in ipairs(children[index]) do
      visit(child)
    end
  end
  visit(1)
  return numbers
end

---hair_wear.gd places the center and the colliders, since Godot's own attachment of them to bones
---does not allow for scale. The simulator measures everything in the unit of the bones.
---@param bones tousle.Skeleton
---@param path string of the skeleton
---@param holder? tousle.Joint
function Scene:springs(bones, path, holder)
  local properties, numbers = { { "setting_count", #bones.chains } }, bone_numbers(bones.joints)
  local unit = bones.joints[bones.first].scale
  for number, chain in ipairs(bones.chains) do
    local function set(name, value)
      properties[#properties + 1] = { ("settings/%d/%s"):format(number - 1, name), value }
    end
    set("root_bone_name", quoted(bones.joints[chain.first].name))
    set("root_bone", numbers[chain.first])
    set("end_bone_name", quoted(bones.joints[chain.first + #chain.springs - 1].name))
    set("end_bone", numbers[chain.first + #chain.springs - 1])
    set("center_from", CENTER_FROM_NODE)
    set("center_node", 'NodePath("Center")')
    set("individual_config", "true")
    set("joint_count", #chain.springs)
    for index, spring in ipairs(chain.springs) do
      for _, name in ipairs { "radius", "stiffness", "drag", "gravity" } do
        set(
          ("joints/%d/%s"):format(index - 1, name),
          float(spring[name] / (name == "drag" and 1 or unit))
        )
      end
    end
  end
  self:node("Springs", path, ' type="SpringBoneSimulator3D"', properties)
  self:node("Center", path .. "/Springs", ' type="Node3D"', { { "top_level", "true" } })
  for index, shape in ipairs(bones.colliders) do
    self:node("Collider" .. index, path .. "/Springs", ' type="SpringBoneCollisionCapsule3D"', {
      { "transform", capsule_transform(shape, holder, unit) },
      { "radius", float(shape.radius / unit) },
      { "height", float((maths.distance(shape.from, shape.to) + 2 * shape.radius) / unit) },
      { "metadata/joint", quoted(bones.joints[shape.joint].name) },
    })
  end
end

---@param set tousle.CardSet
---@param about table its description
---@return string
function godot.scene(set, about)
  local scene = setmetatable({ resources = {}, sections = {} }, Scene)
  local materials, bones = scene:materials(set, about), set.levels[1].model.skeleton
  local steps, holder = {}, nil
  for _, joint in ipairs(bones and bones.joints or {}) do
    if joint.plain then
      steps[#steps + 1], holder = node_name(joint.name), joint
    end
  end
  steps[#steps + 1] = bones and "Skeleton3D" or "."
  local path = table.concat(steps, "/")
  for index, level in ipairs(description.files(set)) do
    local instance = " instance=" .. scene:resource("PackedScene", paths.base(level.path))
    local name = index <= #set.levels and "Level" .. index - 1 or "Props" .. index - #set.levels
    if index == 1 then
      scene:section(
        'node name="Hair"' .. instance,
        { { "script", scene:resource("Script", set.prefix .. "hair_wear.gd") } }
      )
    else
      scene:node(name, ".", instance, {})
    end
    for _, mesh in ipairs(level.model.meshes) do
      local own, after, properties = about.levels[index], about.levels[index + 1], {}
      if own then
        properties[1] =
          { "material_override", materials[mesh.name] or materials[about.materials[1].mesh] }
        properties[2] = { "visibility_range_begin", float(own.distance) }
        properties[3] = { "visibility_range_end", float(after and after.distance or 0) }
      end
      if bones and index > 1 then
        properties[#properties + 1] =
          { "skeleton", ("NodePath(%s)"):format(quoted(("../"):rep(#steps + 2) .. path)) }
      end
      scene:node(
        mesh.name,
        index == 1 and path or bones and name .. "/" .. path or name,
        "",
        properties
      )
    end
  end
  if bones and bones.sprung then scene:springs(bones, path, holder) end
  return ("[gd_scene format=3]\n\n%s\n\n%s"):format(
    table.concat(scene.resources, "\n"),
    table.concat(scene.sections, "\n")
  )
end

return godot
