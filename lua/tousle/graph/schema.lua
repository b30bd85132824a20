-- Option declarations, and the checking of what a user gives for them. A declaration is the only
-- source for validation, suggestions, help and the reference pages.

local errors = require "tousle.errors"
local terms = require "tousle.field.terms"
local time = require "tousle.graph.time"
local util = require "tousle.util"

---@class tousle.schema
local schema = {}

---@class tousle.Option
---@field name string
---@field type string
---@field doc string
---@field unit? string
---@field default? any
---@field required? boolean
---@field min? number
---@field max? number
---@field field? boolean|"strand" it takes a field too; "strand" if it is read once for each strand
---@field animated? boolean it takes keys or a function of seconds too, as any field option does
---@field optional? boolean `false` turns it off
---@field choices? string[]
---@field options? tousle.Option[] of a group
---@field item? tousle.Option of a list
---@field of? string the type of a value
---@field includes? string a narrower type that an earlier release declared, which it still takes
---@field unit_length? boolean a vector is scaled to length 1
---@field check fun(option: tousle.Option, value: any, path: string, place: tousle.Place): any

-- Larger numbers would overflow single precision once squared.
local LARGEST = 1e12
-- Single precision keeps a larger angle to worse than a tenth of a degree, and soon has no sine of it.
local LARGEST_ANGLE = 1e6

---@param option tousle.Option
---@return number
local function largest(option)
  return option.unit == "degrees" and LARGEST_ANGLE or LARGEST
end

---@param place tousle.Place
---@param path string
---@param wanted string
---@param value any
local function refuse(place, path, wanted, value)
  errors.raise(place, "'%s' must be %s, not %s", path, wanted, errors.describe(value))
end

---Makes the constructor for one type of option.
---@param kind string
---@param check fun(option: tousle.Option, value: any, path: string, place: tousle.Place): any
---@param unit? string
---@return fun(name: string, details: table): tousle.Option
function schema.type(kind, check, unit)
  return function(name, details)
    local option = { name = name, type = kind, check = check, unit = unit }
    if type(name) ~= "string" then errors.raise("op", "an option needs a name") end
    for key, value in pairs(details or {}) do
      option[key] = value
    end
    return option
  end
end

---@param option tousle.Option
---@param value any
---@param path string
---@param place tousle.Place
---@return number
local function check_number(option, value, path, place)
  if not util.is_finite(value) then
    refuse(place, path, option.field and "a finite number or a field" or "a finite number", value)
  end
  local min, max = option.min or -largest(option), option.max or largest(option)
  if value < min then refuse(place, path, ("at least %.10g"):format(min), value) end
  if value > max then refuse(place, path, ("at most %.10g"):format(max), value) end
  return value
end

schema.number = schema.type("number", check_number)
schema.length = schema.type("number", check_number, "m")
schema.angle = schema.type("number", check_number, "degrees")
schema.seconds = schema.type("number", check_number, "s")

schema.integer = schema.type("integer", function(option, value, path, place)
  if check_number(option, value, path, place) % 1 ~= 0 then
    refuse(place, path, "a whole number", value)
  end
  return math.floor(value)
end)

schema.boolean = schema.type("boolean", function(_, value, path, place)
  if type(value) ~= "boolean" then refuse(place, path, "true or false", value) end
  return value
end)

schema.text = schema.type("string", function(_, value, path, place)
  if type(value) ~= "string" or value == "" or value:find("%z") then
    refuse(place, path, "some text", value)
  end
  return value
end)

schema.vector = schema.type("vector", function(option, value, path, place)
  if not util.is_plain(value) or #value ~= 3 then
    refuse(place, path, "a vector like { 0, 1, 0 }", value)
  end
  local vector, squared = {}, 0
  for axis = 1, 3 do
    vector[axis] = check_number(option, value[axis], ("%s[%d]"):format(path, axis), place)
    squared = squared + vector[axis] * 1.0 * vector[axis]
  end
  if not option.unit_length then return vector end
  if squared == 0 then
    errors.raise(place, "'%s' is a direction, so it cannot be { 0, 0, 0 }", path)
  end
  return util.map(vector, function(part)
    return part / math.sqrt(squared)
  end)
end)

---@param kind string
---@param key string where the second argument goes
---@param check fun(option: tousle.Option, value: any, path: string, place: tousle.Place): any
---@return fun(name: string, subject: any, details: table): tousle.Option
local function type_over(kind, key, check)
  return function(name, subject, details)
    local option = schema.type(kind, check)(name, details)
    option[key] = subject
    return option
  end
end

---One of some words, in any letter case.
schema.choice = type_over("choice", "choices", function(option, value, path, place)
  for _, choice in ipairs(option.choices) do
    if type(value) == "string" and value:lower() == choice:lower() then return choice end
  end
  errors.raise(
    place,
    "'%s' cannot be %s; %s",
    path,
    errors.describe(value),
    errors.suggest(value, option.choices)
  )
end)

---Another value of the graph, such as a mesh.
schema.value = type_over("value", "of", function(option, value, path, place)
  local node = type(value) == "table" and rawget(value, "_node")
  if not node or node.type ~= option.of then
    refuse(place, path, "a value of type " .. option.of, value)
  end
  return value
end)

---A list of like items. A single item stands for a list of one.
schema.list = type_over("list", "item", function(option, value, path, place)
  if not util.is_plain(value) or (#value == 0 and next(value)) then value = { value } end
  return util.map(value, function(item, index)
    return schema.check_one(
      option.item,
      item,
      #value > 1 and ("%s[%d]"):format(path, index) or path,
      place
    )
  end)
end)

---A table of further options. `true` stands for their defaults.
schema.group = type_over("group", "options", function(option, value, path, place)
  if value ~= true and not util.is_plain(value) then
    refuse(place, path, "a table of options", value)
  end
  return schema.check(place, option.options, value ~= true and value or nil, path .. ".")
end)

---@param option tousle.Option
---@param value tousle.Field
---@param path string
---@param place table
---@return tousle.Field
local function check_field(option, value, path, place)
  if not option.field then refuse(place, path, "the same all over the hair", value) end
  if option.field == "strand" and value.along then
    errors.raise(place, "'%s' takes one value for each strand, so it cannot vary along it", path)
  end
  value = terms.salted(value, ("%s %s %s"):format(place.label, path, place.seed or 0))
  local min = option.min or option.unit == "degrees" and -LARGEST_ANGLE
  if min then value = value:max(min) end
  return value:min(option.max or largest(option))
end

---@param option tousle.Option
---@param value any
---@param path string
---@param place tousle.Place
---@return any
function schema.check_one(option, value, path, place)
  if value == false and option.optional then return false end
  if option.item then return option.check(option, value, path, place) end
  if terms.is_field(value) then return check_field(option, value, path, place) end
  if time.varies(value) and (option.animated or option.field) then
    return function(seconds)
      return option.check(option, value(seconds), ("%s at %g s"):format(path, seconds), place)
    end
  end
  return option.check(option, value, path, place)
end

---Checks named options against their declarations, and fills in defaults.
---@param place tousle.Place
---@param declared tousle.Option[]
---@param given any
---@param prefix? string
---@return table
function schema.check(place, declared, given, prefix)
  given, prefix = given or {}, prefix or ""
  if not util.is_plain(given) then
    errors.raise(place, "takes a table of options, not %s", errors.describe(given))
  end
  local known, names, checked = {}, {}, {}
  for index, option in ipairs(declared) do
    known[option.name], names[index] = true, option.name
  end
  for _, key in ipairs(util.sorted_keys(given)) do
    if type(key) == "number" then
      errors.raise(
        place,
        "%s needs the name of an option; %s",
        errors.describe(given[key]),
        errors.suggest("", names)
      )
    elseif not known[key] then
      errors.raise(place, "no option '%s%s'; %s", prefix, tostring(key), errors.suggest(key, names))
    end
  end
  for _, option in ipairs(declared) do
    local value = given[option.name]
    if value == nil then value = option.default end
    if value ~= nil then
      checked[option.name] = schema.check_one(option, value, prefix .. option.name, place)
    elseif option.required then
      errors.raise(
        place,
        "needs '%s%s': %s",
        prefix,
        option.name,
        (option.doc:gsub("^%u", string.lower):gsub("%.$", ""))
      )
    end
  end
  return checked
end

-- Options that many operators share.

schema.mask = schema.number("mask", {
  default = 1,
  min = 0,
  max = 1,
  field = true,
  doc = "How much of the effect to apply, from 0 (none) to 1 (all).",
})
local PARTINGS = { left = 22, center = 0, centre = 0, right = -22 }
local NAMED_PARTING = schema.choice("parting", { "left", "center", "centre", "right", "none" }, {})

---Where hair is parted, which checks to degrees from the top of the head, or false.
---@param default string
---@return tousle.Option
function schema.parting(default)
  return schema.type("choice or number", function(option, value, path, place)
    if type(value) == "number" then return check_number(option, value, path, place) end
    return PARTINGS[schema.check_one(NAMED_PARTING, value, path, place)] or false
  end)("parting", {
    default = default,
    min = -60,
    max = 60,
    optional = true,
    doc = 'Where the parting is: on the character\'s "left", "center" or "right"; "none"; or '
      .. "degrees towards their left.",
  })
end

schema.seed = schema.integer(
  "seed",
  { default = 0, min = 0, max = 2 ^ 32 - 1, doc = "Change it to get a different random pattern." }
)

return schema
