local colliders = require "tousle.motion.colliders"
local core = require "tousle.native"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local riding = require "tousle.motion.riding"
local task = require "tousle.graph.task"
local wet = require "tousle.ops.motion.wet"

---Which guides each hair follows, and where along them; found once for all frames.
---@param node tousle.Node
---@param method string
---@param seconds? number
---@return any
local function following(node, method, seconds)
  local hair, guides, at = node.inputs[1], node.inputs[2], riding.groom_time(node, seconds)
  local parts = { "following", graph.key(hair, at), graph.key(guides), node.options.neighbours }
  parts[#parts + 1] = tostring(node.options.along_skin) .. method
  parts[#parts + 1] = node.body and graph.key(node.body)
  return graph.shared(parts, function()
    local options = { neighbours = node.options.neighbours, along_skin = node.options.along_skin }
    options.method, options.body = method, node.body and graph.data(node.body)
    return task.await(core.following(graph.data(hair, at), graph.data(guides), options), node)
  end)
end

---What the core follows with. The viewer gives the same to the GPU, which skins the hair.
---@param node tousle.Node
---@param seconds? number
---@param keep? boolean
---@param method? string "skin" if absent
---@return any following
---@return any guides
---@return table options
local function arguments(node, seconds, keep, method)
  return following(node, method or "skin", seconds),
    graph.data(node.inputs[2], seconds, keep),
    {
      roots = node.body and riding.roots(node, seconds),
      body = node.body and graph.data(node.body, seconds, keep),
      split = node.options.split,
    }
end

---@param node tousle.Node
---@param seconds number
---@return tousle.Met[]
local function barriers(node, seconds)
  return node.options.method == "chain" and node.colliders(seconds) or {}
end

return op.define {
  name = "follow",
  doc = "Move dense hair with nearby moving guides. Its roots stay attached to the guides' body, "
    .. "and it keeps its length and curl, and stays out of the colliders that the guides met.",
  input = { "hair", "hair" },
  role = "follow",
  options = {
    op.integer("neighbours", {
      default = 4,
      min = 1,
      max = 8,
      doc = "The number of guides that each hair blends: 1 is lumpy, and 8 very smooth.",
    }),
    op.boolean("along_skin", {
      default = true,
      doc = "Choose guides by their distance along the skin, so that none is taken through an ear.",
    }),
    op.length("split", {
      default = 0.06,
      min = 1e-4,
      optional = true,
      doc = "Hair parts between guides whose tips separate by this much; false never parts.",
    }),
    op.choice("method", { "chain", "skin" }, {
      default = "chain",
      doc = 'With "skin", each point only keeps its offset from the guides. That is faster, but it '
        .. "stretches the hair and ignores colliders.",
    }),
    colliders.list("those that the guides met"),
    op.length("margin", {
      default = 0.0005,
      min = 0,
      max = 0.1,
      doc = "The gap to keep from colliders, less near the root.",
    }),
  },
  poses = true,
  prepare = function(node)
    node.inputs[1] = wet.like(node.inputs[1], node.inputs[2])
    node.body = node.inputs[2].posed and node.inputs[2].body or nil
    function node.colliders(seconds)
      local given = node.options.colliders
      if given ~= nil then return colliders.at(node, given or {}, seconds) end
      return colliders.met(node.inputs[2], seconds)
    end
  end,
  key = function(node, seconds)
    local guides = node.inputs[2]
    return riding.key(node, seconds)
      .. graph.key(guides)
      .. graph.key(guides, seconds)
      .. select(2, graph.sample(node, node.options, seconds))
      .. colliders.key(node, barriers(node, seconds))
  end,
  evaluate = function(node, seconds, keep)
    local bound, guides, options = arguments(node, seconds, keep, node.options.method)
    options.margin = node.options.margin
    options.colliders = colliders.data(node, barriers(node, seconds), node.inputs[2], keep)
    return core.follow(bound, guides, options)
  end,
  follows = arguments,
}
