-- The expression trees behind fields: their arithmetic, and their conversion for the core.

local core = require "tousle.native"
local errors = require "tousle.errors"
local task = require "tousle.graph.task"
local time = require "tousle.graph.time"
local util = require "tousle.util"

local terms = {}

---@class tousle.Field
---@operator add(tousle.Field|number): tousle.Field
---@operator sub(tousle.Field|number): tousle.Field
---@operator mul(tousle.Field|number): tousle.Field
---@operator div(tousle.Field|number): tousle.Field
---@operator pow(tousle.Field|number): tousle.Field
---@operator unm: tousle.Field
---@field kind string
---@field a? tousle.Field
---@field b? tousle.Field
---@field numbers? table numbers and vectors, any of which may vary in time
---@field stops? number[]
---@field seed? integer
---@field name? string
---@field image? tousle.Value
---@field fn? function
---@field at_once? boolean `fn` takes the hair, and returns all its values
---@field per_point? boolean
---@field along? boolean it has no use where there is one value for each strand
---@field size integer terms in the tree
local Field = {}
Field.__index = Field

---The makers of fields that read a character's file, which lies above this layer.
---ops/groom/painted_vertices.lua adds them.
---@type table<string, function>
terms.painted = {}

local MOST_TERMS = 1000

---@param description table
---@return tousle.Field
function terms.new(description)
  local a, b = description.a, description.b
  description.size = 1 + (a and a.size or 0) + (b and b.size or 0)
  description.along = description.along or (a and a.along) or (b and b.along) or nil
  if description.size > MOST_TERMS then
    errors.raise("field", "has more than %d terms; store a part of it with paint", MOST_TERMS)
  end
  return setmetatable(description, Field)
end

---@param value any
---@return boolean
function terms.is_field(value)
  return getmetatable(value) == Field
end

---A field from a field, a number, keys or a function of seconds.
---@param value any
---@param label? string
---@return tousle.Field
function terms.from(value, label)
  if terms.is_field(value) then return value end
  if not util.is_finite(value) and not time.varies(value) then
    errors.raise(
      label or "field",
      "needs a finite number or a field, not %s",
      errors.describe(value)
    )
  end
  return terms.new { kind = "constant", numbers = { value } }
end

---@param kind string
---@return fun(a: any, b: any): tousle.Field
local function combine(kind)
  return function(a, b)
    return terms.new { kind = kind, a = terms.from(a), b = terms.from(b) }
  end
end

Field.__add, Field.__sub, Field.__mul = combine("add"), combine("subtract"), combine("multiply")
Field.__div, Field.__pow = combine("divide"), combine("power")

for event, advice in pairs {
  __lt = "be compared; use its :above(limit) or :below(limit)",
  __le = "be compared; use its :above(limit) or :below(limit)",
  __mod = "take %; use field.fn",
  __concat = "be joined to text",
  __call = "be called; give it to an option, as in curl { radius = a_field }",
} do
  Field[event] = function()
    errors.raise("field", "cannot %s", advice)
  end
end

-- Members that a term may lack. They are read far too often to look at the caller each time.
local OPTIONAL = {}
for name in ("a b numbers stops seed name image fn at_once per_point along"):gmatch("%S+") do
  OPTIONAL[name] = true
end

setmetatable(Field, {
  __index = function(_, name)
    if OPTIONAL[name] or not errors.is_called(name) then return nil end
    local methods = {}
    for _, own in ipairs(util.sorted_keys(Field)) do
      methods[#methods + 1] = own:match("^%a+")
    end
    errors.raise("field", "no method '%s'; %s", name, errors.suggest(name, methods))
  end,
})

---@param self any
---@param name string
---@return tousle.Field
local function subject(self, name)
  if not terms.is_field(self) then
    errors.raise(name, "call it with a colon, as in a_field:%s(...)", name)
  end
  return self
end

local lesser, greater = combine("min"), combine("max")

---The lesser of this and another.
---@param other number|tousle.Field
---@return tousle.Field
function Field:min(other)
  return lesser(subject(self, "min"), other)
end

---The greater of this and another.
---@param other number|tousle.Field
---@return tousle.Field
function Field:max(other)
  return greater(subject(self, "max"), other)
end

---@return tousle.Field
function Field:__unm()
  return self * -1
end

---@return string
function Field.__tostring()
  return "a field"
end

---Keeps the value between two limits.
---@param low number|tousle.Field
---@param high number|tousle.Field
---@return tousle.Field
function Field:clamp(low, high)
  return subject(self, "clamp"):max(low):min(high)
end

---1 where the value is under the limit, and 0 elsewhere.
---@param limit number|tousle.Field
---@return tousle.Field
function Field:below(limit)
  subject(self, "below")
  return (terms.from(limit) - self):ramp { { 0, 0 }, { 1e-12, 1 } }
end

---1 where the value is over the limit, and 0 elsewhere.
---@param limit number|tousle.Field
---@return tousle.Field
function Field:above(limit)
  subject(self, "above")
  return terms.from(limit):below(self)
end

---Maps the value through a curve of `{ input, output }` pairs, held at its ends.
---@param stops table with `ease = true` for smooth steps
---@return tousle.Field
function Field:ramp(stops)
  return terms.ramp(subject(self, "ramp"), stops, "ramp")
end

---@param input tousle.Field
---@param stops any
---@param label string
---@return tousle.Field
function terms.ramp(input, stops, label)
  if not util.is_plain(stops) or #stops == 0 then
    errors.raise(label, "takes a list like { 0.1, 0.9 }, not %s", errors.describe(stops))
  end
  for key in pairs(stops) do
    if type(key) ~= "number" and key ~= "ease" then
      errors.raise(label, "no option '%s'; %s", tostring(key), errors.suggest(key, { "ease" }))
    end
    if type(key) == "number" and (key % 1 ~= 0 or key < 1 or key > #stops) then
      errors.raise(label, "place values with pairs, like { { 0, 0.1 }, { 0.3, 1 } }")
    end
  end
  local flat = {}
  for index, stop in ipairs(stops) do
    local pair = util.is_plain(stop) and stop or { (index - 1) / math.max(#stops - 1, 1), stop }
    if not util.is_finite(pair[1]) or not util.is_finite(pair[2]) then
      errors.raise(
        label,
        "value %d must be a finite number or a pair of them, not %s",
        index,
        errors.describe(stop)
      )
    elseif index > 1 and pair[1] < flat[#flat - 1] then
      errors.raise(
        label,
        "value %d comes before value %d; list them in rising order",
        index,
        index - 1
      )
    end
    flat[2 * index - 1], flat[2 * index] = pair[1], pair[2]
  end
  return terms.new { kind = "ramp", a = input, stops = flat, numbers = { stops.ease and 1 or 0 } }
end

---Gives each unseeded random or noise term a seed made from `purpose`, so that two uses of a field
---do not correlate while two mentions of a term within one use agree.
---@param root tousle.Field
---@param purpose string
---@return tousle.Field
function terms.salted(root, purpose)
  local copies, count = {}, 0
  local function visit(term)
    if not term or copies[term] then return copies[term or false] end
    local copy = util.merge(term)
    copy.a = visit(term.a)
    copy.b = visit(term.b)
    if (term.kind == "random" or term.kind == "noise") and not term.seed then
      count = count + 1
      copy.seed = core.salt(purpose .. " " .. count)
    end
    copies[term] = setmetatable(copy, Field)
    return copy
  end
  return visit(root)
end

---Builds the core's field from a term whose time-varying numbers have been sampled.
---@param term table
---@param data? any its image, or the values of its function
---@param a? any its operands, already built
---@param b? any
---@param place tousle.Place
---@return any
function terms.build(term, data, a, b, place)
  if term.kind == "weight" then return task.now(core.scalp_weight(data), place) end
  local numbers, count = { 0, 0, 0, 0, 0, 0 }, 0
  for _, entry in ipairs(term.numbers or {}) do
    for _, number in ipairs(type(entry) == "table" and entry or { entry }) do
      count = count + 1
      numbers[count] = number
    end
  end
  return task.now(
    core.field {
      kind = term.kind,
      per_point = term.per_point,
      numbers = numbers,
      seed = term.seed,
      name = term.name,
      stops = term.stops,
      data = data,
      a = a,
      b = b,
    },
    place
  )
end

return terms
