-- Applies a side file's edits to a script as it runs, and records the calls that it makes.
--
-- A call's address is its `name`. Without one it is the nearest name or source up its first
-- inputs, its operator and an ordinal, as in "mannequin/clump#2": so adding or removing other
-- operators in the chain does not change it.

local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local readdress = require "tousle.edits.readdress"
local side_file = require "tousle.edits.side_file"
local steps = require "tousle.edits.style_steps"
local task = require "tousle.graph.task"
local tuning = require "tousle.edits.apply"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local replay = {}

---@class tousle.Call
---@field address string
---@field stem string what the addresses of calls on its result start with
---@field name? string
---@field first? tousle.Call the one that made its first input
---@field operator tousle.Operator
---@field where? string
---@field inputs tousle.Call[] those that made its inputs, and then any values in its options
---@field written table the options that the script gave
---@field given table those with the edits applied
---@field options table those checked, with defaults
---@field value tousle.Value
---@field nodes tousle.Node[] all that it added to the graph
---@field former? tousle.StyleScope its style, if it goes by the address that it had in version 1.0
---@field within? tousle.Call the call of the style that it is a step of
---@field steps? tousle.Call[] of a style's call, in order; a rig is one call, and has none
---@field guides? tousle.Value of a style's call, whose `value` is the hair
---@field bypassed? boolean
---@field added? tousle.Edit the edit that made it, if the script did not
---@field unfinished? string why an added call cannot be made yet; its input stands in for it
---@field tip tousle.Value what is left after the nodes that were added to its result

---@class tousle.Replay
---@field path string of the side file
---@field edits tousle.Edit[]
---@field calls tousle.Call[] in the order in which they were made
---@field styles tousle.Call[] the calls of styles, of which `calls` has only the steps
---@field by_address table<string, tousle.Call> both kinds
---@field private building? tousle.Call the style whose steps are being called
---@field faults table<tousle.Edit, string> why each edit that was not applied was not
---@field private by_node table<string, tousle.Edit[]>
---@field cells table<tousle.Edit, string|false> what the script gave each cell that an edit sets
---@field private additions table<string, tousle.Edit> by the address that they give
---@field private begun table<tousle.Edit, boolean> branches
---@field private last tousle.Edit[] those that wait for the script to end
---@field private makers table<any, tousle.Call> by value and by node
---@field private formers table<string, boolean> the numbered addresses that steps of styles go by
---@field private ordinals table<string, integer>
---@field on_call? fun(): function is called before each of the script's calls, and its result after
---@field readdressed? tousle.Edit[] the edits to run the script again with, if their nodes have moved
---@field final? boolean its edits have been readdressed already
---@field quiet? boolean leave `faults` unreported
local Replay = {}
Replay.__index = Replay

local GONE = "the script has no such node now"
replay.GONE = GONE

---Why an added node did nothing, by its place and its options.
---@type table<string, string>
local lapses = {}

---@param node tousle.Node
---@param address string
local function let_lapse(node, address)
  local operator = node.op
  node.op = util.merge(operator, { identity = operator.identity .. "by hand " })
  function node.op.evaluate(hair, ...)
    local ok, result = pcall(function(...)
      local made = operator.evaluate(hair, ...)
      return core.is_job(made) and task.await(made, node) or made
    end, ...)
    if not ok and errors.status(result) ~= "missing" then error(result, 0) end
    local known = node.memo[select(3, ...) or "rest"]
    if known then lapses[known.key] = not ok and tostring(result):gsub("^.-%d: ", "") or nil end
    if ok then return result end
    errors.warn({ label = address }, "the edit is not applied: " .. tostring(result))
    return hair
  end
end

---Strokes are held by place, so hair that the script has moved may have left them behind.
---@param node tousle.Node
---@param address string
local function warn_if_idle(node, address)
  local evaluate = assert(node.op.evaluate)
  node.op = util.merge(node.op)
  function node.op.evaluate(hair, ...)
    local made = evaluate(hair, ...)
    made = core.is_job(made) and task.await(made, node) or made
    local before, after = core.hair_info(hair), core.hair_info(made)
    local alike = before.strands == after.strands and before.strands > 0
    if alike and task.await(core.hair_deviation(hair, made), node).distance < 1e-6 then
      errors.warn(
        { label = address },
        "its strokes touch no hair; has the head moved since they were made?"
      )
    end
    return made
  end
end

---Adds to `faults` the added nodes that have turned out to have no target.
function Replay:note_lapses()
  for _, call in ipairs(next(lapses) and self.calls or {}) do
    for _, node in ipairs(call.added and call.nodes or {}) do
      for _, known in pairs(node.op.lapses and node.memo or {}) do
        self.faults[call.added] = lapses[known.key] or self.faults[call.added]
      end
    end
  end
end

---The call at an address, if it has been made or can be now. A branch is made when it is first
---needed, so that it can read, and be read by, as many nodes as possible.
---@param address any
---@return tousle.Call?
function Replay:find(address)
  local edit = self.additions[address]
  if edit and not self.by_address[address] and not self.begun[edit] then
    self.begun[edit] = true
    local parent = self:find(edit.node)
    self.begun[edit] = parent ~= nil
    if parent and edit.branch then self:add(edit, parent.tip) end
  end
  return self.by_address[address]
end

---@param call tousle.Call
---@param edits tousle.Edit[]
---@param inputs tousle.Value[]
---@return table<string, table> pending
function Replay:apply(call, edits, inputs)
  local pending, faults, frozen = {}, self.faults, util.frozen
  local function find(address)
    local found = self:find(address)
    return found and found.value
      or error("there is no earlier node " .. errors.describe(address), 0)
  end
  local function apply(edit, verb)
    if verb == "input" then
      local value = find(edit.from)
      if not inputs[edit.input] or value._node.type ~= inputs[edit.input]._node.type then
        error(("it has no input %.10g of type %s"):format(edit.input, value._node.type), 0)
      end
      inputs[edit.input] = value
    elseif verb == "bypass" then
      call.bypassed = edit.bypass or nil
    elseif edit.value ~= nil then
      tuning.apply(call, edit, verb, pending, find)
    end
  end
  for index = 1, #edits do
    local edit = edits[index]
    local own = pending[edit.append]
    if own and own.option.item and frozen[edit.value] then -- one of many strokes, seen before
      own.append[#own.append + 1] = edit.value
    else
      local ok, fault = pcall(apply, edit, side_file.verb(edit))
      if not ok then errors.pass_on(fault) end
      faults[edit] = not ok and tostring(fault) or nil
    end
  end
  return pending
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

---The address of a step inside a style, and its other one if it has two. It goes by its numbered
---address for as long as the side file has edits there.
---@param style tousle.StyleScope
---@param prefix string
---@param name? string
---@param operator tousle.Operator
---@return string
---@return string?
function Replay:step_addresses(style, prefix, name, operator)
  name = name or operator.name
  local named = self:next_address(("%s%s.%s"):format(prefix, style.name, name))
  local numbered = style.numbered[name] and self:next_address(prefix .. operator.name) or nil
  if not (numbered and self.by_node[numbered]) then return named, numbered end
  self.formers[numbered] = true
  return numbered, named
end

---The operator of this name that can be called on a type of value.
---@param name any
---@param kind string
---@return tousle.Operator?
function replay.addable(name, kind)
  for _, operator in ipairs(op.all) do
    local takes = operator.inputs[1] == kind or operator.inputs[1] == "any"
    if operator.name == name and takes and operator.role ~= "storage" then return operator end
  end
end

---Calls the operator that an edit adds, through the interceptor like any other.
---@param edit tousle.Edit
---@param value tousle.Value
---@return tousle.Value
function Replay:add(edit, value)
  local kind, inputs = value._node.type, { value }
  local operator = replay.addable(edit.add, kind)
  local fits = operator and (edit.branch or operator.output == kind or operator.output == "any")
  if not (operator and fits) or self.by_address[edit.as] then
    local text = "no operator %s can be added to this %s as %s"
    self.faults[edit] = text:format(errors.describe(edit.add), kind, edit.as)
    return value
  end
  for index = 2, #operator.inputs do
    local wanted = operator.inputs[index]
    inputs[index] = wanted == kind and value or nil -- until an edit connects another
    for _, other in ipairs(self.by_node[edit.as] or {}) do
      local source = other.input == index and self:find(other.from)
      if source and (wanted == "any" or wanted == source.value._node.type) then
        inputs[index] = source.value
      end
    end
    if not inputs[index] then
      self.faults[edit] = ("%s has no %s for its input %d"):format(edit.as, wanted, index)
      return value
    end
  end
  self.adding = edit
  return operator.call(util.unpack(inputs))
end

---Calls a style, with the edits to its own options. Its steps are then calls like any others.
---@param operator tousle.Operator
---@param inputs tousle.Value[]
---@param given table
---@param place tousle.Place
---@param make function
---@return table groom
function Replay:style(operator, inputs, given, place, make)
  local first, outer = self:maker(inputs[1]), self.building
  local address =
    self:next_address(("%sstyles.%s"):format(first and first.stem .. "/" or "", operator.name))
  ---@type tousle.Call
  local call = {
    address = address,
    stem = first and first.stem or address,
    first = first,
    operator = operator,
    where = place.where,
    within = outer,
    steps = {},
    written = given,
    given = given,
    options = {},
    inputs = {},
    nodes = {},
    value = inputs[1],
    tip = inputs[1],
  }
  local edits = self.by_node[address] or {}
  local pending = self:apply(call, edits, inputs)
  self.building = call
  local ok, groom, options = pcall(function()
    tuning.finish(call, pending)
    return make(inputs, util.merge(call.given), place)
  end)
  self.building = outer
  if not ok then self:refuse(call, pending, groom) end
  self:connect(call, inputs, 0)
  call.value, call.guides, call.options, call.bypassed = groom.hair, groom.guides, options, nil
  self.by_address[address], self.styles[#self.styles + 1] = call, call
  self:extend(call, edits)
  groom.hair = call.tip
  return groom
end

---Passes on the error of one of the script's own calls, naming the side file if that has a part in it.
---@param call tousle.Call
---@param pending table
---@param message any
function Replay:refuse(call, pending, message)
  errors.pass_on(message)
  local edited = (call.given ~= call.written or next(pending)) and type(message) == "string"
  local text = "%s (with the edits to %s in %s)"
  error(edited and text:format(message, call.address, self.path) or message, 0)
end

---Makes the nodes that were added to a call's result.
---@param call tousle.Call
---@param edits tousle.Edit[]
function Replay:extend(call, edits)
  call.tip = call.value
  for index = 1, #edits do
    local edit = edits[index]
    if edit.add and not edit.branch then call.tip = self:add(edit, call.tip) end
    if edit.bypass and not call.bypassed then
      self.faults[edit] = "it changes the type of its input"
    end
  end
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
  local prefix, style = first and first.stem .. "/" or "", not added and steps.scope
  local address, other
  if style then
    address, other = self:step_addresses(style, prefix, name, operator)
    name = nil
  else
    address = added and added.as or self:next_address(name or prefix .. operator.name)
  end
  ---@type tousle.Call
  local call = {
    address = address,
    stem = first and not name and first.stem or address,
    name = name,
    first = first,
    operator = operator,
    where = not added and place.where or nil,
    added = added,
    within = self.building,
    former = style and self.formers[address] and style or nil,
    written = given,
    given = given,
    options = {},
    inputs = {},
    nodes = {},
    value = inputs[1],
    tip = inputs[1],
  }
  self.adding = nil
  local edits, intercept = self.by_node[address] or {}, op.intercept
  if self.by_node[other] then
    edits = util.merge(edits)
    for _, edit in ipairs(self.by_node[other]) do
      edits[#edits + 1] = edit
    end
  end
  local pending = self:apply(call, edits, inputs)
  op.intercept = nil
  local ok, value, options = pcall(function()
    tuning.finish(call, pending)
    return make({ util.unpack(inputs) }, util.merge(call.given), place)
  end)
  op.intercept = intercept
  if not ok then errors.pass_on(value) end
  if not ok and added and type(value) == "string" then
    call.unfinished = value:gsub("^.-%d: ", "")
    self.faults[added], value, options = call.unfinished, values.new(inputs[1]._node), {}
  elseif not ok then
    self:refuse(call, pending, value)
  end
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
  self.by_address[other or address] = call
  if call.within then table.insert(call.within.steps, call) end
  self:claim(call, value._node)
  for _, node in ipairs(added and call.nodes or {}) do
    if node.op.lapses then let_lapse(node, address) end
    if node.options.strokes and call.given.strokes and node.type == "hair" and not self.quiet then
      warn_if_idle(node, address)
    end
  end
  self:extend(call, edits)
  return call.tip
end

---The call that made a value.
---@param value tousle.Value
---@return tousle.Call?
function Replay:maker(value)
  return self.makers[value] or self.makers[value._node]
end

---The addresses of the calls of a type that another could read: those before it, and branches
---that are not made from it.
---@param call tousle.Call
---@param kind string
---@return string[]
function Replay:sources(call, kind)
  local found, after, tainted = {}, false, { [call] = true }
  for _, other in ipairs(self.calls) do
    after = after or other == call
    for _, input in ipairs(after and other.inputs or {}) do
      tainted[other] = tainted[other] or tainted[input]
    end
    tainted[other] = tainted[other] or after and not other.added and not self:is_loose(call)
    local fits = kind == "any" or other.value._node.type == kind
    found[#found + 1] = fits and not tainted[other] and other.address or nil
  end
  return found
end

---Whether a call is in a branch, which the script's own calls do not read unless told to.
---@param call? tousle.Call
---@return boolean
function Replay:is_loose(call)
  local edit = call and call.added
  return edit ~= nil and (edit.branch or self:is_loose(self.by_address[edit.node]))
end

function Replay:start()
  op.intercept = function(operator, ...)
    if operator.style then return self:style(operator, ...) end
    local resume = self.on_call and self.on_call()
    local value = self:call(operator, ...)
    if resume then resume() end
    return value
  end
end

---@param sequence any
---@param edit tousle.Edit
function Replay:set_cell(sequence, edit)
  if not (getmetatable(sequence) or {}).__scene then error("the script returns no sequence", 0) end
  local shot = sequence.shot_index:find(edit.shot, {})
  self.cells[edit] = sequence:label(sequence.rig_index:find(edit.rig, {}), shot) or false
  sequence:apply(shot, { presets = { [edit.rig] = edit.preset } }, {})
  sequence.ends = {}
end

---@param scene any
---@param edit tousle.Edit
---@return table a copy of the scene with one more member
function Replay:show(scene, edit)
  local call = self.by_address[edit.node]
  if not call or call.unfinished then error(call and "its node is unfinished" or GONE, 0) end
  if values.is_value(scene) then scene = { [scene._node.type] = scene } end
  if scene and not util.is_plain(scene) then error("nothing can be added to a sequence", 0) end
  return util.merge(scene or {}, { [edit.show] = call.tip })
end

---Makes the branches that are left, and adds to the scene. It warns of each edit that could not be
---applied, which stays in the file.
---@param scene? any what the script returned
---@return any scene
function Replay:finish(scene)
  for _, edit in ipairs(self.last) do
    if edit.branch then self:find(edit.as) end
  end
  op.intercept = nil
  for address, edits in pairs(self.by_node) do
    for _, edit in ipairs(self.by_address[address] and {} or edits) do
      self.faults[edit] = GONE
    end
  end
  local change
  if next(self.faults) and not self.final then
    self.readdressed, change = readdress(self.edits, self.calls)
  end
  if change then
    errors.warn(
      { label = self.path },
      ("edits follow their nodes to new addresses: %s"):format(change)
    )
    return scene
  end
  for _, edit in ipairs(self.last) do
    if not edit.branch then
      local ok, result = pcall(edit.show and self.show or self.set_cell, self, scene, edit)
      if not ok then errors.pass_on(result) end
      self.faults[edit], scene = not ok and tostring(result) or nil, ok and result or scene
    end
  end
  local told = {}
  for _, edit in ipairs(next(self.faults) and not self.quiet and self.edits or {}) do
    local text = self.faults[edit]
      and ("an edit to %s is not applied: %s"):format(edit.node, self.faults[edit])
    if text and not told[text] then errors.warn({ label = self.path }, text) end
    told[text or ""] = true
  end
  return scene
end

---@param path string of the side file
---@param edits tousle.Edit[]
---@return tousle.Replay
function replay.new(path, edits)
  local made = { path = path, edits = edits, calls = {}, by_address = {}, faults = {}, cells = {} }
  made.by_node, made.makers, made.ordinals, made.additions, made.begun, made.last =
    {}, {}, {}, {}, {}, {}
  made.formers, made.styles = {}, {}
  local by_node = made.by_node
  for index = 1, #edits do
    local edit = edits[index]
    local own = by_node[edit.node] or {}
    by_node[edit.node], own[#own + 1] = own, edit
    if not edit.append then
      if edit.add then made.additions[edit.as] = made.additions[edit.as] or edit end
      if edit.branch or edit.show or edit.preset then table.insert(made.last, edit) end
    end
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
