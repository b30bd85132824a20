-- The handles that scripts hold. A value wraps a node of the graph, and its methods are the
-- operators and readings registered for its type.

local errors = require "tousle.errors"
local util = require "tousle.util"

local values = {}

---@class tousle.Value
---@field _node tousle.Node

---@type table<string, table<string, function>> by type; "any" applies to all
local methods = { any = {} }

local Value = {}

---@param self tousle.Value
---@param name any
---@return function?
function Value.__index(self, name)
  local kind = self._node.type
  local found = methods[kind] and methods[kind][name] or methods.any[name]
  if found or type(name) ~= "string" or name:find("^_") then return found end
  local others = {}
  for _, other in ipairs(util.sorted_keys(methods)) do
    others[#others + 1] = methods[other][name] and other or nil
  end
  if others[1] then
    errors.raise(
      name,
      "works on a value of type %s, and this is %s",
      table.concat(others, " or "),
      kind
    )
  end
  local names = util.sorted_keys(util.merge(methods.any, methods[kind]))
  errors.raise(kind, "no operator '%s'; %s", name, errors.suggest(name, names))
end

---@param self tousle.Value
---@return string
function Value.__tostring(self)
  local node = self._node
  return ("%s%s from %s"):format(node.animated and "animated " or "", node.type, node.label)
end

for event, advice in pairs {
  __add = "be added; to join two, use a:merge(b)",
  __sub = "be subtracted; use select { mask = ... } or diff",
  __mul = "be multiplied; use an operator, such as length { scale = 2 }",
  __div = "be divided; use an operator, such as length { scale = 0.5 }",
  __unm = "be negated; use an operator, such as mirror",
  __lt = "be compared; compare a reading, such as count()",
  __concat = "be joined to text; use tostring(value), or a reading such as stats()",
  __call = "be called; name an operator after a colon, as in hair:clump {}",
} do
  Value[event] = function(a, b)
    errors.raise((getmetatable(a) == Value and a or b)._node.type, "cannot %s", advice)
  end
end

---@param node tousle.Node
---@return tousle.Value
function values.new(node)
  return setmetatable({ _node = node }, Value)
end

---@param value any
---@return boolean
function values.is_value(value)
  return getmetatable(value) == Value
end

---@param kind string a type of value, or "any"
---@param name string
---@param method function
function values.add_method(kind, name, method)
  methods[kind] = methods[kind] or {}
  methods[kind][name] = method
end

return values
