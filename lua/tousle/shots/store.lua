-- The folder of a bake. Each output has a record of its key and its files' digests. The record is
-- written last, so an output is either complete and current, or is made again.

local batch = require "tousle.io.batch"
local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local json = require "tousle.io.json"
local paths = require "tousle.paths"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local store = {}

local VERSION, MARKER = 1, "tousle-bake.json"

-- Outside the cache, a file larger than this is checked by its size alone.
local LARGEST_READ = 64 * 2 ^ 20

local FOLDER_LOCK, LOCK_PATIENCE = 0, 0.05

---@class tousle.Record
---@field key string
---@field files table<string, { size: integer, digest: string }> by path within the folder
---@field last integer the last frame of a part

---@class tousle.Store
---@field folder string
---@field lock? any
local Store = {}
Store.__index = Store

---@param folder string
---@return tousle.Store
function store.new(folder)
  return setmetatable({ folder = (paths.tidy(folder):gsub("(.)/+$", "%1")) }, Store)
end

---JSON as a bake writes it.
---@param value any
---@return string
function store.encode(value)
  return json.encode(value, { digits = 15 })
end

---@param name string a path within the folder
---@return string
function Store:path(name)
  return self.folder .. "/" .. name
end

---@param name string
---@return tousle.File
function Store:file(name)
  return { path = self:path(name), label = self:path(name) }
end

---@param name string
---@return string?
function Store:text(name)
  local file = core.stat(self:path(name)) == "file" and io.open(self:path(name), "rb")
  if not file then return nil end
  local text = file:read("*a")
  file:close()
  return text
end

---@param name string
---@param text string
function Store:write(name, text)
  if self:text(name) == text then return end
  task.now(core.write_text { path = self:path(name), text = text }, self:file(name))
end

---Writes a long text piece by piece, so that it is never all in memory.
---@param name string
---@param fill fun(add: fun(text: string))
function Store:stream(name, fill)
  local file = self:file(name)
  formats.output(file, function(output)
    fill(function(text)
      task.now(core.output_text(output, { text = text }), file)
    end)
  end)
end

---Writes a table, with a digest of it.
---@param name string without its extension
---@param data table
function Store:put(name, data)
  local text = store.encode(data)
  self:write(name .. ".json", ('{"digest":"%s","data":%s}\n'):format(core.digest(text), text))
end

---What `put` wrote, if it is there and whole.
---@param name string
---@return table?
function Store:get(name)
  local digest, text = (self:text(name .. ".json") or ""):match(
    '^{"digest":"(%x+)","data":(.*)}\n$'
  )
  if not digest or digest ~= core.digest(text) then return nil end
  return (json.decode(text)) --[[@as table?]]
end

---@param name string
---@return string?
function Store:digest(name)
  local ok, _, found = core.file_digest({ path = self:path(name) }):finish()
  return ok and found.digest or nil
end

---Notes that some files are complete, and removes those that they take the place of.
---@param name string
---@param record table with its `key`
---@param files string[]
function Store:record(name, record, files)
  record.files = {}
  for _, file in ipairs(files) do
    record.files[file] =
      { size = select(3, core.stat(self:path(file))), digest = self:digest(file) }
  end
  self:retire(self:get(name), record.files)
  self:put(name, record)
end

---Whether what a record describes is current.
---@param name string
---@param key string
---@return "fresh"|"missing"|"changed"|"damaged"
---@return tousle.Record?
function Store:check(name, key)
  local record = self:get(name)
  if not record then return core.stat(self:path(name .. ".json")) and "damaged" or "missing" end
  if record.key ~= key then return "changed", record end
  for _, file in ipairs(util.sorted_keys(record.files)) do
    local known, size = record.files[file], select(3, core.stat(self:path(file)))
    if not size then return "missing", record end
    local read = size <= LARGEST_READ or file:find("^cache/")
    if size ~= known.size or (read and self:digest(file) ~= known.digest) then
      return "damaged", record
    end
  end
  return "fresh", record
end

---Removes a file, or a folder that only a bake writes in.
---@param name string
function Store:remove(name)
  batch.remove(self:path(name))
end

---Removes the files that a record lists, unless they are still wanted or someone has changed them.
---@param record? tousle.Record
---@param wanted? table<string, any>
function Store:retire(record, wanted)
  for file, known in pairs(record and record.files or {}) do
    local inside = not ("/" .. paths.tidy(file) .. "/"):find("/../", 1, true)
    if inside and not (wanted or {})[file] and self:digest(file) == known.digest then
      os.remove(self:path(file))
    end
  end
end

---Removes the numbered pictures in a folder, and nothing that someone has put among them.
---@param folder string
function Store:clear_frames(folder)
  for _, entry in ipairs(core.list(self:path(folder))) do
    if entry:find("^[%d-]%d%d%d+%.png$") then os.remove(self:path(folder .. "/" .. entry)) end
  end
  os.remove(self:path(folder)) -- if that leaves it empty
end

---@param slot number
---@param shared? boolean
---@return any lock nil if the file system has none
function Store:wait_for(slot, shared)
  while true do
    local lock = core.lock(self:path(".lock"), slot, shared)
    if lock ~= false then return lock end
    core.poll({}, LOCK_PATIENCE)
    if core.interrupted() then error("interrupted", 0) end
  end
end

---Does some work while no other process does work of the same name.
---@param name string
---@param work function
---@return any
function Store:alone(name, work)
  local lock = self:wait_for(1 + tonumber(core.digest(name):sub(1, 12), 16))
  local ok, result = pcall(work)
  if lock then lock:release() end
  if not ok then error(result, 0) end
  return result
end

---Whether the folder holds a bake. One of a later version is an error.
---@return boolean
function Store:exists()
  local text = self:text(MARKER)
  local version = tonumber((text or ""):match('"version":(%d+)') or "")
  if version and version > VERSION then
    errors.raise({ label = self.folder }, "was baked by a later Tousle; use that, or a new folder")
  end
  return text ~= nil
end

---Makes the folder if need be, and marks it as in use.
function Store:enter()
  self:exists()
  local marker = ('{"version":%d}\n'):format(VERSION)
  -- Another bake may be tidying the folder, temporary files and all, until the lock is ours.
  if core.stat(self.folder) ~= "folder" then pcall(self.write, self, MARKER, marker) end
  self.lock = self:wait_for(FOLDER_LOCK, true)
  self:write(MARKER, marker)
end

---Does some work if no other bake is using the folder.
---@param work function
---@return boolean? done nil if the file system has no locks, so that there is no telling
function Store:if_idle(work)
  if self.lock then self.lock:release() end
  self.lock = nil
  local lock = core.lock(self:path(".lock"), FOLDER_LOCK)
  if not lock then return lock end
  work()
  lock:release()
  return true
end

---Removes what killed processes left: temporary files, and the checkpoints of finished caches. No
---other bake may be running.
---@param name? string a folder within the store
function Store:sweep(name)
  local path = self:path(name or "")
  for _, entry in ipairs(core.list(path, true)) do
    if entry:find("^%.tousle%-%d+%-%d+%.part") then batch.remove(path .. "/" .. entry) end
  end
  if name and select(2, name:gsub("/", "")) >= 3 then return end
  for _, entry in ipairs(name and core.list(path) or { "cache", "records", "shots", "wedges" }) do
    local inner = name and name .. "/" .. entry or entry
    local key = inner:match("^cache/(%x+)%.parts$")
    if key and self:check("cache/" .. key, key) == "fresh" then
      self:remove(inner)
    elseif core.stat(self:path(inner)) == "folder" then
      self:sweep(inner)
    end
  end
end

return store
