-- Small helpers over tables and text.

local util = {}

---@type fun(list: table, first?: integer, last?: integer): ...
util.unpack = table.unpack or rawget(_G, "unpack") -- luacheck: ignore

---Tables that nothing will change again, so that what is worked out from one may be kept.
---@type table<table, boolean>
util.frozen = setmetatable({}, { __mode = "k" })

---@param a any
---@param b any
---@return boolean
local function before(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  if type(a) == "number" or type(a) == "string" then return a < b end
  return tostring(a) < tostring(b)
end

---`pairs` order changes between runs, so whatever is hashed or printed goes through this.
---@param map table
---@return any[]
function util.sorted_keys(map)
  local keys, mixed = {}, false
  for key in pairs(map) do
    keys[#keys + 1], mixed = key, mixed or type(key) ~= "string"
  end
  table.sort(keys, mixed and before or nil)
  return keys
end

---@param list any[]
---@param change fun(item: any, index: integer): any
---@return any[]
function util.map(list, change)
  local changed = {}
  for index, item in ipairs(list) do
    changed[index] = change(item, index)
  end
  return changed
end

---A table without a metatable, or with one that only tags it, as a JSON decoder does.
---@param value any
---@return boolean
function util.is_plain(value)
  if type(value) ~= "table" then return false end
  local meta = getmetatable(value)
  return meta == nil
    or type(meta) == "table" and (rawget(meta, "__jsontype") or rawget(meta, "__plain")) ~= nil
end

---@param value any
---@return boolean
function util.is_finite(value)
  return type(value) == "number" and value - value == 0
end

---A copy of `base` with `over` laid on it. Tables of named values merge; lists are replaced.
---@param base table
---@param over? table
---@return table
function util.merge(base, over)
  local merged = {}
  for key, value in pairs(base) do
    merged[key] = value
  end
  for key, value in pairs(over or {}) do
    local under = merged[key]
    local deep = util.is_plain(value)
      and util.is_plain(under)
      and value[1] == nil
      and under[1] == nil
    if deep then
      merged[key] = util.merge(under, value)
    else
      merged[key] = value
    end
  end
  return merged
end

---@param text string
---@return string[]
function util.words(text)
  local words = {}
  for word in text:gmatch("%S+") do
    words[#words + 1] = word
  end
  return words
end

---@param count number
---@return string
function util.thousands(count)
  return (("%.0f"):format(count):reverse():gsub("(%d%d%d)", "%1,"):reverse():gsub("^(%-?),", "%1"))
end

return util
