-- Edits as Lua that can be pasted into the script.

local side_file = require "tousle.side_file"
local util = require "tousle.util"

local as_lua = {}

---@param value any data from a side file
---@return string
function as_lua.value(value)
  if type(value) == "number" then return side_file.number(value) end
  if type(value) == "string" then return (("%q"):format(value):gsub("\\\n", "\\n")) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = util.map(value, as_lua.value)
  if type(value.node) == "string" then return (value.node:gsub("^.*/", ""):gsub("[^%w_]", "_")) end
  if value.ball then return "tousle.field.ball " .. as_lua.value(value.ball) end
  if type(value.keys) == "table" then
    parts = util.map(value.keys, function(key)
      return ("[%s] = %s"):format(as_lua.value(key[1]), as_lua.value(key[2]))
    end)
    parts[#parts + 1] = value.ease and "ease = true" or nil
    return "tousle.keys { " .. table.concat(parts, ", ") .. " }"
  end
  for _, key in ipairs(#parts == 0 and util.sorted_keys(value) or {}) do
    local name = key:find("^[%a_][%w_]*$") and key or "[" .. as_lua.value(key) .. "]"
    parts[#parts + 1] = name .. " = " .. as_lua.value(value[key])
  end
  return #parts > 0 and "{ " .. table.concat(parts, ", ") .. " }" or "{}"
end

---The options that were changed in a call: as a whole call if it was added in the viewer. What only
---multiplies a field is told in a comment, since the field's text is the script's.
---@param call tousle.Call
---@param edits tousle.Edit[]
---@return string
function as_lua.call(call, edits)
  local options, painted, notes = {}, {}, {}
  for _, edit in ipairs(edits) do
    local path = edit.node == call.address and (edit.set or edit.append)
    if path then
      local group, name = options, path:match("[^.]*$")
      for key in path:gmatch("([^.]*)%.") do
        group[key] = type(group[key]) == "table" and util.merge(group[key]) or {}
        group = group[key]
      end
      group[name] = edit.append and (group[name] or {}) or edit.value
      if edit.append then table.insert(group[name], edit.value) end
    elseif edit.node == call.address and edit.paint then
      painted[edit.paint] = painted[edit.paint] or {}
      table.insert(painted[edit.paint], edit.value)
    elseif edit.node == call.address and edit.scale then
      notes[#notes + 1] = ("\n-- multiply %s by %s"):format(
        edit.scale:gsub("%c", " "),
        as_lua.value(edit.value)
      )
    end
  end
  for _, path in ipairs(util.sorted_keys(painted)) do
    local text = "\n-- multiply %s by tousle.field.strokes %s"
    notes[#notes + 1] = text:format(path:gsub("%c", " "), as_lua.value(painted[path]))
  end
  local text = as_lua.value(options)
  if not call.added then return text:sub(3, -3) .. table.concat(notes) end
  for index = #call.operator.inputs, 2, -1 do
    local input =
      as_lua.value { node = call.inputs[index] and call.inputs[index].address or "input" }
    text = text == "{}" and "{ " .. input .. " }" or "{ " .. input .. "," .. text:sub(2)
  end
  return (":%s %s"):format(call.operator.name, text) .. table.concat(notes)
end

return as_lua
