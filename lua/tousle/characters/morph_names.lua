-- The names of a glTF character's morph targets, in the order that its rig has them: one for the lens
-- of each camera, and then those of each node's mesh, parents first.

local characters = require "tousle.characters"
local core = require "tousle.native"
local formats = require "tousle.io.formats"
local json = require "tousle.io.json"

---@param value any
---@return table
local function list(value)
  return type(value) == "table" and value or {}
end

---@param items any
---@param index any from 0
---@return table
local function item(items, index)
  return list(type(index) == "number" and list(items)[index + 1])
end

---@param root table
---@return (string|false)[]
local function names_in(root)
  local names = {}
  for index in ipairs(list(root.cameras)) do
    names[index] = false
  end
  local function visit(node)
    local mesh, first = item(root.meshes, node.mesh), #names
    for _, primitive in ipairs(list(mesh.primitives)) do
      local given = list(list(mesh.extras).targetNames or list(list(primitive).extras).targetNames)
      for index in ipairs(list(list(primitive).targets)) do
        names[first + index] = type(given[index]) == "string" and given[index]
      end
    end
    for _, child in ipairs(list(node.children)) do
      visit(item(root.nodes, child))
    end
  end
  for _, index in ipairs(list(item(root.scenes, root.scene or 0).nodes)) do
    visit(item(root.nodes, index))
  end
  return names
end

---@param file tousle.File that has been read as a character
---@return (string|false)[] empty if it is not glTF
return function(file)
  return characters.once(file, "morph names", function()
    local text = core.bytes_text(formats.bytes(file))
    if text:find("^Kaydara") then return {} end
    return names_in(list(json.decode(text, text:find("^glTF") and 21 or 1)))
  end)
end
