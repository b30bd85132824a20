-- The option by which an operator takes a mesh that defaults to the hair's own body.

local errors = require "tousle.errors"
local op = require "tousle.graph.op"

local body = {}

---@class tousle.Layout
---@field bare? tousle.Node its mesh, without what covers its head

---The body that hair is shaped over. At rest, that leaves out what covers the head it grows on.
---@param node tousle.Node
---@return tousle.Value?
function body.of(node)
  local bare = node.scalp and node.scalp.layout and node.scalp.layout.bare
  local shaped_over = bare and bare.inputs[1] == node.body and bare or node.body
  return shaped_over and shaped_over.value
end

---@param name string
---@param doc string
---@return tousle.Option option
---@return fun(node: tousle.Node) prepare
function body.option(name, doc)
  local function prepare(node)
    if node.options[name] then return end
    if not node.body then errors.raise(node, "this hair has no body; pass %s = a mesh", name) end
    node.options[name] = body.of(node)
  end
  return op.value(name, "mesh", { doc = doc .. "; the hair's own if absent." }), prepare
end

---Refuses attached hair, for an operator that steers by where the head is at rest.
---@param node tousle.Node
function body.need_rest(node)
  if node.posed and node.scalp then
    errors.raise(node, "works on hair at rest; call it before the hair is attached")
  end
end

return body
