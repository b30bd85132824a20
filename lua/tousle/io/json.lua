-- JSON with its keys in order, so that a value has the same bytes every time. dkjson reads it.

local dkjson = require "dkjson"
local util = require "tousle.util"

local json = { decode = dkjson.decode, null = dkjson.null }

---@class tousle.JsonStyle
---@field digits? integer of numbers; if absent, as few as read back the same
---@field first? string[] the keys that come before the sorted rest
---@field sparse? boolean an empty table is left out of the one that holds it, as glTF requires

---@param number number
---@param digits? integer
---@return string
function json.number(number, digits)
  local text = ("%." .. (digits or 15) .. "g"):format(number)
  return (digits or tonumber(text) == number) and text or ("%.17g"):format(number)
end

---An empty table is an empty list, and a number that is not finite is null.
---@param value any
---@param style? tousle.JsonStyle
---@return string
function json.encode(value, style)
  style = style or {}
  if type(value) == "number" then
    return util.is_finite(value) and json.number(value, style.digits) or "null"
  end
  if type(value) == "string" then return dkjson.quotestring(value) end
  if type(value) ~= "table" then return tostring(value) end
  local parts, listed, first = {}, {}, (getmetatable(value) or {}).__jsonorder or style.first
  if value[1] ~= nil or not next(value) then
    for index, item in ipairs(value) do
      parts[index] = json.encode(item, style)
    end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for _, keys in ipairs { first or {}, util.sorted_keys(value) } do
    for _, key in ipairs(keys) do
      local member = value[key]
      local omitted = member == nil or style.sparse and type(member) == "table" and not next(member)
      if not (omitted or listed[key]) then
        parts[#parts + 1] = json.encode(tostring(key)) .. ":" .. json.encode(member, style)
      end
      listed[key] = true
    end
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

return json
