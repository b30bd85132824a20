-- The colours and textures that a mesh is drawn with: its file's own, or else a plain skin tone.

local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local graph = require "tousle.graph"
local paths = require "tousle.paths"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local materials = {}

local SKIN = { 0.4, 0.245, 0.175 }
local DECODERS = { png = "read_png", jpg = "read_jpeg", jpeg = "read_jpeg", tga = "read_tga" }

---A material as a file states it.
---@class tousle.Material
---@field name string
---@field color number[] linear RGB
---@field cutoff number the alpha under which there is a hole
---@field picture? string a path, or the name of a picture that `rig` holds
---@field rig? any
---@field at? integer
---@field size? integer

---@class tousle.Finish
---@field color number[]
---@field cutoff number
---@field image? any sRGB

---The colour that `tint` gave a mesh, or the model of its instances.
---@param node tousle.Node
---@return number[]?
function materials.tint(node)
  if node.color then return node.color end
  local source = node.options.model and node.options.model._node or node.inputs[1]
  return source and source.type == "mesh" and materials.tint(source) or nil
end

---A file names its pictures as they lay on its author's machine, so they are looked for by name too.
---@param file tousle.File
---@param picture string
---@return string?
local function locate(file, picture)
  local name = paths.base(picture)
  for _, relative in ipairs { picture, name, "textures/" .. name, "../textures/" .. name } do
    local path = paths.folder(file.path) .. "/" .. relative
    if core.stat(path) == "file" then return path end
  end
end

---The picture of a material; false if it is missing or, after a warning, cannot be read.
---@param file tousle.File
---@param material tousle.Material
---@return any
function materials.image(file, material)
  local name = material.picture:gsub("\\", "/")
  local path = not material.rig and locate(file, name)
  if not (path or material.rig) then return false end
  local label = ("%s: the texture of '%s'"):format(file.label, material.name)
  local own = { path = path or name, label = label, where = file.where }
  local identity = path and formats.digest(own) or formats.digest(file) .. material.at
  return graph.shared({ "texture", identity }, function()
    local ok, image = pcall(function()
      if path then return (formats.handler(own, "read", "image")(own)) end
      local job = core.rig_picture(material.rig, { at = material.at, size = material.size })
      local decode = core[DECODERS[paths.extension(name)] or "read_png"]
      return task.await(decode(task.await(job, own)), own)
    end)
    if ok then return image end
    errors.pass_on(image)
    errors.on_warning(tostring(image))
    return false
  end)
end

---The materials of the file that a mesh came from, by name.
---@param node tousle.Node
---@return table<string, tousle.Material>
---@return tousle.File?
function materials.stated(node)
  while node.inputs[1] and node.inputs[1].type == "mesh" do
    node = node.inputs[1]
  end
  local format = node.file and formats.of(node.file.path)
  local named = {}
  for _, material in ipairs(format and format.materials and format.materials(node.file) or {}) do
    named[material.name] = named[material.name] or material
  end
  return named, node.file
end

---A finish for each of a mesh's materials, and a last one for faces that have none. A mesh that is all
---one colour has only its exporter's default, and is drawn as skin.
---@param node tousle.Node
---@param data any the mesh, in any pose
---@param skin? number[] in place of the file's colours
---@return tousle.Finish[]
---@return boolean varied whether any is the file's own
function materials.of(node, data, skin)
  local given, info = materials.tint(node) or skin, core.mesh_info(data)
  local plain, stated, file = { color = given or SKIN, cutoff = 0 }, {}, nil
  if not given then
    stated, file = materials.stated(node)
  end
  local colors, textured = {}, false
  local finishes = util.map(info.materials, function(name)
    local own = stated[name]
    local image = own and file and own.picture and info.uvs and materials.image(file, own) or nil
    if not own or own.picture and not image then return plain end
    local color = util.map(own.color, function(part)
      return part > 0 and math.min(part, 1) or 0
    end)
    colors[table.concat(color, " ")], textured = true, textured or image ~= nil
    return { color = color, image = image, cutoff = image and own.cutoff or 0 }
  end)
  local varied = textured or #util.sorted_keys(colors) > 1
  for index = varied and #finishes + 1 or 1, #finishes + 1 do
    finishes[index] = plain
  end
  return finishes, varied
end

return materials
