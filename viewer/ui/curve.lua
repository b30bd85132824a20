-- An editor for a value that changes from root to tip: a list of `{ place, value }` stops.

local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

local curve = {}

local HEIGHT, MARGIN, REACH, MOST_STOPS = 120, 10, 10, 16

---The stops of a list as `field.along` takes it; nil if any is keyed.
---@param list any
---@return number[][]?
function curve.stops(list)
  local stops = {}
  for index, stop in ipairs(type(list) == "table" and list or {}) do
    local pair = type(stop) == "table" and stop or { (index - 1) / math.max(#list - 1, 1), stop }
    if type(pair[1]) ~= "number" or type(pair[2]) ~= "number" then return nil end
    stops[index] = pair
  end
  return stops[1] and stops or nil
end

---The stops of a field that is nothing but a `field.along` with straight pieces.
---@param field tousle.Field
---@return number[][]?
function curve.of_field(field)
  if field.kind ~= "ramp" or field.a.kind ~= "along" or field.numbers[1] ~= 0 then return nil end
  local stops, flat = {}, assert(field.stops)
  for index = 1, #flat, 2 do
    stops[#stops + 1] = { flat[index], flat[index + 1] }
  end
  return stops
end

---@param value number
---@return number
local function share(value)
  return math.max(0, math.min(value, 1))
end

---@param stop number[]
---@param box number[]
---@param range number[]
---@return number x
---@return number y
local function place(stop, box, range)
  local height = share((stop[2] - range[1]) / (range[2] - range[1]))
  return box[1] + box[3] * share(stop[1]), box[2] + box[4] * (1 - height)
end

---Draws the line through some stops, which is level before the first and after the last.
---@param stops number[][]
---@param box number[]
---@param range number[] the values at the bottom and the top
---@param color integer
function curve.trace(stops, box, range, color)
  local x, y = place({ 0, stops[1][2] }, box, range)
  for index = 1, #stops + 1 do
    local to_x, to_y = place(stops[index] or { 1, stops[#stops][2] }, box, range)
    ui.line(x, y, to_x, to_y, color, 1.6)
    x, y = to_x, to_y
  end
end

---The stops after a press: a stop is taken hold of, added, or with the right button removed.
---@param app viewer.App
---@param own table
---@param stops number[][]
---@param near? integer the stop under the mouse
---@param at number[] the mouse, as a stop
---@return number[][]?
local function press(app, own, stops, near, at)
  own.held, own.stops = near, util.merge(stops)
  if near and app.input.right then
    own.held = nil
    return #stops > 2 and table.remove(own.stops, near) and own.stops or nil
  elseif near or not app.input.left or #stops >= MOST_STOPS then
    return nil
  end
  own.held = 1
  while stops[own.held] and stops[own.held][1] < at[1] do
    own.held = own.held + 1
  end
  table.insert(own.stops, own.held, at)
  return util.merge(own.stops)
end

---Returns new stops if the user has changed them.
---@param app viewer.App
---@param own table kept between frames
---@param stops number[][]
---@param range number[]
---@param spell fun(value: number): string
---@return number[][]?
function curve.edit(app, own, stops, range, spell)
  local input, width, x, y = app.input, ui.room(), ui.cursor()
  local box = { x + MARGIN, y + MARGIN, width - 2 * MARGIN, HEIGHT - 2 * MARGIN - 14 }
  local hovered, held, pressed = ui.area("editor", width, HEIGHT)
  local value = range[1] + (range[2] - range[1]) * share(1 - (input.y - box[2]) / box[4])
  local along = math.floor(100 * share((input.x - box[1]) / box[3]) + 0.5) / 100
  local at, near, changed = { along, tonumber(("%.3g"):format(value)) }, nil, nil
  for index, stop in ipairs(hovered and stops or {}) do
    local own_x, own_y = place(stop, box, range)
    near = (own_x - input.x) ^ 2 + (own_y - input.y) ^ 2 < REACH ^ 2 and index or near
  end
  if pressed then
    changed = press(app, own, stops, near, at)
  elseif held and own.held and (input.dx ~= 0 or input.dy ~= 0) then
    local before, after = own.stops[own.held - 1], own.stops[own.held + 1]
    at[1] = math.max(before and before[1] or 0, math.min(at[1], after and after[1] or 1))
    own.stops[own.held] = at
    changed = util.merge(own.stops)
  end
  stops, near = changed or stops, held and own.held or not held and near
  ui.rect(x, y, width, HEIGHT, theme.bar, 5)
  for quarter = 0, 4 do
    local across = box[1] + box[3] * quarter / 4
    ui.line(across, box[2], across, box[2] + box[4], theme.field)
  end
  ui.label(box[1] + 6, box[2] - 2, spell(range[2]), theme.faint)
  ui.label(box[1], y + HEIGHT - 19, "Root", theme.dim)
  widgets.label_before(box[1] + box[3], y + HEIGHT - 19, "Tip", theme.dim)
  curve.trace(stops, box, range, theme.accent)
  for index, stop in ipairs(stops) do
    local own_x, own_y = place(stop, box, range)
    ui.circle(
      own_x,
      own_y,
      index == near and 5.5 or 4,
      index == near and theme.text or theme.accent
    )
  end
  local stop = near and stops[near]
  local text = stop and ("%s at %.0f%%"):format(spell(stop[2]), 100 * stop[1])
    or hovered and "Click adds; right-click removes"
    or ""
  ui.label(
    x + (width - ui.measure(text)) / 2,
    y + HEIGHT - 19,
    text,
    stop and theme.text or theme.faint
  )
  return changed
end

return curve
