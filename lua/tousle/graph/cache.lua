-- Evaluated results by content key, within a memory budget. Buffers that results share count once.

local core = require "tousle.native"

local cache = {}

-- A family (one node, or one operator on one input) keeps only this many results of this size: a
-- dragged slider or a played shot then reuses the same few buffers, where faulting in fresh ones
-- would cost more than the operator.
local LARGE, MOST_LARGE = 8 * 2 ^ 20, 2

---@class tousle.Entry
---@field key string
---@field data any
---@field blocks table<lightuserdata, number>
---@field address string
---@field edition integer in which it was last used
---@field newer tousle.Entry
---@field older tousle.Entry

local budget = math.min(2 * 2 ^ 30, select(3, core.memory()) / 4)
local entries, users, large, used = {}, {}, {}, 0
local edition = 0
local ring = {} ---@type any the list's sentinel: its `newer` is the oldest entry
ring.newer, ring.older = ring, ring

---@param entry tousle.Entry
local function unlink(entry)
  entry.older.newer, entry.newer.older = entry.newer, entry.older
end

---@param entry tousle.Entry
local function link(entry)
  entry.older, entry.newer = ring.older, ring
  ring.older.newer, ring.older = entry, entry
end

---@param entry? tousle.Entry
local function evict(entry)
  if not entry then return end
  unlink(entry)
  entries[entry.key] = nil
  for block, size in pairs(entry.blocks) do
    users[block] = users[block] > 1 and users[block] - 1 or nil
    if not users[block] then used = used - size end
  end
end

local function fit()
  while used > budget and ring.newer ~= ring do
    evict(ring.newer)
  end
end

---@param data any core data, or a table that holds some
---@param blocks table
local function weigh(data, blocks)
  if core.type_of(data) then
    core.blocks(data, blocks)
  elseif type(data) == "table" and not getmetatable(data) then
    for _, part in pairs(data) do
      weigh(part, blocks)
    end
  end
end

---@param key string
---@return any
function cache.get(key)
  local entry = entries[key]
  if not entry then return nil end
  unlink(entry)
  link(entry)
  entry.edition = edition
  return entry.data
end

---@param key string
---@return boolean
function cache.has(key)
  return entries[key] ~= nil
end

---@param key string
---@param data any
---@param families? string[] its address and any others, whose older large results may be dropped for this one
---@return number bytes that no other result shares
function cache.put(key, data, families)
  evict(entries[key])
  local entry, before = { key = key, data = data, blocks = {} }, used
  entry.address, entry.edition = families and families[1] or "", edition
  entry.blocks[entry] = 1024 -- for the entry itself, so that tiny results are bounded too
  weigh(data, entry.blocks)
  for block, size in pairs(entry.blocks) do
    if not users[block] then used = used + size end
    users[block] = (users[block] or 0) + 1
  end
  entries[key] = entry
  link(entry)
  local own = used - before
  for _, family in ipairs(own > LARGE and families or {}) do
    large[family] = large[family] or {}
    table.insert(large[family], key)
    local oldest = #large[family] > MOST_LARGE and table.remove(large[family], 1)
    if oldest ~= key then evict(entries[oldest]) end
  end
  fit()
  return own
end

---Sets the budget if one is given. Returns it, and the bytes in use.
---@param bytes? number
---@return number budget
---@return number used
function cache.budget(bytes)
  budget = bytes or budget
  fit()
  return budget, used
end

---Notes that the script has been edited. Each address keeps the results of only its last few
---editions, so that a long session does not fill the budget with hair that nobody wants back.
---@param kept integer
function cache.next_edition(kept)
  local seen, entry = {}, ring.older
  while entry ~= ring do
    local own, older = seen[entry.address] or { count = 0 }, entry.older
    if own.edition ~= entry.edition then
      own = { count = own.count + 1, edition = entry.edition }
    end
    if own.count > kept then evict(entry) end
    seen[entry.address], entry = own, older
  end
  edition = edition + 1
end

---Notes that one job of many has ended, and drops what the last few have not used, so that a batch
---takes no more memory than its largest few jobs.
---@param kept integer
function cache.next_job(kept)
  edition = edition + 1
  while ring.newer ~= ring and ring.newer.edition < edition - kept do
    evict(ring.newer)
  end
end

function cache.clear()
  while ring.newer ~= ring do
    evict(ring.newer)
  end
  large = {}
end

return cache
