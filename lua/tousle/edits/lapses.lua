-- Nodes that were added by hand, and turn out to do nothing once they are evaluated.

local core = require "tousle.native"
local errors = require "tousle.errors"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local lapses = {}

---Why an added node did nothing, by its key.
---@type table<string, string>
local reasons = {}

local IDLE = "its strokes touch no hair"

---@param node tousle.Node
---@param address string
local function let_lapse(node, address)
  local operator = node.op
  node.op = util.merge(operator, { identity = operator.identity .. "by hand " })
  function node.op.evaluate(hair, ...)
    local ok, result = pcall(function(...)
      local made = operator.evaluate(hair, ...)
      return core.is_job(made) and task.await(made, node) or made
    end, ...)
    if not ok and errors.status(result) ~= "missing" then error(result, 0) end
    local known = node.memo[select(3, ...) or "rest"]
    if known then reasons[known.key] = not ok and tostring(result):gsub("^.-%d: ", "") or nil end
    if ok then return result end
    errors.warn({ label = address }, "the edit is not applied: " .. tostring(result))
    return hair
  end
end

---Strokes are held by place, so hair that the script has changed may have left them behind.
---@param node tousle.Node
---@param address string
---@param quiet? boolean
local function note_if_idle(node, address, quiet)
  local evaluate = assert(node.op.evaluate)
  node.op = util.merge(node.op, { lapses = true })
  function node.op.evaluate(hair, ...)
    local made = evaluate(hair, ...)
    made = core.is_job(made) and task.await(made, node) or made
    local before, after = core.hair_info(hair), core.hair_info(made)
    local alike = before.strands == after.strands and before.strands > 0
    local idle = alike and task.await(core.hair_deviation(hair, made), node).distance < 1e-6
    local known = node.memo[select(3, ...) or "rest"]
    if known then reasons[known.key] = idle and IDLE or nil end
    if idle and not quiet then
      errors.warn({ label = address }, IDLE .. "; has the hair changed since they were made?")
    end
    return made
  end
end

---Lets the nodes of an added call do nothing if their target is gone, and say so.
---@param call tousle.Call
---@param quiet? boolean
function lapses.allow(call, quiet)
  for _, node in ipairs(call.nodes) do
    if node.op.lapses then let_lapse(node, call.address) end
    if node.options.strokes and call.given.strokes and node.type == "hair" then
      note_if_idle(node, call.address, quiet)
    end
  end
end

---Why an added call has done nothing, if it has been evaluated and found no target.
---@param call tousle.Call
---@return string?
function lapses.reason(call)
  for _, node in ipairs(next(reasons) and call.nodes or {}) do
    for _, known in pairs(node.op.lapses and node.memo or {}) do
      if reasons[known.key] then return reasons[known.key] end
    end
  end
end

return lapses
