-- Values that vary in time: keys, and functions of seconds.

local errors = require "tousle.errors"
local util = require "tousle.util"

local time = {}

---@class tousle.Keys
---@field times number[]
---@field values (number|number[])[]
---@field ease boolean
local Keys = {}

for _, event in ipairs { "__add", "__sub", "__mul", "__div", "__unm" } do
  Keys[event] = function(a, b)
    local other = getmetatable(getmetatable(a) == Keys and b or a)
    if type(other) == "table" and other ~= Keys and other[event] then return other[event](a, b) end -- a field
    errors.raise(
      "keys",
      "take arithmetic only with a field; change their values, or use a function of seconds"
    )
  end
end

---@param self tousle.Keys
---@param seconds number
---@return number|number[]
function Keys.__call(self, seconds)
  local times, values = self.times, self.values
  local low, high = 1, #times
  if seconds <= times[low] then return values[low] end
  if seconds >= times[high] then return values[high] end
  while high - low > 1 do
    local middle = math.floor((low + high) / 2)
    if times[middle] <= seconds then
      low = middle
    else
      high = middle
    end
  end
  local t = (seconds - times[low]) / (times[high] - times[low])
  if self.ease then t = t * t * (3 - 2 * t) end
  local from, to = values[low], values[high]
  if type(from) == "number" then return from + (to - from) * t end
  return util.map(from, function(part, axis)
    return part + (to[axis] - part) * t
  end)
end

---@return string
function Keys.__tostring()
  return "keys"
end

---The number of components in a key's value: 0 for a number, nil if it is no use.
---@param value any
---@return integer?
local function size_of(value)
  if util.is_finite(value) then return 0 end
  if not util.is_plain(value) or #value == 0 then return nil end
  for _, part in ipairs(value) do
    if not util.is_finite(part) then return nil end
  end
  return #value
end

---A number or vector keyed in time: linear between keys unless `ease` is set, and held at the ends.
---@param keys table `{ [seconds] = value, ..., ease = true }`
---@return tousle.Keys
function time.keys(keys)
  if not util.is_plain(keys) then
    errors.raise("keys", "takes a table like { [0] = 1, [2.5] = 0 }")
  end
  local made = { times = {}, values = {}, ease = keys.ease == true }
  for _, seconds in ipairs(util.sorted_keys(keys)) do
    if seconds ~= "ease" then
      local value = keys[seconds]
      if not util.is_finite(seconds) then
        errors.raise("keys", "%s is neither a time in seconds nor 'ease'", errors.describe(seconds))
      elseif not size_of(value) or size_of(value) ~= size_of(made.values[1] or value) then
        errors.raise(
          "keys",
          "the key at %g s is %s; keys are all numbers or all vectors, and finite",
          seconds,
          errors.describe(value)
        )
      end
      table.insert(made.times, seconds)
      table.insert(made.values, type(value) == "table" and util.merge(value) or value)
    end
  end
  if #made.times == 0 then errors.raise("keys", "needs at least one key, like { [0] = 1 }") end
  return setmetatable(made, Keys)
end

---@param value any
---@return boolean
function time.varies(value)
  return type(value) == "function" or getmetatable(value) == Keys
end

return time
