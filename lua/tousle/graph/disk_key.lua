-- Keys on disk outlive the program, so they include the code that computed them. They are the same
-- on every system, and in a checkout as in an installation.

local core = require "tousle.native"
local paths = require "tousle.paths"
local task = require "tousle.graph.task"

---@param path string a file, or a folder of Lua files
---@return string
local function digest(path)
  if core.stat(path) ~= "folder" then
    return task.now(core.file_digest { path = path }, { label = path }).digest
  end
  local entries, digests = core.list(path), {}
  table.sort(entries)
  for _, entry in ipairs(entries) do
    local inner = path .. "/" .. entry
    local counts = paths.extension(entry) == "lua"
      or entry ~= "shipped" and core.stat(inner) == "folder"
    digests[#digests + 1] = counts and digest(inner) or nil
  end
  return table.concat(digests)
end

local build

---What a key of the graph is called on disk.
---@param key string
---@return string
return function(key)
  build = build or core.digest(core.sources .. digest(paths.library))
  return core.digest(key .. build)
end
