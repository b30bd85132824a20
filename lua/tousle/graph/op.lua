-- Declaring operators, and making the nodes that their calls return.
-- This module also has every option constructor of tousle.schema, as `op.length` and so on.

local buffers = require "tousle.field.buffers"
local closure = require "tousle.graph.closure"
local errors = require "tousle.errors"
local schema = require "tousle.graph.schema"
local time = require "tousle.graph.time"
local util = require "tousle.util"
local values = require "tousle.graph.values"

---@class tousle.op: tousle.schema
local op = setmetatable({}, { __index = schema })

---What an operator leaves as its first input has it, so that others may look through it.
---@alias tousle.Kept
---| "data" all of it, though perhaps that of another time
---| "vertices" a mesh's vertices, in number and order
---| "roots" its strands, their roots and their attributes; only their shapes change
---| "pose" the clip that a mesh plays
---| "motion" it changes only attributes, so it gives the same before `follow` or `attach` as after

---What others look for an operator by.
---@alias tousle.Role "attach"|"bones"|"follow"|"instances"|"interpolate"|"layer"|"playback"|"rails"|"rigid"|"roots"|"springs"|"still"|"storage"|"sway"

---@class tousle.Operator
---@field name string
---@field doc string
---@field usage? string how the reference writes a call, if not in the usual way
---@field input? string|string[] the types of its inputs; it is a method of the first
---@field output? string the type of its result, if not that of its first input
---@field options? tousle.Option[]
---@field version? integer raise it when the same options start to give another result
---@field hidden? boolean a step of other operators, and no method
---@field style? boolean it stands for a style, whose steps are calls too
---@field role? tousle.Role
---@field keeps? tousle.Kept[]
---@field lapses? boolean added by hand, it does nothing once the group that it names is gone
---@field evaluate? function `(input data..., options, node, seconds)`: returns data, or a job for it
---@field each_strand? fun(points: tousle.Point[], options: table) moves the points of one strand, in place of evaluate
---@field expand? function `(input values..., options)`: returns other operators' result instead
---@field adapt? fun(given: table, place: tousle.Place): table rewrites the options before they are checked
---@field prepare? fun(node: tousle.Node) runs at the call, to check or annotate the node
---@field poses? boolean it moves its first input, which is its result at rest
---@field passes? fun(node: tousle.Node, seconds?: number): tousle.Node?, number? names an input as the result
---@field retime? fun(node: tousle.Node, seconds?: number): number? when to read the inputs
---@field extra_key? fun(node: tousle.Node, seconds?: number): string whatever else the result depends on
---@field key? fun(node: tousle.Node, seconds?: number): string all of that; evaluate then takes `(node, seconds, keep)`
---@field motion? fun(node: tousle.Node): tousle.Motion the clips and joints of the mesh that it makes
---@field follows? function the arguments with which the core follows guides, for the viewer
---@field report? fun(node: tousle.Node, seconds: number): table what `value:report()` returns
---@field difference? fun(node: tousle.Node, seconds?: number, input: any): any the overlay that it adds to its input
---@field strandwise? boolean|fun(node: tousle.Node): boolean it gives a job that treats each strand of bound hair alone and keeps its point count, so a chain of them can be fused
---@field quick? boolean its job takes less time than starting a thread
---@field example? fun(fixtures: table): table inputs and options of a call that shows it, if defaults will not do
---@field inputs? string[] set by define
---@field kept? table<tousle.Kept, true> set by define: `keeps` as a set
---@field code? function set by define: the user's own Lua, if it runs any
---@field identity? string set by define: the operator's part of a key
---@field call? fun(...): tousle.Value set by define

---Every public operator, in the order of declaration.
---@type tousle.Operator[]
op.all = {}

---Every operator, hidden ones too, by its `call`.
---@type table<function, tousle.Operator>
op.of = setmetatable({}, { __mode = "k" })

local NAME = schema.text("name", { doc = "Names the result in profiles and side files." })

---The call being expanded, whose line and name its steps report.
---@type tousle.Place?
local expanding = nil
local ordinals = {}

---While set, this stands between a script and the operators that it calls itself, and not those
---that they call. `make(inputs, given, place)` does the call, and returns its value and checked options.
---@type fun(operator: tousle.Operator, inputs: tousle.Value[], given: table, place: tousle.Place, make: function): tousle.Value
op.intercept = nil

---Forgets the call in progress, after the task that was making it has been dropped.
function op.abandon()
  expanding, op.intercept = nil, nil
end

---Starts addresses afresh, so that a script run again gives its nodes the same ones.
function op.restart()
  ordinals = {}
  closure.restart()
  op.abandon()
end

---@param stem string
---@return string
local function next_address(stem)
  ordinals[stem] = (ordinals[stem] or 0) + 1
  return ordinals[stem] == 1 and stem or ("%s#%d"):format(stem, ordinals[stem])
end

---Notes on a node whether anything in its options varies in time or is posed.
---@param node tousle.Node
---@param value any
local function inherit(node, value)
  if time.varies(value) then
    node.animated = true
  elseif values.is_value(value) then
    local other = value._node
    if other.animated and not node.animated then node.start = other.start end
    node.animated, node.posed = node.animated or other.animated, node.posed or other.posed
  elseif type(value) == "table" then
    for _, key in ipairs(util.sorted_keys(value)) do
      if key ~= "fn" then inherit(node, value[key]) end
    end
  end
end

---@param operator tousle.Operator
---@param inputs tousle.Value[]
---@param options table
---@param place tousle.Place
---@param name? string
---@return tousle.Value
local function new_node(operator, inputs, options, place, name)
  local first = inputs[1] and inputs[1]._node
  local node = {
    op = operator,
    type = operator.output,
    options = options,
    where = place.where,
    label = place.label,
    inputs = util.map(inputs, function(input)
      return input._node
    end),
    address = next_address(name or (first and first.address .. "/" or "") .. operator.name),
    animated = false,
    posed = operator.poses or false,
    start = 0,
    memo = {},
    body = first and first.body,
    scalp = first and first.scalp,
    layout = first and first.type == "scalp" and first.layout or {},
  }
  inherit(node, inputs)
  inherit(node, options)
  node.value = values.new(node)
  if operator.prepare then operator.prepare(node) end
  return node.value
end

---Splits a call's arguments into inputs and named options.
---@param operator tousle.Operator
---@param place tousle.Place
---@param ... any values, then perhaps one table of more values and options
---@return tousle.Value[]
---@return table
local function split_arguments(operator, place, ...)
  local inputs, given = {}, {}
  for index = 1, select("#", ...) do
    local argument = select(index, ...)
    if not util.is_plain(argument) or (getmetatable(argument) or {}).__plain then
      argument = { argument }
    end
    for _, key in ipairs(util.sorted_keys(argument)) do
      local into_inputs = type(key) == "number" and #inputs < #operator.inputs
      if into_inputs then
        inputs[#inputs + 1] = argument[key]
      else
        given[key] = argument[key]
      end
    end
  end
  for index, wanted in ipairs(operator.inputs) do
    local input = inputs[index]
    if not values.is_value(input) or (wanted ~= "any" and input._node.type ~= wanted) then
      local hint = index == 1
          and ("call it with a colon, as in value:%s { ... }"):format(operator.name)
        or "it is " .. errors.describe(input)
      errors.raise(
        place,
        "%s must be a value of type %s; %s",
        index == 1 and "its subject" or "input " .. (index - 1),
        wanted,
        hint
      )
    end
  end
  return inputs, given
end

---@param operator tousle.Operator
---@param inputs tousle.Value[]
---@param options table
---@param place tousle.Place
---@return tousle.Value
local function expand(operator, inputs, options, place)
  local outer = expanding
  expanding = place
  inputs[#inputs + 1] = options
  local ok, result = pcall(operator.expand, util.unpack(inputs))
  expanding = outer
  if not ok then error(result, 0) end
  return result
end

---Declares an operator, which becomes a method of its first input's type.
---@param operator tousle.Operator
---@return tousle.Operator
function op.define(operator)
  if type(operator) ~= "table" then operator = { name = "", doc = "" } end -- which is refused below
  for index, option in ipairs(operator.options or {}) do
    if type(option) ~= "table" or not option.check then
      errors.raise("op.define", "option %d must be declared, as in op.number(name, { ... })", index)
    end
  end
  local code = operator.each_strand or operator.evaluate
  operator.code = type(code) == "function" and closure.is_users(code) and code or nil
  if operator.each_strand then operator.evaluate = buffers.shaper(operator) end
  if
    type(operator.name) ~= "string" or not (operator.evaluate or operator.expand or operator.passes)
  then
    errors.raise("op.define", "an operator needs a name, and an each_strand or expand function")
  end
  local input = operator.input
  operator.inputs = type(input) == "table" and input or { input }
  operator.output = operator.output or operator.inputs[1]
  operator.options = operator.options or {}
  operator.kept = {}
  for _, what in ipairs(operator.keeps or {}) do
    operator.kept[what] = true
  end
  operator.identity = ("%s %s %d "):format(
    operator.name,
    operator.inputs[1] or "",
    operator.version or 1
  )
  local declared = { NAME, util.unpack(operator.options) }

  local function make(inputs, given, place)
    if operator.adapt then given = operator.adapt(given, place) end
    place.seed = type(given.seed) == "number" and ("%.0f"):format(given.seed) or nil
    local options = schema.check(place, declared, given)
    local name = options.name
    options.name = nil
    if not operator.expand then return new_node(operator, inputs, options, place, name), options end
    local result = expand(operator, inputs, options, place)
    if name and result ~= inputs[1] then result._node.address = next_address(name) end
    return result, options
  end

  function operator.call(...)
    local place = {
      where = expanding and expanding.where or errors.where(),
      label = expanding and expanding.label or operator.name,
    }
    local inputs, given = split_arguments(operator, place, ...)
    if not op.intercept then return (make(inputs, given, place)) end
    return op.intercept(operator, inputs, given, place, make)
  end

  op.of[operator.call] = operator
  if not operator.hidden then
    local at = #op.all + 1 -- a script that is run again replaces its operators
    for index, other in ipairs(op.all) do
      if other.name == operator.name and other.inputs[1] == operator.inputs[1] then at = index end
    end
    op.all[at] = operator
    if operator.inputs[1] then
      values.add_method(operator.inputs[1], operator.name, operator.call)
    end
  end
  return operator
end

---An `adapt` that lets the items of a list option be given by position.
---@param name string
---@return fun(given: table): table
function op.listed_as(name)
  return function(given)
    if given[name] ~= nil or given[1] == nil then return given end
    local adapted = { [name] = {} }
    for _, key in ipairs(util.sorted_keys(given)) do
      if type(key) == "number" then
        table.insert(adapted[name], given[key])
      else
        adapted[key] = given[key]
      end
    end
    return adapted
  end
end

---The place to blame inside an `expand` function.
---@return tousle.Place
function op.place()
  return expanding or errors.here()
end

return op
