-- A widget for each type of option. What the user does to it becomes an edit.

local json = require "tousle.io.json"
local library = require "tousle.script.library"
local op = require "tousle.graph.op"
local option_path = require "tousle.edits.option_path"
local terms = require "tousle.field.terms"
local theme = require "viewer.theme"
local time = require "tousle.graph.time"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local values = require "tousle.graph.values"
local widgets = require "viewer.ui.widgets"

local controls = {}

local SPARE = 22 -- room for the switch that gives an option back to the script
-- Units that are shown in place of the declared ones, and how many there are to each of those.
local SHOWN = { m = { " mm", 1000 }, degrees = { "°", 1 }, Pa = { " GPa", 1e-9 } }

---@param number number
---@return number
local function tidy(number)
  return tonumber(("%.4g"):format(number)) or number
end

---A slider's ends: the declared ones if they are close, or else round the value that it first had.
---@param option tousle.Option
---@param value number
---@return number[]
local function range_of(option, value)
  local low, high = option.min, option.max
  local usual =
    math.abs(value ~= 0 and value or type(option.default) == "number" and option.default or 0)
  if usual == 0 then usual = option.unit == "m" and 0.01 or option.unit == "degrees" and 60 or 5 end
  if low and high and high - low <= math.max(20 * usual, option.unit ~= "m" and 2 or 0) then
    return { low, high }
  end
  local reach = tidy(3 * usual)
  return { math.max(low or (value > 0 and 0 or -reach), -reach), math.min(high or reach, reach) }
end

---@param option tousle.Option
---@param value number
---@param range number[]
---@return number?
local function number_slider(option, value, range)
  local suffix, scale =
    util.unpack(SHOWN[option.unit] or { option.unit and " " .. option.unit or "", 1 })
  local whole = option.type == "integer"
  local span = math.max((range[2] - range[1]) * scale, 1e-9)
  local decimals = whole and 0 or math.max(0, math.ceil(2.3 - math.log(span, 10)))
  local moved =
    ui.slider("##value", value * scale, range[1] * scale, range[2] * scale, decimals, suffix)
  if not util.is_finite(moved) then return nil end
  moved = whole and math.floor(moved + 0.5) or tonumber(("%.9g"):format(moved / scale))
  return math.max(option.min or -1e12, math.min(moved, option.max or 1e12))
end

---@param option tousle.Option
---@param value number[]
---@return number[]?
local function vector_drags(option, value)
  local width, scale, changed = (ui.room() - SPARE - 7) / 3, option.unit == "m" and 1000 or 1, nil
  local speed = (option.unit == "m" or option.unit == "degrees") and 0.5 or 0.005
  for axis = 1, 3 do
    if axis > 1 then ui.same_line(0, 3) end
    ui.width(width)
    local moved = ui.drag("##" .. axis, value[axis] * scale, speed, speed < 0.1 and 2 or 0)
    if util.is_finite(moved) then
      changed = { value[1], value[2], value[3] }
      changed[axis] =
        math.max(option.min or -1e12, math.min(tidy(moved / scale), option.max or 1e12))
    end
  end
  return changed
end

---For an option with no widget of its own: a word, a number or JSON, which must pass its check.
---@param app viewer.App
---@param option tousle.Option
---@param value any
---@return any
local function typed(app, option, value)
  local hint = option.required and "needed" or option.item and "[a, b]" or "automatic"
  local shown = type(value) == "table" and json.encode(value) or value ~= nil and tostring(value)
  local text, entered = ui.input("##value", shown or "", hint)
  if not entered or text == "" then return nil end
  local made = tonumber(text) or text
  if text:find("^%s*[%[{]") then made = json.decode(text, 1, nil, nil, nil) or text end
  local ok, message = pcall(op.check_one, option, made, option.name, {})
  if ok then return made end
  app:tell(tostring(message))
end

---What a number that has been automatic starts from, if there is a fair guess.
---@param option tousle.Option
---@return number?
local function first_value(option)
  if option.type == "integer" then
    return option.max and option.max <= 1000 and math.max(option.min or 0, math.min(6, option.max))
      or nil
  end
  if option.type ~= "number" then return nil end
  if not option.min or option.min < 0 then return 0 end
  return math.max(option.min, math.min(option.unit == "m" and 0.02 or 1, option.max or 1))
end

---A menu of the nodes that could be an option's value.
---@param app viewer.App
---@param call tousle.Call
---@param kind string
---@param value any
---@return { node: string }?
local function node_menu(app, call, kind, value)
  local replay = app.session.replay
  local maker = values.is_value(value) and replay:maker(value)
  local current = maker and maker.address:gsub("^.*/", "") or "automatic"
  local chosen = widgets.menu("value", current, replay:sources(call, kind))
  return chosen and { node = chosen }
end

---@param value any
---@return boolean whether it is a few numbers or words
local function is_short_list(value)
  for _, item in pairs(util.is_plain(value) and value or { {} }) do
    if type(item) ~= "number" and type(item) ~= "string" then return false end
  end
  return #value > 0 and #value <= 8
end

---@param value any
---@return string
local function summary(value)
  if values.is_value(value) then return tostring(value) end
  if time.varies(value) then return "animated" end
  return util.is_plain(value) and #value > 0 and ("%d listed"):format(#value) or "none"
end

---Draws the widget, and returns the verb and value of the edit that the user has just made.
---@param app viewer.App
---@param call tousle.Call
---@param option tousle.Option
---@param value any
---@param known table remembered for this option
---@param edit? tousle.Edit
---@return "set"|"scale"
---@return any
local function widget(app, call, option, value, known, edit)
  if terms.is_field(value) or time.varies(value) and option.type ~= "vector" then
    local what = terms.is_field(value) and " x field" or " x keys"
    local factor = ui.slider("##value", edit and edit.scale and edit.value or 1, 0, 2, 2, what)
    return "scale", util.is_finite(factor) and tidy(factor) or nil
  elseif option.type == "boolean" or option.optional and (option.options or value == false) then
    local on = ui.checkbox("##value", value)
    if on and option.type ~= "boolean" and not option.options then
      return "set",
        option.default or (option.type == "number" and math.max(option.min or 0, 0.01) or nil)
    end
    return "set", on
  elseif option.choices or option.name == "preset" then
    local choices = option.choices or util.sorted_keys(library.files("presets"))
    return "set", widgets.menu("value", type(value) == "string" and value or "", choices)
  elseif type(value) == "number" and (option.type == "number" or option.type == "integer") then
    known.range = known.range or option.name == "seed" and { 0, 100 } or range_of(option, value)
    return "set", number_slider(option, value, known.range)
  elseif option.type == "vector" and (util.is_plain(value) or value == nil) then
    return "set", vector_drags(option, value or { 0, 0, 0 })
  elseif value == nil and first_value(option) then
    local width = ui.room() - SPARE - 1
    return "set",
      ui.button(option.required and "needed" or "automatic", false, width) and first_value(option)
        or nil
  elseif (option.item or option).of and not (util.is_plain(value) and value[2]) then
    return "set",
      node_menu(app, call, (option.item or option).of, util.is_plain(value) and value[1] or value)
  elseif is_short_list(value) then
    return "set", typed(app, option, value)
  elseif type(value) == "table" or type(value) == "function" or option.options then
    ui.text(widgets.fit(option.options and "" or summary(value), ui.room() - SPARE), theme.faint)
    return "set", nil
  end
  return "set", typed(app, option, value)
end

---@param app viewer.App
---@param call tousle.Call
---@param option tousle.Option
---@param prefix string of its path
function controls.draw(app, call, option, prefix)
  local path, edits = prefix .. option.name, app.session.edits
  local edit = edits and edits:tuning(call.address, path)
  if edit and app.session.replay.faults[edit] then edit = nil end
  local given, value = option_path.get(call.given, path), option_path.get(call.options, path)
  if value == nil or type(given) == "string" and not option.choices then value = given end
  if value == nil and call.unfinished then value = option.default end
  if option.item and option.item.type == "number" and not option_path.is_list(given) then
    option, value = util.merge(option.item, { name = option.name, doc = option.doc }), given
  end
  if
    edit
    and edit.set
    and type(edit.value) ~= "boolean"
    and not (type(edit.value) == "table" and type(edit.value[1]) ~= "number")
  then
    value = edit.value
  end
  local ranges, key = app:memory("ranges"), call.address .. " " .. path
  local written = option_path.get(call.written, path)
  written = type(written) == "number" and written or nil
  if not ranges[key] or ranges[key].written ~= written then ranges[key] = { written = written } end

  ui.push_id(path)
  local name = (prefix ~= "" and "   " or "") .. option.name
  widgets.field(
    name,
    option.doc,
    edit and theme.accent or given ~= nil and theme.text or nil,
    SPARE
  )
  local verb, changed = widget(app, call, option, value, ranges[key], edit)
  if
    changed ~= nil
    and option.unit_length
    and changed[1] == 0
    and changed[2] == 0
    and changed[3] == 0
  then
    changed = nil
  end
  if changed ~= nil and verb == "scale" and edit and edit.set then
    app:tell("This was keyed or shaped by hand; use its tool, or reset it")
  elseif changed ~= nil and edits then
    edits:tune(call, path, verb, changed)
  end
  if changed ~= nil and not edits then app:tell("Only a script's nodes can be tuned") end
  if edit and edits then
    ui.same_line(0, 4)
    if widgets.dot("reset", true, theme.accent, "Tuned here. Click to use the script's value.") then
      edits:tune(call, path, verb, nil)
    end
  end
  ui.pop_id()
  for _, member in ipairs(util.is_plain(value) and option.options or {}) do
    controls.draw(app, call, member, path .. ".")
  end
end

return controls
