-- Small widgets and wording that panels share.

local theme = require "viewer.theme"
local ui = require("viewer.native").ui

local widgets = {}

---@param text string
function widgets.heading(text)
  ui.font("bold")
  ui.text(text)
  ui.font()
end

---As much of a text as fits in a width.
---@param text string
---@param width number
---@return string
function widgets.fit(text, width)
  text = text:sub(1, 400):gsub("%c", " ")
  if ui.measure(text) <= width then return text end
  while #text > 0 and ui.measure(text .. "…") > width do
    text = text:gsub("[^\128-\191]?[\128-\191]*$", "", 1)
  end
  return text .. "…"
end

---Draws a text so that it ends at `right`.
---@param right number
---@param y number
---@param text string
---@param color integer
function widgets.label_before(right, y, text, color)
  ui.label(right - ui.measure(text), y, text, color)
end

---@param seconds number
---@return string
function widgets.duration(seconds)
  if seconds >= 1 then return ("%.1f s"):format(seconds) end
  return (seconds < 0.01 and "%.1f ms" or "%.0f ms"):format(1000 * seconds)
end

---A button with a tip, which leaves the cursor beside it.
---@param label string
---@param lit? any
---@param tip? string
---@return boolean
function widgets.toggle(label, lit, tip)
  local pressed = ui.button(label, lit)
  if tip then ui.tip(tip) end
  ui.same_line()
  return pressed
end

---A drop-down list. Returns the choice that was just made.
---@param id string
---@param current string
---@param choices string[]
---@return string?
function widgets.menu(id, current, choices)
  if not ui.menu("##" .. id, current) then return nil end
  local chosen
  for _, choice in ipairs(choices) do
    if ui.row(choice, choice == current) then chosen = choice end
  end
  ui.end_menu()
  return chosen
end

local LABEL_WIDTH = 104

---Starts a row with a name on its left. The next widget fills the rest, less `spare`.
---@param name string
---@param tip? string
---@param color? integer
---@param spare? number
function widgets.field(name, tip, color, spare)
  ui.align()
  ui.text(widgets.fit(name, LABEL_WIDTH - 6), color or theme.dim)
  if tip then ui.tip(tip) end
  ui.same_line(LABEL_WIDTH + 8)
  ui.width(-1 - (spare or 0))
end

---A round switch, 18 points wide. Returns whether it was clicked.
---@param id string
---@param on any
---@param color integer
---@param tip string
---@return boolean
function widgets.dot(id, on, color, tip)
  local x, y = ui.cursor()
  local hovered, _, pressed = ui.area(id, 18, 22)
  ui.tip(tip)
  ui.circle(
    x + 9,
    y + 11,
    5,
    hovered and theme.text or on and color or theme.faint,
    not on and 1.3 or nil
  )
  return pressed
end

---A row of buttons that choose one word. A word may come with a sentence, which is then shown.
---@param modes (string|string[])[]
---@param current string
---@param columns? integer of equal buttons; as many as fit if absent
---@return string
function widgets.modes(modes, current, columns)
  local left, said = ui.cursor(), nil
  local right = left + ui.room()
  for index, mode in ipairs(modes) do
    local word, help = mode[1] or mode, mode[2]
    local x, _, width = ui.last_box()
    local fits = x + width + ui.measure(word) + 20 < right
    if columns then fits = index % columns ~= 1 end
    if index > 1 and fits then ui.same_line(0, 4) end
    local share = columns and math.floor((right - left + 4) / columns) - 4
    if ui.button(word, word == current, share) then current = word end
    if help and word ~= current then ui.tip(help) end
    said = word == current and help or said
  end
  if said then ui.text(said, theme.dim, true) end
  return current
end

return widgets
