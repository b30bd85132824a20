-- Reads and changes entries of the `setup` table in a project's script. The rest of the text, with its
-- comments and layout, stays as its user left it.

local json = require "tousle.io.json"
local util = require "tousle.util"

local setup = {}

local WIDTH = 100

---Where the string, comment, word or single character at a place in Lua source ends.
---@param text string
---@param at integer
---@return integer last
---@return boolean blank it is space or a comment
local function token(text, at)
  local dashes, equals = text:match("^(%-?%-?)%[(=*)%[", at)
  local first = text:sub(at, at)
  if dashes and dashes ~= "-" then
    return select(2, text:find("]" .. equals .. "]", at, true)) or #text, dashes ~= ""
  elseif first == '"' or first == "'" then
    repeat
      at = at + (text:sub(at, at) == "\\" and 2 or 1)
    until at >= #text or text:sub(at, at) == first
    return at, false
  end
  local blank = select(2, text:find("^%-%-[^\r\n]*", at)) or select(2, text:find("^%s+", at))
  return blank or select(2, text:find("^[%w_]+", at)) or at, blank ~= nil
end

---The tokens of Lua source, without its space and comments.
---@param text string
---@return { text: string, first: integer, last: integer }[]
local function tokens(text)
  local list, at = {}, 1
  while at <= #text do
    local last, blank = token(text, at)
    list[#list + 1] = not blank and { text = text:sub(at, last), first = at, last = last } or nil
    at = last + 1
  end
  return list
end

local OPENING = { "local", "setup", "=", "{" }
local DEPTHS = { ["{"] = 1, ["("] = 1, ["["] = 1, ["function"] = 1, ["if"] = 1, ["do"] = 1 }
for _, closing in ipairs { "}", ")", "]", "end" } do
  DEPTHS[closing] = -1
end

---Where the table's opening brace is, and the first and last byte of each entry's value.
---@param text string
---@return integer? brace
---@return table<string, integer[]> spans
local function locate(text)
  local list, index, matched = tokens(text), 0, 0
  while matched < #OPENING and list[index + 1] do
    index = index + 1
    local word = list[index].text
    matched = word == OPENING[matched + 1] and matched + 1 or word == OPENING[1] and 1 or 0
  end
  local spans, depth, start = {}, 0, index + 1
  for at = start, matched == #OPENING and #list or 0 do
    local word = list[at].text
    depth = depth + (DEPTHS[word] or 0)
    if depth < 0 or depth == 0 and (word == "," or word == ";") then
      if at > start + 2 and list[start + 1].text == "=" then
        spans[list[start].text] = { list[start + 2].first, list[at - 1].last }
      end
      if depth < 0 then return list[index].last, spans end
      start = at + 1
    end
  end
  return nil, spans
end

---The entries of a script's table, without running the script. Any that are computed are left out.
---@param text string
---@return table
function setup.read(text)
  local entries = {}
  for name, span in pairs(text:find("local%s+setup") and select(2, locate(text)) or {}) do
    local source, is_data = text:sub(span[1], span[2]), true
    for _, own in ipairs(tokens(source)) do
      is_data = is_data and own.text ~= "("
    end
    local chunk = is_data and load("return " .. source, "=setup", "t", {})
    local ok, value = pcall(chunk or error)
    if ok then entries[name] = value end
  end
  return entries
end

---@param key any
---@param value string
---@return string
local function entry(key, value)
  if type(key) ~= "string" then return value end
  return (key:find("^[%a_][%w_]*$") and "%s = %s" or "[%q] = %s"):format(key, value)
end

---A value as Lua, on one line if that fits.
---@param value any
---@param indent string
---@return string
local function literal(value, indent)
  if type(value) == "number" then return json.number(value) end
  if type(value) == "string" then return (("%q"):format(value):gsub("\\\n", "\\n")) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = util.map(util.sorted_keys(value), function(key)
    return entry(key, literal(value[key], indent .. "  "))
  end)
  local line = table.concat(parts, ", ")
  if #line + #indent + 16 <= WIDTH then return parts[1] and "{ " .. line .. " }" or "{}" end
  local inner = "\n  " .. indent
  return "{" .. inner .. table.concat(parts, "," .. inner) .. ",\n" .. indent .. "}"
end

---A script with other values for some entries; nil if it has no `local setup = { ... }`.
---@param text string
---@param changes table<string, any>
---@return string?
function setup.changed(text, changes)
  local newline = text:match("\r\n?") or "\n"
  for _, name in ipairs(util.sorted_keys(changes)) do
    local brace, spans = locate(text)
    if not brace then return nil end
    local span, value = spans[name], literal(changes[name], "  ")
    if not span then
      span, value = { brace + 1, brace }, ("\n  %s,"):format(entry(name, value))
    end
    text = text:sub(1, span[1] - 1) .. value:gsub("\n", newline) .. text:sub(span[2] + 1)
  end
  return text
end

return setup
