-- What a side file's edits do to the options of one call.

local core = require "tousle.native"
local errors = require "tousle.errors"
local field = require "tousle.field"
local option_path = require "tousle.edits.option_path"
local terms = require "tousle.field.terms"
local time = require "tousle.graph.time"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local tuning = {}

tuning.OUTDATED = "the script has changed '%s' since it was tuned"

-- All of a field's term that says what it means. Side files hold digests of these.
local MEANING = { "kind", "numbers", "stops", "seed", "name", "a", "b" }

---@param value any
---@param text string[]
---@return string[]
local function spell(value, text)
  if type(value) == "table" and not values.is_value(value) then
    for _, key in ipairs(terms.is_field(value) and MEANING or util.sorted_keys(value)) do
      if value[key] ~= nil then
        text[#text + 1] = tostring(key)
        spell(value[key], text)
      end
    end
  else
    local plain = type(value) == "string" or type(value) == "boolean"
    text[#text + 1] = type(value) == "number" and ("%.12g"):format(value)
      or plain and tostring(value)
      or type(value)
  end
  return text
end

---Stands for an option's value in an edit's `was`: the value itself if it is simple or a vector.
---@param value any
---@return any
function tuning.fingerprint(value)
  if type(value) ~= "table" then return type(value) == "function" and "function" or value end
  local vector = util.is_plain(value) and #value == 3 and util.merge(value)
  for _, part in pairs(vector or {}) do
    vector = util.is_finite(part) and vector
  end
  local kind = terms.is_field(value) and "field " or time.varies(value) and "keys " or "table "
  return vector or kind .. core.digest(table.concat(spell(value, {}), " ")):sub(1, 8)
end

---Whether a value has a fingerprint.
---@param value any
---@param print any
---@return boolean
function tuning.matches(value, print)
  return table.concat(spell(tuning.fingerprint(value), {}), " ")
    == table.concat(spell(print, {}), " ")
end

---`field.along`, for stops that may be keyed.
---@param stops any[]
---@return tousle.Field
local function along(stops)
  local still = util.map(stops, function(stop)
    return time.varies(stop) and 0 or stop
  end)
  local sum = field.along(still)
  for index, stop in ipairs(stops) do
    if time.varies(stop) then
      sum = sum
        + stop
          * field.along(util.map(stops, function(_, other)
            return other == index and 1 or 0
          end))
    end
  end
  return sum
end

---Turns `{ node = address }` into that call's value, `{ keys = { { seconds, value } } }` into keys,
---and `{ along = stops }` into a field.
---@param data any
---@param find? fun(address: any): tousle.Value
---@return any
function tuning.realise(data, find)
  if type(data) ~= "table" or util.frozen[data] then return data end
  if data.node ~= nil and find then
    return find(data.node)
  elseif type(data.keys) == "table" then
    local keys = { ease = data.ease }
    for _, key in ipairs(data.keys) do
      if type(key) ~= "table" or type(key[1]) ~= "number" then error("a key needs a time", 0) end
      keys[key[1]] = key[2]
    end
    return time.keys(keys)
  elseif type(data.along) == "table" then
    return along(tuning.realise(data.along, find))
  end
  local made, same = {}, data.node == nil
  for key, part in pairs(data) do
    made[key] = tuning.realise(part, find)
    same = same and made[key] == part
  end
  util.frozen[data] = same or nil
  return same and data or made
end

---A value that may vary in time, as it is at one.
---@param value any
---@param seconds number
---@return any
function tuning.at(value, seconds)
  if time.varies(value) then return value(seconds) end
  return value
end

---@param value any
---@param factor number|tousle.Field
---@return any
local function scaled(value, factor)
  if type(value) == "number" then return value * factor end
  if terms.is_field(value) or terms.is_field(factor) then return terms.from(value) * factor end
  if not time.varies(value) then error("the option is not a number or a field", 0) end
  return function(seconds)
    return value(seconds) * factor
  end
end

---@param value any
---@param offset any
---@return any
local function shifted(value, offset)
  local function sum(seconds)
    local a, b = tuning.at(value, seconds), tuning.at(offset, seconds)
    return util.map({ 1, 2, 3 }, function(axis)
      if
        not (util.is_plain(a) and util.is_plain(b) and tonumber(a[axis]) and tonumber(b[axis]))
      then
        error("only a vector can be shifted, and only by another", 0)
      end
      return a[axis] + b[axis]
    end)
  end
  local first = sum(0)
  return (time.varies(value) or time.varies(offset)) and sum or first
end

---A side file is data, so it may not choose a file to read or a folder to write.
---@param option tousle.Option
---@param value any
---@return boolean
local function names_a_file(option, value)
  return option.name == "path"
    or option.name == "folder"
    or option.name == "clip" and tostring(value):find("[./]") ~= nil
    or option.name == "preset" and type(value) == "table"
    or option.type == "value" and type(value) ~= "table"
end

---Applies an edit to `call.given`, or raises why not. One that adds to a list or multiplies a field
---waits in `pending`, by its path and verb, for `tuning.finish`.
---@param call tousle.Call
---@param edit tousle.Edit
---@param verb string
---@param pending table<string, table>
---@param find fun(address: any): tousle.Value
function tuning.apply(call, edit, verb, pending, find)
  local path = edit[verb]
  local option, inside = option_path.declaration(call.operator.options, path)
  local written = option_path.get(call.written, path)
  if not option then
    error(("%s has no option %s to tune"):format(call.operator.name, errors.describe(path)), 0)
  elseif names_a_file(option, edit.value) or inside and option.name == "preset" then
    error(("'%s' could name a file, so only the script may give it"):format(path), 0)
  elseif inside and option_path.get(call.written, path:match("^(.*)%.")) == nil then
    error(("the script has no '%s' now"):format(path), 0)
  elseif verb == "append" or verb == "paint" or verb == "ball" then
    if inside or not option[verb == "append" and "item" or "field"] then
      error(("'%s' does not take %s"):format(path, verb == "append" and "a list" or "a field"), 0)
    end
    local item = tuning.realise(edit.value, find)
    pending[path] = pending[path] or { option = option, append = {}, paint = {}, ball = {} }
    return table.insert(pending[path][verb], verb == "ball" and field.ball(item) or item)
  end
  local value = tuning.realise(edit.value, find)
  if not tuning.matches(written, edit.was) then
    if verb == "set" and tuning.matches(written, tuning.fingerprint(value)) then return end
    error(tuning.OUTDATED:format(path), 0)
  elseif verb ~= "set" then
    local before = option_path.get(call.given, path) or not inside and option.default
    value = (verb == "scale" and scaled or shifted)(before, value)
  end
  call.given = option_path.with(call.given, path, value)
end

---@param call tousle.Call
---@param pending table<string, table>
function tuning.finish(call, pending)
  for _, path in ipairs(util.sorted_keys(pending)) do
    local own = pending[path]
    if own.option.item and call.operator.adapt and call.given[1] ~= nil then
      -- The script's own items are listed by position.
      call.given = call.operator.adapt(util.merge(call.given), { label = call.operator.name })
    end
    local value = option_path.get(call.given, path)
    if own.option.item then
      for index, item in ipairs(option_path.is_list(value) and value or { value or nil }) do
        table.insert(own.append, index, item)
      end
      value = own.append
    else
      local balls = own.ball[1]
      for index = 2, #own.ball do
        balls = balls:max(own.ball[index])
      end
      value = value or own.option.default or 1
      if own.paint[1] then value = scaled(value, field.strokes(own.paint)) end
      if balls then value = scaled(value, balls) end
    end
    call.given = option_path.with(call.given, path, value)
  end
end

return tuning
