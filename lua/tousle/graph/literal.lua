-- Hair and meshes written out as tables in a script.

local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local literal = {}

---Makes a value of data that exists already, keyed by its content.
---@param kind string
---@return fun(make: function, ...: any): tousle.Value
local function source(kind)
  local pending -- a side file may add nodes to the call, so its result need not be this one
  local operator = op.define {
    name = kind,
    doc = "Data from a script.",
    output = kind,
    hidden = true,
    prepare = function(node)
      node.data, pending = pending, nil
    end,
    key = function(node)
      return "literal " .. task.await(core[kind .. "_digest"](node.data), node).digest
    end,
    evaluate = function(node)
      return node.data
    end,
  }
  return function(make, ...)
    local ok, data = pcall(make, ...)
    if not ok then errors.raise(kind, "%s", data) end
    pending = data
    return operator.call()
  end
end

local hair, mesh = source("hair"), source("mesh")

---@param strands number[][][] lists of points
---@return tousle.Value
function literal.hair(strands)
  for index, strand in pairs(strands) do
    if
      type(index) ~= "number"
      or not util.is_plain(strand)
      or not util.is_plain(strand[1] or {})
    then
      errors.raise("hair", "takes a path, or strands like { { { 0, 0, 0 }, { 0, 0.1, 0 } } }")
    end
  end
  return hair(core.hair_from, strands)
end

local list = op.type("table", function(_, value, path, place)
  if not util.is_plain(value) then
    errors.raise(place, "'%s' must be a list, not %s", path, errors.describe(value))
  end
  return value
end)

---@param parts { points: number[][], faces: integer[][], uvs?: number[][] }
---@return tousle.Value
function literal.mesh(parts)
  parts = op.check(errors.here("mesh"), {
    list("points", { required = true, doc = "A list of vectors." }),
    list("faces", { required = true, doc = "Lists of point numbers, counter-clockwise." }),
    list("uvs", { doc = "A UV for each point." }),
  }, parts)
  return mesh(core.mesh_from, parts.points, parts.faces, parts.uvs)
end

return literal
