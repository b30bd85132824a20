-- Runs a chain of strandwise operators as one pass over the hair (core/geometry/strands/fuse.h). The
-- bytes are those of running them one by one. Each is first tried on a sample of the strands, which
-- gives its warnings, and the attributes that the next one's fields will find.

local core = require "tousle.native"
local errors = require "tousle.errors"
local profile = require "tousle.graph.profile"
local task = require "tousle.graph.task"

local fusion = {}

---The nodes up to this one that can run together, first to last.
---@param node tousle.Node
---@param passing fun(node: tousle.Node): boolean whether nothing else needs a node's result
---@return tousle.Node[]
function fusion.chain(node, passing)
  local chain = {}
  while node.op.strandwise and not (node.posed or node.animated) do
    if chain[1] and not passing(node) then break end
    if node.op.strandwise ~= true and not node.op.strandwise(node) then break end
    table.insert(chain, 1, node)
    node = node.inputs[1]
  end
  return chain
end

---Returns nil if a step fails, so that running them one by one can say where and why.
---@param chain tousle.Node[]
---@param source any the first one's input
---@param spent boolean whether that may be overwritten
---@param job_for fun(node: tousle.Node, hair: any): any
---@return any
function fusion.run(chain, source, spent, job_for)
  local last, spans, total = chain[#chain], {}, 1e-9
  local ok, result = pcall(function()
    local sample, steps = task.now(core.fuse_sample(source), last), {}
    for index, node in ipairs(chain) do
      steps[index] = job_for(node, sample)
      local started = core.clock()
      sample = task.now(job_for(node, sample), node)
      spans[index] = core.clock() - started
      total = total + spans[index]
    end
    if core.hair_info(sample).strands == core.hair_info(source).strands then return sample end
    local job = core.fuse(source, steps)
    if spent then core.release(source) end
    local started = core.clock()
    local data = task.await(job, last)
    -- The pass is timed as the last node's. The others take their shares, as on the sample.
    for index = 1, #chain - 1 do
      local share = (core.clock() - started) * spans[index] / total
      profile.of(chain[index]).seconds = profile.of(chain[index]).seconds + share
      profile.of(last).seconds = profile.of(last).seconds - share
    end
    return data
  end)
  if ok then return result end
  errors.pass_on(result)
end

return fusion
