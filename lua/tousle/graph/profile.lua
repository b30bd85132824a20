-- What each node has cost: the record behind `--profile`.

local profile = {}

---@class tousle.Cost
---@field label string
---@field where? string
---@field operator string
---@field runs integer
---@field hits integer
---@field seconds number its own, without its inputs'
---@field bytes number of its largest result, less what that shares

local costs, by_address = {}, {}

---@param node { address: string, label: string, where?: string, op?: table }
---@return tousle.Cost
function profile.of(node)
  local cost = by_address[node.address]
  if not cost then
    cost = {
      label = node.label,
      operator = node.op and node.op.name or node.label,
      where = node.where,
      runs = 0,
      hits = 0,
      seconds = 0,
      bytes = 0,
    }
    by_address[node.address], costs[#costs + 1] = cost, cost
  end
  return cost
end

---In the order in which the nodes were first used.
---@return tousle.Cost[]
function profile.costs()
  return costs
end

function profile.reset()
  costs, by_address = {}, {}
end

---@return string
function profile.report()
  local lines =
    { ("%-24s %6s %6s %10s %9s  %s"):format("node", "runs", "hits", "ms", "MB", "line") }
  for _, cost in ipairs(costs) do
    local name = cost.label == cost.operator and cost.label
      or ("%s (%s)"):format(cost.label, cost.operator)
    lines[#lines + 1] = ("%-24s %6d %6d %10.1f %9.1f  %s"):format(
      name,
      cost.runs,
      cost.hits,
      1000 * cost.seconds,
      cost.bytes / 1e6,
      cost.where or ""
    )
  end
  return table.concat(lines, "\n") .. "\n"
end

return profile
