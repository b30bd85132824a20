-- What `attach` and `follow` share: the groom that they pose, and its roots on the body.

local core = require "tousle.native"
local graph = require "tousle.graph"
local task = require "tousle.graph.task"

local riding = {}

---When to read the hair that a node poses. Hair that is posed already is taken at rest.
---@param node tousle.Node
---@param seconds? number
---@return number?
function riding.groom_time(node, seconds)
  return not node.inputs[1].posed and seconds or nil
end

---Where the roots of the node's first input sit on its body; found once for all frames.
---@param node tousle.Node
---@param seconds? number
---@return any
function riding.roots(node, seconds)
  local hair, at = node.inputs[1], riding.groom_time(node, seconds)
  return graph.shared({ "roots", graph.key(hair, at), graph.key(node.body) }, function()
    return task.await(core.roots(graph.data(hair, at), graph.data(node.body)), node)
  end)
end

---The part of a key that stands for the groom and the body.
---@param node tousle.Node
---@param seconds? number
---@return string
function riding.key(node, seconds)
  local key = graph.key(node.inputs[1], riding.groom_time(node, seconds))
  return node.body and key .. graph.key(node.body) .. graph.key(node.body, seconds) or key
end

return riding
