-- Applies a side file's edits to a script as it runs, and records the calls that it makes.
--
-- A call's address is its `name`. Without one it is the nearest name or source up its first
-- inputs, its operator and an ordinal, as in "mannequin/clump#2": so adding or removing other
-- operators in the chain does not change it.

local core = require "tousle.native"
local errors = require "tousle.errors"
local field = require "tousle.field"
local op = require "tousle.op"
local side_file = require "tousle.side_file"
local terms = require "tousle.terms"
local time = require "tousle.time"
local util = require "tousle.util"
local values = require "tousle.values"

local replay = {}

---@class tousle.Call
---@field address string
---@field stem string what the addresses of calls on its result start with
---@field operator tousle.Operator
---@field where? string
---@field inputs tousle.Call[] those that made its inputs, and then any values in its options
---@field written table the options that the script gave
---@field given table those with the edits applied
---@field options table those checked, with defaults
---@field value tousle.Value
---@field nodes tousle.Node[] all that it added to the graph
---@field bypassed? boolean
---@field added? boolean the side file made it, and not the script

---@class tousle.Replay
---@field path string of the side file
---@field edits tousle.Edit[]
---@field calls tousle.Call[] in the order in which they were made
---@field by_address table<string, tousle.Call>
---@field faults table<tousle.Edit, string> why each edit that was not applied was not
---@field private by_node table<string, tousle.Edit[]>
---@field private makers table<any, tousle.Call> by value and by node
---@field private ordinals table<string, integer>
---@field quiet? boolean leave `faults` unreported
local Replay = {}
Replay.__index = Replay

-- A side file is data, so it may not choose a file to read or a folder to write.
local PLACES = { path = true, folder = true }

---What a table of options has at a path like "air.drag".
---@param options any
---@param path string
---@return any
function replay.get(options, path)
  for key in path:gmatch("[^.]+") do
    if not util.is_plain(options) then return nil end
    options = options[key]
  end
  return options
end

---@param options any
---@param path string
---@param value any
---@return table a copy
local function with(options, path, value)
  local key, rest = path:match("^([^.]*)%.?(.*)$")
  local copy = util.is_plain(options) and util.merge(options) or {}
  copy[key] = rest ~= "" and with(copy[key], rest, value) or value
  return copy
end

---@param value any
---@param text string[]
---@return string[]
local function spell(value, text)
  if type(value) == "table" and not values.is_value(value) then
    for _, key in ipairs(util.sorted_keys(value)) do
      text[#text + 1] = tostring(key)
      spell(value[key], text)
    end
  else
    local plain = type(value) == "string" or type(value) == "boolean"
    text[#text + 1] = type(value) == "number" and ("%.12g"):format(value)
      or plain and tostring(value)
      or type(value)
  end
  return text
end

---Stands for an option's value in an edit's `was`: the value itself if it is simple.
---@param value any
---@return any
function replay.fingerprint(value)
  if type(value) ~= "table" and type(value) ~= "function" then return value end
  return core.digest(table.concat(spell(value, {}), " ")):sub(1, 8)
end

---Turns `{ node = address }` into that call's value, `{ keys = { { seconds, value } } }` into keys,
---and `{ ball = { center, radius } }` into a field.
---@param data any
---@return any
function Replay:realise(data)
  if type(data) ~= "table" or util.frozen[data] then return data end
  if data.node ~= nil then
    local call = self.by_address[data.node]
    return call and call.value
      or error("there is no earlier node " .. errors.describe(data.node), 0)
  elseif type(data.keys) == "table" then
    local keys = { ease = data.ease }
    for _, key in ipairs(data.keys) do
      if type(key) ~= "table" or type(key[1]) ~= "number" then error("a key needs a time", 0) end
      keys[key[1]] = key[2]
    end
    return time.keys(keys)
  elseif type(data.ball) == "table" then
    return field.ball(self:realise(data.ball))
  end
  local made, same = {}, true
  for key, part in pairs(data) do
    made[key] = self:realise(part)
    same = same and made[key] == part
  end
  util.frozen[data] = same or nil
  return same and data or made
end

---@param declared? tousle.Option[]
---@param path string
---@return tousle.Option?
local function declaration(declared, path)
  local key, rest = path:match("^([^.]*)%.?(.*)$")
  for _, option in ipairs(declared or {}) do
    if option.name == key then
      if rest == "" then return option end
      return declaration(option.options, rest)
    end
  end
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

---@param call tousle.Call
---@param edit tousle.Edit
---@param inputs tousle.Value[]
---@param lists table<string, table> what has been appended to each option
function Replay:apply(call, edit, inputs, lists)
  local path = edit.set or edit.scale or edit.append or edit.paint
  if edit.input then
    local value = self:realise { node = edit.from }
    if not inputs[edit.input] or value._node.type ~= inputs[edit.input]._node.type then
      error(("it has no input %.10g of type %s"):format(edit.input, value._node.type), 0)
    end
    inputs[edit.input] = value
  elseif edit.bypass then
    call.bypassed = true
  elseif path then
    local option = declaration(call.operator.options, path)
    if
      not option
      or PLACES[option.name]
      or option.type == "value" and type(edit.value) ~= "table"
    then
      error(("%s has no option %s to tune"):format(call.operator.name, errors.describe(path)), 0)
    end
    if edit.append or edit.paint then
      if edit.paint and not option.field or edit.append and not option.item then
        error(("'%s' does not take %s"):format(path, edit.paint and "a field" or "a list"), 0)
      end
      lists[path] = lists[path] or { option = option }
      return table.insert(lists[path], edit.paint and edit.value or self:realise(edit.value))
    end
    local written = replay.fingerprint(replay.get(call.written, path))
    if written ~= edit.was then
      if edit.set and written == replay.fingerprint(edit.value) then return end
      error(("the script has changed '%s' since it was tuned"):format(path), 0)
    end
    local value = edit.set and self:realise(edit.value)
    if edit.scale then
      value = scaled(replay.get(call.given, path) or option.default, edit.value)
    end
    call.given = with(call.given, path, value)
  end
end

---@param call tousle.Call
---@param lists table<string, table>
local function extend(call, lists)
  for path, items in pairs(lists) do
    local option, before = items.option, replay.get(call.given, path)
    items.option = nil
    if not option.item then
      local strokes = field.strokes(items)
      items = scaled(before or option.default or 1, strokes)
    elseif call.operator.adapt and call.given[1] ~= nil then -- the script's own are listed by position
      call.given = call.operator.adapt(util.merge(call.given), { label = call.operator.name })
      before = replay.get(call.given, path)
    end
    if option.item and util.is_plain(before) then
      for index, item in ipairs((#before > 0 or not next(before)) and before or { before }) do
        table.insert(items, index, item)
      end
    end
    call.given = with(call.given, path, items)
  end
end

---Notes the calls that made the values in an argument.
---@param call tousle.Call
---@param argument any
---@param depth integer
function Replay:connect(call, argument, depth)
  if values.is_value(argument) then
    call.inputs[#call.inputs + 1] = self.makers[argument] or self.makers[argument._node]
  elseif util.is_plain(argument) and depth < 3 and #argument < 100 then
    for _, key in ipairs(util.sorted_keys(argument)) do
      self:connect(call, argument[key], depth + 1)
    end
  end
end

---@param call tousle.Call
---@param node tousle.Node
function Replay:claim(call, node)
  if self.makers[node] then return end
  self.makers[node], call.nodes[#call.nodes + 1] = call, node
  for _, input in ipairs(node.inputs) do
    self:claim(call, input)
  end
end

---@param stem string
---@return string
function Replay:next_address(stem)
  local ordinal = (self.ordinals[stem] or 0) + 1
  self.ordinals[stem] = ordinal
  return ordinal == 1 and stem or ("%s#%d"):format(stem, ordinal)
end

---@param name any
---@param kind string
---@return tousle.Operator?
function replay.addable(name, kind)
  for _, operator in ipairs(op.all) do
    local takes = operator.inputs[1] == kind and operator.output == kind
    if operator.name == name and takes then return operator end
  end
end

---Calls the operator that an edit adds, through the interceptor like any other.
---@param edit tousle.Edit
---@param value tousle.Value
---@return tousle.Value
function Replay:add(edit, value)
  local operator = replay.addable(edit.add, value._node.type)
  if not operator or self.by_address[edit.as] then
    local text = "no operator %s can be added to this %s as %s"
    self.faults[edit] = text:format(errors.describe(edit.add), value._node.type, edit.as)
    return value
  end
  local inputs = util.map(operator.inputs, function()
    return value -- until an edit connects another
  end)
  for _, other in ipairs(self.by_node[edit.as] or {}) do
    local source = other.input and inputs[other.input] and self.by_address[other.from]
    if source then inputs[other.input] = source.value end
  end
  self.adding = edit.as
  return operator.call(util.unpack(inputs))
end

---@param operator tousle.Operator
---@param inputs tousle.Value[]
---@param given table
---@param place tousle.Place
---@param make function
---@return tousle.Value
function Replay:call(operator, inputs, given, place, make)
  local first = inputs[1] and (self.makers[inputs[1]] or self.makers[inputs[1]._node])
  local name, added = type(given.name) == "string" and given.name or nil, self.adding
  local address = added
    or self:next_address(name or (first and first.stem .. "/" or "") .. operator.name)
  ---@type tousle.Call
  local call = {
    address = address,
    stem = first and not name and first.stem or address,
    operator = operator,
    where = not added and place.where or nil,
    added = added and true,
    written = given,
    given = given,
    options = {},
    inputs = {},
    nodes = {},
    value = inputs[1],
  }
  self.adding = nil
  local edits, lists, intercept = self.by_node[address] or {}, {}, op.intercept
  for _, edit in ipairs(edits) do
    local ok, fault = pcall(self.apply, self, call, edit, inputs, lists)
    self.faults[edit] = not ok and tostring(fault) or nil
  end
  op.intercept = nil
  local ok, value, options = pcall(function()
    extend(call, lists)
    return make({ util.unpack(inputs) }, util.merge(call.given), place)
  end)
  op.intercept = intercept
  if not ok and (call.given ~= given or added or next(lists)) and type(value) == "string" then
    value = ("%s (with the edits to %s in %s)"):format(value, address, self.path)
  end
  if not ok then error(value, 0) end
  self:connect(call, inputs, 0)
  self:connect(call, call.given, 0)
  if call.bypassed and inputs[1] and inputs[1]._node.type == value._node.type then
    value = values.new(inputs[1]._node)
  else
    call.bypassed = nil
  end
  if self.makers[value] then value = values.new(value._node) end -- a handle of its own, for the wires
  call.value, call.options = value, options
  self.makers[value], self.by_address[address], self.calls[#self.calls + 1] = call, call, call
  self:claim(call, value._node)
  for _, edit in ipairs(edits) do
    if edit.add then value = self:add(edit, value) end
    if edit.bypass and not call.bypassed then
      self.faults[edit] = "it changes the type of its input"
    end
  end
  return value
end

---The call that made a value.
---@param value tousle.Value
---@return tousle.Call?
function Replay:maker(value)
  return self.makers[value] or self.makers[value._node]
end

function Replay:start()
  op.intercept = function(...)
    return self:call(...)
  end
end

---@param sequence any
---@param edit tousle.Edit
local function set_cell(sequence, edit)
  if not require("tousle.shots").is_sequence(sequence) then
    error("the script returns no sequence", 0)
  end
  sequence:apply(
    sequence.shot_index:find(edit.shot, {}),
    { presets = { [edit.rig] = edit.preset } },
    {}
  )
  sequence.ends = {}
end

---Sets the cells of a sequence, and warns of each edit that could not be applied. It stays in the file.
---@param scene? any what the script returned
function Replay:finish(scene)
  op.intercept = nil
  for _, edit in ipairs(self.edits) do
    if edit.preset then
      local ok, fault = pcall(set_cell, scene, edit)
      self.faults[edit] = not ok and tostring(fault) or nil
    end
    if self.faults[edit] and not self.quiet then
      errors.warn(
        { label = self.path },
        ("an edit to %s is not applied: %s"):format(edit.node, self.faults[edit])
      )
    end
  end
end

---@param path string of the side file
---@param edits tousle.Edit[]
---@return tousle.Replay
function replay.new(path, edits)
  local made = { path = path, edits = edits, calls = {}, by_address = {}, faults = {} }
  made.by_node, made.makers, made.ordinals = {}, {}, {}
  for _, edit in ipairs(edits) do
    made.by_node[edit.node] = made.by_node[edit.node] or {}
    table.insert(made.by_node[edit.node], edit)
    made.faults[edit] = "the script has no such node now"
  end
  return setmetatable(made, Replay)
end

---The replay of a script's side file, if it has any edits.
---@param script string
---@return tousle.Replay?
function replay.of_script(script)
  local path = side_file.path(script)
  local edits = side_file.read(path)
  return #edits > 0 and replay.new(path, edits) or nil
end

return replay
