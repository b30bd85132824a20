-- JSON with its keys in order, so that a file has the same bytes every time.

local util = require "tousle.util"

local json = {}

---@param text string
---@return string
local function quote(text)
  return '"'
    .. text:gsub('[%c"\\]', function(character)
      return ("\\u%04x"):format(character:byte())
    end)
    .. '"'
end

---An empty table is left out of the one that holds it, as glTF requires.
---@param value any
---@return string
function json.encode(value)
  if type(value) == "string" then return quote(value) end
  if type(value) == "number" then return (value % 1 == 0 and "%.0f" or "%.17g"):format(value) end
  if type(value) ~= "table" then return tostring(value) end
  if value[1] ~= nil then return "[" .. table.concat(util.map(value, json.encode), ",") .. "]" end
  local members = {}
  for _, key in ipairs(util.sorted_keys(value)) do
    if type(value[key]) ~= "table" or next(value[key]) then
      members[#members + 1] = quote(key) .. ":" .. json.encode(value[key])
    end
  end
  return "{" .. table.concat(members, ",") .. "}"
end

return json
