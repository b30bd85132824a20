-- The container of binary FBX 7.4: a tree of records, each with a name, values and children.

local core = require "tousle.native"

local binary = {}

---`{ NAME, VALUES, CHILD... }`. A value is text, a number, which is an integer, or what `typed` gives.
---@alias tousle.FbxRecord table

local VERSION, END = 7400, ("\0"):rep(13)
local KINDS = { I = "i32", L = "i64", D = "f64", F = "f32" }

-- Autodesk's reader checks a file's id and footer against its time of creation. These three agree.
binary.TIME = "1970-01-01 10:00:00:000"
binary.ID = "\x28\xb3\x2a\xeb\xb6\x24\xcc\xc2\xbf\xc8\xb0\x2a\xa9\x2b\xfc\xf1"
local FOOTER = "\xfa\xbc\xab\x09\xd0\xc8\xd4\x66\xb1\x76\xfb\x83\x1c\xf7\x26\x7e"
local MAGIC = "\xf8\x5a\x8c\x6a\xde\xf5\xd9\x7e\xec\xe9\x0c\xe3\x75\x8f\x29\x0b"

---@param ... integer
---@return string
local function words(...)
  return core.pack("i32", { ... })
end

---A value by the format's own letter for its type: a capital for one, and lower case for an array.
---@param code string
---@param value any
---@return { bytes: string }
function binary.typed(code, value)
  if code == "R" or code == "S" then return { bytes = code .. words(#value) .. value } end
  if code == "C" then return { bytes = code .. (value and "\1" or "\0") } end
  if KINDS[code] then return { bytes = code .. core.pack(KINDS[code], { value }) } end
  local bytes = core.pack(KINDS[code:upper()], value)
  return { bytes = code .. words(#value, 0, #bytes) .. bytes }
end

---@param record tousle.FbxRecord
---@param parts string[]
---@param offset integer of its start
---@param closed? boolean whether it ends with an empty record even if it has no children
---@return integer offset of its end
local function add_record(record, parts, offset, closed)
  local name, values, size = record[1], record[2] or {}, 0
  local header = #parts + 1
  parts[header] = ""
  for _, value in ipairs(values) do
    if type(value) ~= "table" then
      value = binary.typed(type(value) == "string" and "S" or "I", value)
    end
    parts[#parts + 1], size = value.bytes, size + #value.bytes
  end
  offset = offset + #END + #name + size
  for index = 3, #record do
    offset = add_record(record[index], parts, offset, name == "Objects")
  end
  if #record > 2 or #values == 0 or closed then
    parts[#parts + 1], offset = END, offset + #END
  end
  parts[header] = words(offset, #values, size) .. string.char(#name) .. name
  return offset
end

---@param records tousle.FbxRecord[]
---@return string
function binary.encode(records)
  local parts = { "Kaydara FBX Binary  \0\26\0" .. words(VERSION) }
  local offset = #parts[1]
  for _, record in ipairs(records) do
    offset = add_record(record, parts, offset)
  end
  offset = offset + #END + #FOOTER + 4
  parts[#parts + 1] = END .. FOOTER .. ("\0"):rep(4 + 16 - offset % 16) .. words(VERSION)
  parts[#parts + 1] = ("\0"):rep(120) .. MAGIC
  return table.concat(parts)
end

return binary
