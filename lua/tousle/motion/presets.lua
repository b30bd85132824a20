-- Merges a call's options over its preset, and turns them into the fields that the solver samples.

local curls = require "tousle.motion.curls"
local declared = require "tousle.motion.options"
local errors = require "tousle.errors"
local field = require "tousle.field"
local library = require "tousle.script.library"
local op = require "tousle.graph.op"
local terms = require "tousle.field.terms"
local util = require "tousle.util"
local wetness = require "tousle.motion.wetness"

local presets = {}

local DEEPEST = 16

-- With no radius given, a guide's clump has this share of its room as radius.
local CLUMP_SHARE = 0.62

-- The same for the lock that meets colliders. The core reads a negative width as a share.
local THICKNESS = field.attribute("thickness", { default = -0.25 })

-- A dry lock may spread to this many times its groomed width before cohesion pulls.
local SLACK = 1.2

---`true` turns on what the preset has, and does not replace it with defaults.
---@param base table
---@param over table
---@return table
local function lay_over(base, over)
  local merged = util.merge(base, over)
  for key, value in pairs(over) do
    if value == true and base[key] then merged[key] = base[key] end
  end
  merged.preset = nil
  return merged
end

---@param preset any
---@param place tousle.Place
---@param depth integer
---@return table
local function load(preset, place, depth)
  if preset == false then return {} end
  local found = type(preset) == "string" and library.load("presets", preset, place) or preset
  if not util.is_plain(found) then
    errors.raise(
      place,
      "a preset is a name, a table of options or false, not %s",
      errors.describe(found)
    )
  elseif depth > DEEPEST then
    errors.raise(place, "preset %s is derived from itself", errors.describe(preset))
  end
  return lay_over(load(found.preset or false, place, depth + 1), found)
end

---Spells out switches, and turns on what the other options need.
---@param given table
---@return table
local function complete(given)
  for _, name in ipairs { "hold_shape", "wind_shadow" } do
    if type(given[name]) == "boolean" then given[name] = given[name] and 1 or 0 end
  end
  for _, name in ipairs {
    "damping",
    "viscosity",
    "rubbing",
    "pin",
    "bond",
    "cohesion",
    "wetness",
    "bend_radius",
    "springiness",
  } do
    if given[name] == false then given[name] = 0 end
  end
  if given.air == nil and given.wind then given.air = true end
  if given.collision == nil and given.colliders then given.collision = true end
  return given
end

---A call's options over its preset's, with each group's checked in `groups`.
---@param given table
---@param place tousle.Place
---@return table
function presets.resolve(given, place)
  local merged = lay_over(load(given.preset == nil and "Medium" or given.preset, place, 1), given)
  local groups, shared = merged.groups or {}, {}
  if not util.is_plain(groups) then
    errors.raise(
      place,
      "'groups' must be like { [2] = \"Tight\" }, not %s",
      errors.describe(groups)
    )
  end
  for _, option in ipairs(declared.PHYSICS) do
    shared[option.name] = merged[option.name]
  end
  merged.groups = util.map(util.sorted_keys(groups), function(number)
    op.check_one(op.integer("group", { min = 0 }), number, "a key of groups", place)
    local entry = groups[number]
    local changes = util.is_plain(entry) and entry.preset == nil
    local own = changes and lay_over(shared, entry) or load(entry, place, 1)
    own.pin, own.bond = own.pin or merged.pin, own.bond or merged.bond
    if not changes and given.wetness then own.wetness = own.wetness or given.wetness end
    local prefix = ("groups[%d]."):format(number)
    return { number = number, options = op.check(place, declared.PHYSICS, complete(own), prefix) }
  end)
  return complete(merged)
end

---@param options table checked
---@return table<string, any>
local function fields_of(options)
  local air, collision, contact = options.air or {}, options.collision or {}, options.contact
  return util.merge(options.material, {
    stiffness = options.stiffness,
    damping = options.damping,
    viscosity = options.viscosity,
    rubbing = options.rubbing,
    hold = options.hold_shape,
    goal = options.goal and options.goal.frequency or 0,
    pin = options.pin,
    bond = options.bond,
    cohesion = options.cohesion,
    wetness = options.wetness,
    bend_radius = options.bend_radius,
    springiness = options.springiness,
    slack = SLACK,
    slump = 0,
    thickness = collision.thickness or THICKNESS,
    cling = collision.cling or 0,
    drag = air.drag or 0,
    margin = collision.margin or 0,
    friction = collision.friction or 0,
    contact_radius = contact and (contact.radius or -CLUMP_SHARE) or 0,
    stiction = contact and contact.stiction or 0,
    break_distance = contact and contact.break_distance or 0,
  })
end

---Every option that may vary over the hair, by the core's name for it, with the groups' own values.
---@param options table checked
---@param dry? boolean leaves out what water does
---@return table<string, any>
function presets.fields(options, dry)
  local fields = fields_of(options)
  for _, group in ipairs(options.groups) do
    local number = field.attribute("group")
    local inside = number:above(group.number - 0.5) * number:below(group.number + 0.5)
    for name, value in pairs(fields_of(group.options)) do
      if value ~= fields[name] then
        fields[name] = terms.from(fields[name]) * (1 - inside) + terms.from(value) * inside
      end
    end
  end
  if not dry then wetness.soak(fields, fields.wetness) end
  fields.compliance, fields.give = curls.compliance(fields) * fields.springiness, curls.GIVE
  fields.air_density, fields.springiness = (presets.first(options, "air") or {}).density, nil
  return fields
end

---The call's own table for a switch such as `goal`, or else that of the first group that has it.
---@param options table checked
---@param name string
---@return table|false
function presets.first(options, name)
  local found = options[name]
  for _, group in ipairs(options.groups) do
    found = found or group.options[name]
  end
  return found
end

return presets
