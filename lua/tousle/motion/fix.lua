-- What the art direction operators share. An edit that is animated, or made to posed hair, leaves
-- the rest shape alone; any other edit changes the groom. `field.ball` is read on the posed hair.

local core = require "tousle.native"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
local terms = require "tousle.field.terms"
local util = require "tousle.util"

local fix = {}

---@param term? tousle.Field
---@return tousle.Field?
local function with_posed_balls(term)
  if not term then return nil end
  local copy = util.merge(term)
  copy.a, copy.b = with_posed_balls(term.a), with_posed_balls(term.b)
  if term.kind == "ball" then copy.numbers = { term.numbers[1], term.numbers[2], 1 } end
  return setmetatable(copy, getmetatable(term))
end

---Declares a fix. Its `evaluate` is as for any operator.
---@param operator tousle.Operator
---@return tousle.Operator
function fix.define(operator)
  local prepare, evaluate = operator.prepare, assert(operator.evaluate)
  function operator.prepare(node)
    if prepare then prepare(node) end
    for name, value in pairs(node.options) do
      if terms.is_field(value) then node.options[name] = with_posed_balls(value) end
    end
  end
  function operator.passes(node, seconds)
    if (node.posed or node.animated) and not seconds then return node.inputs[1], nil end
  end
  function operator.evaluate(hair, ...)
    local node = select(#operator.inputs + 1, ...)
    return evaluate(node.posed and task.now(core.as_pose(hair), node) or hair, ...)
  end
  return op.define(operator)
end

---How errors name another input.
---@param node tousle.Node
---@return string
function fix.name_of(node)
  local named = not node.address:find("/") and not node.address:find(node.op.name, 1, true)
  local source = node.file and node.file.label or named and node.address or node.label
  return ("'%s'%s"):format(source, node.where and (" (%s)"):format(node.where) or "")
end

fix.MODE = op.choice("mode", { "linear", "rotational" }, {
  default = "rotational",
  doc = '"rotational" turns segments, which keeps their lengths; "linear" moves points in '
    .. "straight lines.",
})

return fix
