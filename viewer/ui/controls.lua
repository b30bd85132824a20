-- A widget for each type of option. What the user does to it becomes an edit.

local colours = require "viewer.ui.colours"
local curve = require "viewer.ui.curve"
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
local wiring = require "viewer.session.wiring"

local controls = {}

local SPARE = 22 -- room for the switch that gives an option back to the script
local CURVE = 26 -- and for the one that opens a curve
local COLOURS = { tint = true, dye = true, color = true, skin = true }
local PIGMENTS = { melanin = "redness", redness = "melanin" } -- each with the other
local PARTINGS = { "left", "center", "right", "none" }
-- Units that are shown in place of the declared ones, and how many there are to each of those.
local SHOWN = {
  m = { " mm", 1000 },
  degrees = { "°", 1 },
  Pa = { " GPa", 1e-9 },
  ["kg/m3"] = { " kg/m³", 1 },
  ["m/s2"] = { " m/s²", 1 },
  ["1/s"] = { " per s", 1 },
}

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

---How an option's numbers are shown, over a range.
---@param option tousle.Option
---@param range number[]
---@return string suffix
---@return number scale
---@return integer decimals
local function display_of(option, range)
  local shown = option.unit == "m" and range[2] >= 0.1 and { " cm", 100 } or SHOWN[option.unit]
  local suffix, scale = util.unpack(shown or { option.unit and " " .. option.unit or "", 1 })
  local span = math.max((range[2] - range[1]) * scale, 1e-9)
  return suffix,
    scale,
    option.type == "integer" and 0 or math.max(0, math.ceil(2.3 - math.log(span, 10)))
end

---@param option tousle.Option
---@param value number
---@param range number[]
---@return number?
local function number_slider(option, value, range)
  local suffix, scale, decimals = display_of(option, range)
  local whole = option.type == "integer"
  local is_count = whole and range[2] >= 3e4 -- tenfold steps take equal room
  local low = is_count and math.max(range[1], 1000) or range[1] * scale
  local moved = ui.slider(
    "##value",
    value * scale,
    low,
    range[2] * scale,
    decimals,
    suffix,
    is_count and "log" or nil
  )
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
    local moved = ui.drag(
      "##" .. axis,
      value[axis] * scale,
      speed,
      speed < 0.1 and 2 or 0,
      option.unit == "degrees" and "°" or nil
    )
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
  local chosen = widgets.menu("value", current, wiring.sources(replay, call, kind))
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
  local spare = SPARE + (option.field == true and CURVE or 0)
  if terms.is_field(value) or time.varies(value) and option.type ~= "vector" then
    local what = terms.is_field(value) and " × pattern" or " × keys"
    local factor =
      ui.slider("##value", edit and edit.scale and tonumber(edit.value) or 1, 0, 2, 2, what)
    ui.tip("The script varies this; the slider multiplies it")
    return "scale", util.is_finite(factor) and tidy(factor) or nil
  elseif
    COLOURS[option.name]
    and (value == nil or is_short_list(value) and #value == 3)
    and (option.item or option.type == "vector")
  then
    return "set", colours.pick(known, value, ui.room() - SPARE - 1)
  elseif PIGMENTS[option.name] and type(value) == "number" then
    local other = PIGMENTS[option.name]
    local edited = app.session.edits and app.session.edits:tuning(call.address, other)
    local given = edited and edited.set and edited.value or call.options[other]
    return "set",
      colours.pigment(
        option.name,
        value,
        type(given) == "number" and given or 0.5,
        ui.room() - spare - 1
      )
  elseif option.type == "choice or number" and option.name == "parting" then
    local name = type(value) == "number" and ("%.0f°"):format(value) or value or "none"
    return "set", widgets.menu("value", name, PARTINGS)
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
    local width = ui.room() - spare - 1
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

---An option as a curve from root to tip: the curve itself if it is one or a number, and otherwise a
---curve that multiplies the script's field.
---@param option tousle.Option
---@param value any
---@param known table
---@param edit? tousle.Edit
---@return { verb: "set"|"scale", stops: number[][], range: number[], varies: boolean }?
local function as_curve(option, value, known, edit)
  local drawn = edit and type(edit.value) == "table" and curve.stops(edit.value.along)
  if edit and not drawn and type(edit.value) == "table" then return nil end -- it has keys
  local is_field = terms.is_field(value)
  local stops = drawn or not (edit and edit.scale) and is_field and curve.of_field(value)
  local verb = (edit and edit.scale or is_field and not stops) and "scale" or "set"
  local level = verb == "scale" and (edit and edit.value or 1) or value
  if not stops and type(level) ~= "number" then return nil end
  local made = {
    verb = verb,
    stops = stops or { { 0, level }, { 1, level } },
    varies = stops ~= nil and stops ~= false,
  }
  local largest = 0
  for _, stop in ipairs(made.stops) do
    largest = math.abs(stop[2]) > math.abs(largest) and stop[2] or largest
  end
  if verb == "set" then known.range = known.range or range_of(option, largest) end
  made.range = verb == "set" and known.range or { 0, 2 }
  return made
end

---In place of a slider, a small picture of a curve. Returns whether it was clicked.
---@param along table as `as_curve` gives it
---@param open any
---@return boolean
local function curve_preview(along, open)
  local width, x, y = ui.room() - SPARE - CURVE - 1, ui.cursor()
  local hovered, _, pressed = ui.area("value", width, 22)
  ui.rect(x, y, width, 22, hovered and theme.hover or theme.field, 4)
  curve.trace(
    along.stops,
    { x + 5, y + 3, width - 10, 16 },
    along.range,
    open and theme.accent or theme.text
  )
  return pressed
end

---@param open any
---@return boolean pressed
local function curve_switch(open)
  ui.same_line(0, 4)
  local x, y = ui.cursor()
  local hovered, _, pressed = ui.area("curve", CURVE - 4, 22)
  ui.tip("Vary it from root to tip")
  ui.rect(
    x,
    y,
    CURVE - 4,
    22,
    open and theme.accent_dark or hovered and theme.hover or theme.field,
    4
  )
  ui.curve(
    x + 4,
    y + 16,
    x + 12,
    y + 16,
    x + 9,
    y + 5,
    x + 17,
    y + 5,
    open and theme.text or theme.dim,
    1.5
  )
  return pressed
end

---@param app viewer.App
---@param option tousle.Option
---@param known table
---@param along table
---@return table? the value of an edit
local function edit_curve(app, option, known, along)
  local suffix, scale, decimals = display_of(along.verb == "set" and option or {}, along.range)
  local stops = curve.edit(app, known, along.stops, along.range, function(number)
    return ("%." .. decimals .. "f%s"):format(
      number * scale,
      along.verb == "set" and suffix or " ×"
    )
  end)
  return stops and { along = stops }
end

---@param app viewer.App
---@param call tousle.Call
---@param path string of a group
---@return boolean
local function is_tuned_within(app, call, path)
  for _, edit in ipairs(app.session.replay.edits) do
    local own = edit.node == call.address and (edit.set or edit.scale)
    if own and own:sub(1, #path + 1) == path .. "." then return true end
  end
  return false
end

---An arrow before a group's name, which folds its members away. It leaves the cursor where it was.
---@param known table
---@param indent number
local function fold_switch(known, indent)
  local x, y = ui.cursor()
  local hovered, _, pressed = ui.area("fold", 0.36 * ui.room(), 22)
  widgets.arrow(x + indent + 6, y + 11, known.open, hovered and theme.accent or theme.dim)
  if pressed then known.open = not known.open end
  ui.move_to(x, y)
end

---The value that an option's widget shows, and the option as that widget takes it.
---@param call tousle.Call
---@param option tousle.Option
---@param path string
---@param edit? tousle.Edit
---@return any
---@return tousle.Option
local function current(call, option, path, edit)
  local given, value = option_path.get(call.given, path), option_path.get(call.options, path)
  if value == nil or terms.is_field(given) or type(given) == "string" and not option.choices then
    value = given
  end
  if option.item and type(value) == "table" and getmetatable(value) then value = given end
  if value == nil and call.unfinished or option.name == "parting" and given == nil then
    value = option.default
  end
  if
    option.item
    and option.item.type == "number"
    and not option_path.is_list(given)
    and not COLOURS[option.name]
  then
    option, value = util.merge(option.item, { name = option.name, doc = option.doc }), given
  end
  local set = edit and edit.set and edit.value
  if set and set ~= true and not (type(set) == "table" and type(set[1]) ~= "number") then
    value = set
  end
  return value, option
end

---@param app viewer.App
---@param call tousle.Call
---@param option tousle.Option
---@param prefix string of its path
function controls.draw(app, call, option, prefix)
  local path, edits = prefix .. option.name, app.session.edits
  local edit = edits and edits:tuning(call.address, path)
  if edit and app.session.replay.faults[edit] then edit = nil end
  local given = option_path.get(call.given, path)
  local value
  value, option = current(call, option, path, edit)
  local ranges, key = app:memory("ranges"), call.address .. " " .. path
  local written = option_path.get(call.written, path)
  written = type(written) == "number" and written or nil
  if not ranges[key] or ranges[key].written ~= written then ranges[key] = { written = written } end

  ui.push_id(path)
  local known, name = ranges[key], ("    "):rep(select(2, prefix:gsub("%.", ""))) .. option.name
  local unit = option.type == "vector" and option.unit ~= "degrees" and option.unit
  name = unit and ("%s,%s"):format(name, (SHOWN[unit] or { " " .. unit })[1]) or name
  local is_group = option.options and util.is_plain(value)
  if is_group and known.open == nil then
    known.open = given ~= nil or is_tuned_within(app, call, path)
  end
  if is_group then fold_switch(known, ui.measure(name:match("^ *"))) end
  name = is_group and "    " .. name or name
  local along = option.field == true and as_curve(option, value, known, edit)
  local color = edit and theme.accent or given ~= nil and theme.text or nil
  widgets.field(
    name,
    ("%s\n%s"):format(option.doc or "", path),
    color,
    SPARE + (option.field == true and CURVE or 0)
  )
  local verb, changed = "set", nil
  if along and along.varies then
    if curve_preview(along, known.open) then known.open = not known.open end
  else
    verb, changed = widget(app, call, option, value, known, edit)
  end
  if along and curve_switch(known.open) then known.open = not known.open end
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
  if edit and edits then
    ui.same_line(0, 4)
    if widgets.dot("reset", true, theme.accent, "Tuned here. Click to use the script's value.") then
      edits:tune(call, path, verb, nil)
    end
  end
  local shaped = along and known.open and edit_curve(app, option, known, along)
  if along and shaped and edits then edits:tune(call, path, along.verb, shaped) end
  ui.pop_id()
  for _, member in ipairs(is_group and known.open and option.options or {}) do
    controls.draw(app, call, member, path .. ".")
  end
end

return controls
