-- `cache`: a node's results on disk, one .tousle file for each key.

local archive = require "tousle.io.archive"
local core = require "tousle.native"
local disk_key = require "tousle.graph.disk_key"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local values = require "tousle.graph.values"

---A cache that cannot be read or written costs time, never the result.
---@param node tousle.Node
---@param outcome string
---@param work function
---@return any
local function try(node, outcome, work)
  local ok, result = pcall(work)
  if ok then return result end
  if errors.status(result) == "cancelled" then error(result, 0) end
  errors.warn(node, ("%s (%s)"):format(result, outcome))
end

local cache = op.define {
  name = "cache",
  doc = 'Keep the value on disk, as in `value:cache("dir")`, for any later run with the same inputs.',
  input = "any",
  role = "storage",
  keeps = { "data", "vertices", "pose", "motion" },
  options = { op.text("folder", { required = true, doc = "The folder for the cache files." }) },
  prepare = function(node)
    local input = node.inputs[1]
    node.type, node.start = input.type, input.start
    if not archive.TYPES[node.type] then
      errors.raise(node, "cannot keep a value of type %s on disk", node.type)
    end
    if node.type == "scalp" then node.scalp = node end
  end,
  key = function(node, seconds)
    return graph.key(node.inputs[1], seconds) .. node.options.folder
  end,
  evaluate = function(node, seconds, keep)
    local input, folder = node.inputs[1], node.options.folder
    local key = disk_key(graph.key(input, seconds))
    local path = ("%s/%s.tousle"):format(folder, key)
    local data = core.stat(path)
      and try(node, "computing it afresh", function()
        local manifest, get = archive.open { path = path, label = path }
        return get(node.type, manifest.tracks.value.rest)
      end)
    if data then return data end
    data = graph.data(input, seconds, keep)
    try(node, "going on without it", function()
      archive.write({ path = path, label = folder }, function(put)
        return { tracks = { value = { type = node.type, rest = put(data) } } }
      end)
    end)
    return data
  end,
}

values.add_method("any", "cache", function(value, folder)
  return cache.call(value, type(folder) == "string" and { folder = folder } or folder or {})
end)

return cache
