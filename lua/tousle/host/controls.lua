-- Options as a host's controls, and the controls' values as options again.

local util = require "tousle.util"

local controls = {}

---@class tousle.Control
---@field name string
---@field type "number"|"integer"|"boolean"|"vector"|"choice"|"string"
---@field default any
---@field doc string
---@field unit? string
---@field choices? string[]
---@field min? number
---@field max? number
---@field low? number with `high`, the part of the range that a slider spans
---@field high? number

-- What a control shows for an option that has no default. A host sends only what has been changed.
local EMPTY = { number = 0, integer = 0, boolean = false, vector = { 0, 0, 0 }, string = "" }

local PARTINGS = { "left", "center", "right", "none" }
local ALIASES = { centre = "center", [false] = "none" }

-- A range more than this many times the default is only a limit, and too long to slide over.
local WIDEST_SLIDER = 1000

---@param control tousle.Control
local function add_slider(control)
  local size = math.abs(control.default)
  local usual = control.type == "integer" and 100 or control.unit == "m" and 0.1 or 1
  local reach = control.unit == "degrees" and math.max(90, size) or size > 0 and 3 * size or usual
  local function near(limit)
    return limit and math.abs(limit) <= WIDEST_SLIDER * math.min(reach, 1) and limit
  end
  control.low = near(control.min)
    or (control.default < 0 or control.unit == "degrees") and -reach
    or 0
  control.high = near(control.max) or math.max(reach, control.low + reach)
end

---@param option tousle.Option
---@param scale number
---@return tousle.Control? nil if no control can hold its values, as for a field or a list
local function control_of(option, scale)
  local control = util.merge(option)
  control.check, control.field, control.doc = nil, nil, option.doc or ""
  if option.type == "choice or number" then
    local named = type(option.default) ~= "number"
    control.type, control.choices = named and "choice" or "number", named and PARTINGS or nil
    control.default = ALIASES[option.default or false] or option.default
  end
  local empty = control.choices and control.choices[1] or EMPTY[control.type]
  if control.default == nil and control.choices then
    control.choices, control.default = { "", util.unpack(control.choices) }, ""
  elseif control.default == nil or control.default == false then
    control.default = empty
  end
  local kind = type(control.default)
  if
    empty == nil
    or kind ~= type(empty)
    or kind == "table" and not (util.is_plain(control.default) and #control.default == 3)
  then
    return nil
  elseif control.choices then
    for _, choice in ipairs(control.choices) do
      if choice:lower() == control.default:lower() then
        return util.merge(control, { default = choice })
      end
    end
    return nil
  elseif kind == "number" then
    -- `tousle.arg("count", 5000)` is most likely a count, and `tousle.arg("curl", 1)` is not.
    if not option.check and control.default % 1 == 0 and control.default >= 10 then
      control.type = "integer"
    end
    if control.unit == "m" then control.default = control.default * scale end
    add_slider(control)
  end
  return control
end

---@param options tousle.Option[]
---@param scale? number by which default lengths are sized to the head
---@param given? table values that stand in for the defaults, as they are
---@return tousle.Control[]
function controls.of(options, scale, given)
  local list = {}
  for _, option in ipairs(options) do
    local own = (given or {})[option.name]
    list[#list + 1] = control_of(util.merge(option, { default = own }), own == nil and scale or 1)
  end
  return list
end

---Those of some values that are options, since a host may still hold others from before an edit.
---@param options tousle.Option[]
---@param values table
---@return table
function controls.chosen(options, values)
  local chosen = {}
  for _, option in ipairs(options) do
    chosen[option.name] = values[option.name]
  end
  return chosen
end

---A control's value, as it would be written on the command line.
---@param value any
---@return string
function controls.text(value)
  if type(value) == "table" then return table.concat(util.map(value, controls.text), ",") end
  return type(value) == "number" and ("%.17g"):format(value) or tostring(value)
end

return controls
