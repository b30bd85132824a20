-- `at` and `rest`, which freeze a moving value at one time or in its rest pose.

local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local util = require "tousle.util"
local values = require "tousle.graph.values"

---@param node tousle.Node
local function keep_type(node)
  node.type, node.animated = node.inputs[1].type, false
end

local at
at = op.define {
  name = "at",
  doc = "Freeze the value at one time, as in `value:at(1.5)`.",
  input = "any",
  role = "still",
  keeps = { "data", "pose" },
  options = {
    op.seconds(
      "seconds",
      { required = true, min = -1e6, max = 1e6, doc = "The time at which to freeze it." }
    ),
  },
  prepare = function(node)
    keep_type(node)
    node.start = node.options.seconds
    if node.body and node.body.animated then
      node.body = at.call(node.body.value, node.options)._node
    end
  end,
  passes = function(node, seconds)
    local at_rest = node.posed and not seconds
    return node.inputs[1], not at_rest and node.options.seconds or nil
  end,
}

values.add_method("any", "at", function(value, seconds)
  if not values.is_value(value) then
    errors.raise("at", "call it with a colon, as in value:at(1.5)")
  end
  return at.call(value, util.is_plain(seconds) and seconds or { seconds = seconds })
end)

return op.define {
  name = "rest",
  doc = "The value in its rest pose, before anything moved it.",
  input = "any",
  prepare = function(node)
    keep_type(node)
    node.posed = false
    if node.body and node.body.posed then node.body = node.body.value:rest()._node end
  end,
  passes = function(node)
    return node.inputs[1], nil
  end,
}
