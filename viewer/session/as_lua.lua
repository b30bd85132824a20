-- Edits as Lua that can be pasted into the script.

local json = require "tousle.io.json"
local option_path = require "tousle.edits.option_path"
local side_file = require "tousle.edits.side_file"
local util = require "tousle.util"

local as_lua = {}

---A field takes only still stops, so each keyed one is a term of its own.
---@param stops any[]
---@return string
local function along(stops)
  local function ramp(stop_at)
    return "tousle.field.along " .. as_lua.value(util.map(stops, stop_at))
  end
  local text = ramp(function(stop)
    return type(stop) == "table" and stop.keys and 0 or stop
  end)
  for index, stop in ipairs(stops) do
    if type(stop) == "table" and stop.keys then
      text = ("%s + %s * %s"):format(
        text,
        ramp(function(_, other)
          return other == index and 1 or 0
        end),
        as_lua.value(stop)
      )
    end
  end
  return text
end

---@param value any data from a side file
---@return string
function as_lua.value(value)
  if type(value) == "number" then return json.number(value) end
  if type(value) == "string" then return (("%q"):format(value):gsub("\\\n", "\\n")) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = util.map(value, as_lua.value)
  if type(value.node) == "string" then return (value.node:gsub("^.*/", ""):gsub("[^%w_]", "_")) end
  if type(value.along) == "table" then return along(value.along) end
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

---@param text string
---@return string
local function remark(text)
  return "\n-- " .. text:gsub("%c", " ")
end

---The options that were changed in a call: as a whole call if it was added in the viewer. What
---builds on the script's own text for an option is told in a comment.
---@param call tousle.Call
---@param edits tousle.Edit[]
---@return string
function as_lua.call(call, edits)
  local options, painted, balls, notes = {}, {}, {}, ""
  for _, edit in ipairs(edits) do
    local verb = edit.node == call.address and not edit.muted and side_file.verb(edit)
    local path, value = edit[verb], edit.value
    local inside = verb == "set" and select(2, option_path.declaration(call.operator.options, path))
    if verb == "set" and not inside then
      options = option_path.with(options, path, value)
    elseif verb == "append" or verb == "paint" or verb == "ball" then
      local lists = verb == "paint" and painted or verb == "ball" and balls or options
      lists[path] = util.merge(type(lists[path]) == "table" and lists[path] or {})
      table.insert(lists[path], value)
    elseif inside or verb == "scale" or verb == "shift" then
      local form = inside and "set %s to %s"
        or verb == "scale" and "multiply %s by %s"
        or "shift %s by %s"
      notes = notes .. remark(form:format(path, as_lua.value(value)))
    elseif verb == "bypass" or verb == "input" and not call.added then
      notes = notes
        .. remark(edit.input and ("input %d is %s"):format(edit.input, edit.from) or "leave it out")
    end
  end
  local parts = {
    call.added and #call.operator.inputs > 1 and as_lua.value {
      node = (call.inputs[2] or {}).address or "input",
    } or nil,
  }
  for _, path in ipairs(util.sorted_keys(util.merge(util.merge(painted, balls), options))) do
    local factors = { options[path] ~= nil and as_lua.value(options[path]) or nil }
    factors[#factors + 1] = painted[path] and "tousle.field.strokes " .. as_lua.value(painted[path])
    for index, ball in ipairs(balls[path] or {}) do
      local text = ("tousle.field.ball(%s)"):format(as_lua.value(ball))
      factors[#factors + (index == 1 and 1 or 0)] = index == 1 and text
        or ("%s:max(%s)"):format(factors[#factors], text)
    end
    local text, option =
      table.concat(factors, " * "), option_path.declaration(call.operator.options, path)
    local base = option_path.get(call.written, path) or (option or {}).default or 1
    if options[path] == nil and base ~= 1 or path:find("[^%w_]") then
      notes = notes .. remark(("multiply %s by %s"):format(path, text))
    else
      parts[#parts + 1] = path .. " = " .. text
    end
  end
  local text = table.concat(parts, ", ")
  if not call.added then return text .. notes end
  return (":%s %s"):format(call.operator.name, parts[1] and "{ " .. text .. " }" or "{}") .. notes
end

---Every call that has edits, each under a comment that says where it belongs.
---@param replay tousle.Replay
---@return string
function as_lua.all(replay)
  local text = ""
  local calls = util.merge(replay.styles)
  for _, call in ipairs(replay.calls) do
    calls[#calls + 1] = call
  end
  for _, call in ipairs(calls) do
    local own = as_lua.call(call, replay.edits)
    local place = call.added and (call.added.branch and "beside " or "after ") .. call.added.node
      or ("in %s, at %s"):format(call.operator.name, call.where or call.address)
    if own ~= "" then text = text .. remark(place) .. "\n" .. own:gsub("^\n", "") end
  end
  return text:sub(2)
end

return as_lua
