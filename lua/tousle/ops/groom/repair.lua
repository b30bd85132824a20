local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local NAMED = 3

local DEEDS = {
  { "reversed", "turned %s round" },
  { "repeated", "merged repeated points in %s" },
  { "trimmed", "took stray points out of %s" },
  { "removed", "removed %s of no length" },
}

---The flags of each strand, found once at rest for all frames.
---@param node tousle.Node
---@return any
local function faults_of(node)
  local options = node.options
  local _, text = graph.sample(node, options)
  return graph.shared({ "faults", graph.key(node.inputs[1]), text }, function()
    local search = {
      tolerance = options.tolerance,
      reverse = options.reverse,
      skin = options.body and graph.data(options.body._node),
    }
    return task.await(core.find_faults(graph.data(node.inputs[1]), search), node)
  end)
end

---@param report table<string, integer[]>
---@return string
local function summarise(report)
  local parts = {}
  for _, deed in ipairs(DEEDS) do
    local strands = report[deed[1]]
    if #strands > 0 then
      parts[#parts + 1] = ("%s (number %s%s)"):format(
        deed[2]:format(util.thousands(#strands) .. (#strands > 1 and " strands" or " strand")),
        table.concat(strands, ", ", 1, math.min(#strands, NAMED)),
        #strands > NAMED and "..." or ""
      )
    end
  end
  return table.concat(parts, "; ")
end

return op.define {
  name = "repair",
  doc = "Mend imported hair: reversed strands, stray and repeated points, and strands of no length.",
  input = "hair",
  options = {
    op.value("body", "mesh", { doc = "The head, which shows which end of a strand is its root." }),
    op.boolean("reverse", { default = true, doc = "Whether to turn reversed strands round." }),
    op.length("tolerance", { default = 1e-6, min = 0, doc = "Points this close are merged." }),
  },
  evaluate = function(hair, options, node)
    local faults = faults_of(node)
    local summary = summarise(core.fault_lists(faults))
    if summary ~= "" then errors.warn(node, summary) end
    return core.repair(hair, faults, options)
  end,
  report = function(node)
    return core.fault_lists(faults_of(node))
  end,
}
