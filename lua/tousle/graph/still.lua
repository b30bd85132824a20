-- Grooming happens on a still mesh: a moving one at rest, and any other as it stands.

local op = require "tousle.graph.op"
local values = require "tousle.graph.values"

local still = {}

local held = op.define {
  name = "still",
  doc = "The mesh to groom with.",
  input = "mesh",
  hidden = true,
  prepare = function(node)
    node.animated, node.posed = false, false
  end,
  passes = function(node)
    local mesh = node.inputs[1]
    return mesh, not mesh.animated and mesh.start or nil
  end,
}

---@param mesh tousle.Value
---@return tousle.Value
function still.mesh(mesh)
  return (mesh._node.posed or mesh._node.animated) and held.call(mesh) or mesh
end

---An operator's `adapt` that does this to one of its options.
---@param name string
---@return fun(given: table): table
function still.option(name)
  return function(given)
    local mesh = given[name]
    if values.is_value(mesh) and mesh._node.type == "mesh" then given[name] = still.mesh(mesh) end
    return given
  end
end

return still
