-- The caches in a bake's folder that no cell of the sequence uses.

local core = require "tousle.native"
local errors = require "tousle.errors"
local products = require "tousle.shots.products"
local util = require "tousle.util"

local prune = {}

local OURS = { tousle = true, state = true, json = true, parts = true }

---@class tousle.Unused
---@field key string
---@field bytes integer
---@field files string[]

---@param path string
---@return integer
local function size_of(path)
  local kind, _, size = core.stat(path)
  if kind ~= "folder" then return size or 0 end
  size = 0
  for _, entry in ipairs(core.list(path)) do
    size = size + (select(3, core.stat(path .. "/" .. entry)) or 0)
  end
  return size
end

---A cell that is in error keeps the cache that it had last.
---@param bake tousle.Plan of the whole sequence, surveyed
---@return tousle.Unused[]
function prune.list(bake)
  local store, used, unused = bake.store, {}, {}
  if not store:exists() then errors.raise({ label = store.folder }, "holds no bake") end
  for _, job in ipairs(bake.jobs) do
    local last = not job.cache and store:get(products.record(job.shot, job.rig, "check"))
    used[job.cache or last and last.cache or ""] = true
  end
  local entries = core.list(store:path("cache"))
  table.sort(entries)
  for _, entry in ipairs(entries) do
    local key, extension = entry:match("^(" .. ("%x"):rep(32) .. ")%.(%a+)$")
    if OURS[extension] and not used[key] then
      local found = unused[key] or { key = key, bytes = 0, files = {} }
      table.insert(found.files, "cache/" .. entry)
      unused[key], found.bytes = found, found.bytes + size_of(store:path("cache/" .. entry))
    end
  end
  return util.map(util.sorted_keys(unused), function(key)
    return unused[key]
  end)
end

---@param store tousle.Store
---@param unused tousle.Unused[]
function prune.remove(store, unused)
  local function work()
    for _, found in ipairs(unused) do
      for _, file in ipairs(found.files) do
        store:remove(file)
      end
    end
    store:sweep()
  end
  local done = store:if_idle(work)
  if done == nil then return work() end
  if not done then
    errors.raise({ label = store.folder }, "is being baked; prune when that ends")
  end
end

return prune
