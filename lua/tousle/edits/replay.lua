-- Applies a side file's edits to a script as it runs, and records the calls that it makes.

local addresses = require "tousle.edits.addresses"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local lapses = require "tousle.edits.lapses"
local notes = require "tousle.edits.notes"
local op = require "tousle.graph.op"
local outline = require "tousle.edits.outline"
local readdress = require "tousle.edits.readdress"
local shot_edits = require "tousle.edits.shot_edits"
local side_file = require "tousle.edits.side_file"
local steps = require "tousle.edits.style_steps"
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
---@field sources tousle.Value[] its inputs as the script gave them
---@field written table the options that the script gave
---@field given table those with the edits applied
---@field options table those checked, with defaults
---@field value tousle.Value
---@field nodes tousle.Node[] all that it added to the graph
---@field former? tousle.StyleScope its style, if it goes by the address that it had in version 1.0
---@field within? tousle.Call the call of the style that it is a step of
---@field step? string which step that is, if the style names them
---@field shot? string the address of the shot, or of the fixes, that it is in
---@field held? boolean its group has other strands now, so it takes those that grow where that was
---@field steps? tousle.Call[] of a style's call, in order; a rig is one call, and has none
---@field guides? tousle.Value of a style's call, those that its `value` grows along
---@field bypassed? boolean
---@field added? tousle.Edit the edit that made it, if the script did not
---@field unfinished? string why an added call cannot be made yet; its input stands in for it
---@field tip tousle.Value what is left after the nodes that were added to its result

---@class tousle.Replay
---@field path string of the side file
---@field given tousle.Edits as they were handed in
---@field edits tousle.Edits those, at today's addresses and on today's body
---@field changed? boolean the two differ, or their notes do
---@field moves table<string, string> from an address in the first to one in the second
---@field updates table<tousle.Edit, tousle.Edit> what each has become on today's body
---@field lost table<tousle.Edit, tousle.Edit> those whose strands are gone, each as it would be on the nearest
---@field notes tousle.Notes
---@field runs integer of the script
---@field private scene any what the script returned
---@field private records? tousle.Record[]
---@field shot? string the fixes that are running
---@field private awaited table<string, string> the fixes that may yet make a call, by its address
---@field calls tousle.Call[] in the order in which they were made
---@field styles tousle.Call[] the calls of styles, of which `calls` has only the steps
---@field by_address table<string, tousle.Call> both kinds
---@field building? tousle.Call the style whose steps are being called
---@field faults table<tousle.Edit, string> why each edit that was not applied was not
---@field by_node table<string, tousle.Edit[]>
---@field cells table<tousle.Edit, string|false> what the script gave each cell that an edit sets
---@field private additions table<string, tousle.Edit> by the address that they give
---@field private begun table<tousle.Edit, boolean> branches
---@field private last tousle.Edit[] those that wait for the script to end
---@field private makers table<any, tousle.Call> by value and by node
---@field ordinals table<string, integer>
---@field on_call? fun(): function is called before each of the script's calls, and its result after
---@field quiet? boolean leave `faults` unreported
local Replay = {}
Replay.__index = Replay

local GONE = "the script has no such node now"
replay.GONE = GONE

local MOST_RUNS = 3

---Adds to `faults` the added nodes that have turned out to have no target.
function Replay:note_lapses()
  for _, call in ipairs(self.calls) do
    if call.added then self.faults[call.added] = lapses.reason(call) or self.faults[call.added] end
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
    if edit.muted or self.lost[edit] then
      faults[edit] = not edit.muted and "its strand is gone" or nil
    elseif own and own.option.item and frozen[edit.value] then -- one of many strokes, seen before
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

---A call as it stands before it is made.
---@param address string
---@param operator tousle.Operator
---@param inputs tousle.Value[]
---@param given table
---@return tousle.Call
function Replay:new_call(address, operator, inputs, given)
  local first = inputs[1] and self:maker(inputs[1])
  return {
    address = address,
    stem = first and first.stem or address,
    first = first,
    operator = operator,
    within = self.building,
    shot = self.shot,
    sources = { util.unpack(inputs) },
    written = given,
    given = given,
    options = {},
    inputs = {},
    nodes = {},
    value = inputs[1],
    tip = inputs[1],
  }
end

---The guides that some hair was grown along, as a call gave them. A style may return others.
---@param hair tousle.Value
---@return tousle.Value?
function Replay:grown_along(hair)
  local grown = graph.upstream(hair._node, "interpolate", "inputs")
  local node = grown and grown.inputs[2]
  while node do
    local call = self.makers[node]
    if call and call.value._node == node then return call.value end
    node = node.inputs[1]
  end
end

---Calls a style, with the edits to its own options. Its steps are then calls like any others.
---@param operator tousle.Operator
---@param inputs tousle.Value[]
---@param given table
---@param place tousle.Place
---@param make function
---@return table groom
function Replay:style(operator, inputs, given, place, make)
  local address = addresses.take(self, operator, inputs[1], given).address
  local call, outer = self:new_call(address, operator, inputs, given), self.building
  call.where, call.steps = place.where, {}
  local edits = notes.update(self, call, self.by_node[address] or {}, inputs[1])
  local pending = self:apply(call, edits, inputs)
  self.building = call
  local ok, groom, options = pcall(function()
    tuning.finish(call, pending)
    return make(inputs, util.merge(call.given), place)
  end)
  self.building = outer
  if not ok then self:refuse(call, pending, groom) end
  self:connect(call, inputs, 0)
  call.value, call.options, call.bypassed = groom.hair, options, nil
  call.guides = self:grown_along(groom.hair) or groom.guides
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
  local added = self.adding
  local own = added and { address = added.as } or addresses.take(self, operator, inputs[1], given)
  local address, other = assert(own.address), own.other
  local call = self:new_call(address, operator, inputs, given)
  call.name, call.stem, call.added = own.name, own.name and address or call.stem, added
  call.where, call.step, call.former = not added and place.where or nil, own.step, own.former
  self.adding = nil
  local edits, intercept = self.by_node[address] or {}, op.intercept
  if self.by_node[other] then
    edits = util.merge(edits)
    for _, edit in ipairs(self.by_node[other]) do
      edits[#edits + 1] = edit
    end
  end
  edits = notes.update(self, call, edits, inputs[1])
  local pending = self:apply(call, edits, inputs)
  op.intercept = nil
  local function make_with(from, options)
    return make({ util.unpack(from) }, util.merge(options), place)
  end
  local ok, value, options = pcall(function()
    tuning.finish(call, pending)
    if added then return notes.make_held(self, call, inputs, make_with) end
    return make_with(inputs, call.given)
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
  if added then lapses.allow(call, self.quiet) end
  self:extend(call, edits)
  return call.tip
end

---The call that made a value.
---@param value tousle.Value
---@return tousle.Call?
function Replay:maker(value)
  return self.makers[value] or self.makers[value._node]
end

---Stands between the script and its operators.
function Replay:intercept()
  op.intercept = function(operator, ...)
    if operator.style then return self:style(operator, ...) end
    local resume = self.on_call and self.on_call()
    local value = self:call(operator, ...)
    if resume then resume() end
    return value
  end
end

function Replay:start()
  steps.scope, self.runs = nil, self.runs + 1 -- a run that was dropped may have left a scope
  self:intercept()
end

---Records the calls that one rig's fixes make in a shot, in place of any that they made before.
---@param address string
---@param work fun(): any
---@return any
function Replay:in_shot(address, work)
  local kept = {}
  for _, call in ipairs(self.calls) do
    kept[#kept + 1] = call.shot ~= address and call or nil
    if call.shot == address then
      self.by_address[call.address], self.begun[call.added or call] = nil, nil
    end
  end
  local ordinals, intercept = self.ordinals, op.intercept
  self.calls, self.shot, self.ordinals = kept, address, {}
  self:intercept()
  local ok, result = pcall(work)
  self.shot, self.ordinals, op.intercept = nil, ordinals, intercept
  if not ok then error(result, 0) end
  self:report(address)
  return result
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

---The outline of the script, once it has ended.
---@return tousle.Record[]
function Replay:outline()
  self.records = self.records or outline.of(self, self.scene)
  return self.records
end

---Forgets any run, and takes the edits for the next.
---@param edits tousle.Edits
function Replay:load(edits)
  self.edits, self.notes, self.records, self.building = edits, notes.copy(edits), nil, nil
  for name in
    ("calls styles by_address faults cells updates lost awaited by_node makers ordinals additions begun last"):gmatch "%S+"
  do
    self[name] = {}
  end
  local by_node = self.by_node
  for index = 1, #edits do
    local edit = edits[index]
    local own = by_node[edit.node] or {}
    by_node[edit.node], own[#own + 1] = own, edit
    if not edit.append then
      if edit.add then self.additions[edit.as] = self.additions[edit.as] or edit end
      if edit.branch or edit.show or edit.preset then table.insert(self.last, edit) end
    end
  end
end

---Checks that the edits went to the right nodes. If not, it moves them, and the script must run again.
---@param scene any what the script returned
---@param failed? boolean
---@return boolean
function Replay:relocate(scene, failed)
  op.intercept, self.scene = nil, scene
  local old = self.given.notes
  -- Even if nothing moves, the next edit will have one of today's addresses, and needs today's outline.
  self.changed = self.changed
    or old and not select(2, outline.is_unchanged(old.calls, self:outline()))
  if not self.given[1] then return false end
  local moves, matches = readdress.locate(self.given, self, failed)
  local same = true
  for address in pairs(util.merge(moves, self.moves)) do
    same = same and moves[address] == self.moves[address]
  end
  if same or self.runs >= MOST_RUNS then
    if matches then
      self.notes.calls = readdress.moved(self.given, self.moves, matches).notes.calls
    end
    return false
  end
  self.moves, self.changed = moves, true
  self:load(readdress.moved(self.given, moves, matches))
  return true
end

---Notes the edits whose nodes were never made, and warns of each edit that could not be applied.
---@param fixes? string the address of the fixes that have just run, if not the script
function Replay:report(fixes)
  for address, edits in pairs(self.by_node) do
    local is_gone = not self.by_address[address] and self.awaited[address] == fixes
    for _, edit in ipairs(is_gone and edits or {}) do
      if not edit.preset then self.faults[edit] = GONE end
    end
  end
  if next(self.updates) then
    self.edits = util.merge(self.edits)
    for index, edit in ipairs(self.edits) do
      self.edits[index] = self.updates[edit] or edit
    end
  end
  local told = {}
  for _, edit in ipairs(next(self.faults) and not self.quiet and self.edits or {}) do
    local text = self.faults[edit]
      and ("an edit to %s is not applied: %s"):format(edit.node, self.faults[edit])
    if text and not told[text] then errors.warn({ label = self.path }, text) end
    told[text or ""] = true
  end
end

---Makes the branches that are left, and adds to the scene. An edit that could not be applied stays in
---the file.
---@param scene? any what the script returned
---@return any scene
function Replay:finish(scene)
  self:intercept()
  for _, edit in ipairs(self.last) do
    if edit.branch then self:find(edit.as) end
  end
  op.intercept = nil
  for _, edit in ipairs(self.last) do
    if not edit.branch then
      local ok, result = pcall(edit.show and self.show or shot_edits.set_cell, self, scene, edit)
      if not ok then errors.pass_on(result) end
      self.faults[edit], scene = not ok and tostring(result) or nil, ok and result or scene
    end
  end
  if type(scene) == "table" and (getmetatable(scene) or {}).__scene then
    self.awaited = shot_edits.apply(self, scene)
  end
  for _, address in ipairs(self.quiet and {} or util.sorted_keys(self.moves)) do
    local now = self.moves[address]
    if self.by_address[now] and self.by_node[now] then
      local text = "edits follow their nodes to new addresses: %s is now %s"
      errors.warn({ label = self.path }, text:format(address, now))
    end
  end
  self:report()
  return scene
end

---@param path string of the side file
---@param edits tousle.Edits
---@return tousle.Replay
function replay.new(path, edits)
  local made = setmetatable({ path = path, given = edits, moves = {}, runs = 0 }, Replay)
  made:load(edits)
  return made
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
