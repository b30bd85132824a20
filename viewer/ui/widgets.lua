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

---As much of the end of a text, such as a path, as fits in a width.
---@param text string
---@param width number
---@return string
function widgets.fit_end(text, width)
  text = text:sub(-400):gsub("%c", " ")
  if ui.measure(text) <= width then return text end
  while #text > 0 and ui.measure("…" .. text) > width do
    text = text:gsub("^.[\128-\191]*", "", 1)
  end
  return "…" .. text
end

local SPELLED = {
  young = "Young's mod.",
  shear = "Shear mod.",
  fps = "Frame rate",
  uvs = "UVs",
  id = "Id",
  color = "Colour",
  center = "Centre",
}

---A name from a script as words: "hold_shape" is "Hold shape".
---@param name string
---@return string
function widgets.title(name)
  local indent, own = name:match("^(%s*)(.*)$")
  return indent .. (SPELLED[own] or own:gsub("_", " "):gsub("^%l", string.upper))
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

---A narrow button with its label in the middle, for a row of choices.
---@param label string
---@param lit any
---@param width number
---@return boolean
function widgets.segment(label, lit, width)
  local x, y = ui.cursor()
  local hovered, _, pressed = ui.area(label, width, 22)
  ui.rect(x, y, width, 22, lit and theme.accent_dark or hovered and theme.hover or theme.field, 4)
  ui.label(x + (width - ui.measure(label)) / 2, y + 4, label, theme.text)
  return pressed
end

---A line of text on a dark ground, for drawing over the picture.
---@param x number
---@param y number
---@param text string
function widgets.chip(x, y, text)
  ui.rect(x, y, ui.measure(text) + 20, 25, theme.glass, 6)
  ui.label(x + 10, y + 5, text, theme.text)
end

---A key as it is shown: "ctrl+z" is "Ctrl+Z".
---@param key string
---@return string
function widgets.key_name(key)
  return (key:gsub("%f[%a]%a", string.upper))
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

---Starts a row with a name on its left. The next widget fills the rest, less `spare`.
---@param name string
---@param tip? string
---@param color? integer
---@param spare? number
function widgets.field(name, tip, color, spare)
  local width = math.floor(math.max(0.39 * ui.room(), 70))
  ui.align()
  ui.text(widgets.fit(widgets.title(name), width - 4), color or theme.dim)
  if tip then ui.tip(tip) end
  ui.same_line(width + 10)
  ui.width(-1 - (spare or 0))
end

---The button that a step is mostly left by, as wide as the panel unless it is given a width.
---@param label string
---@param width? number
---@return boolean
function widgets.action(label, width)
  local x, y = ui.cursor()
  width = width or ui.room()
  local hovered, _, pressed = ui.area(label, width, 32)
  ui.rect(x, y, width, 32, hovered and 0xFFB75EFF or theme.accent, 5)
  ui.font("bold")
  ui.label(x + (width - ui.measure(label)) / 2, y + 8, label, theme.bar)
  ui.font()
  return pressed
end

---@param x number
---@param y number
---@param width number
---@param fraction number
function widgets.bar(x, y, width, fraction)
  ui.rect(x, y, width, 6, theme.field, 3)
  ui.rect(x, y, math.max(width * math.min(fraction, 1), 6), 6, theme.accent, 3)
end

---A bar of progress with a Stop button. Returns whether that was pressed.
---@param fraction number
---@return boolean
function widgets.progress(fraction)
  local x, y = ui.cursor()
  local width = ui.room() - 66
  widgets.bar(x, y + 8, width, fraction)
  ui.space(width, 22)
  ui.same_line()
  return ui.button("Stop", false, 60)
end

---An arrow that points right while something is folded, and down while it is open.
---@param x number of its middle
---@param y number
---@param open any
---@param color integer
function widgets.arrow(x, y, open, color)
  if open then return ui.triangle(x - 4, y - 2.5, x + 4, y - 2.5, x, y + 3.5, color) end
  ui.triangle(x - 2.5, y - 4, x + 3.5, y, x - 2.5, y + 4, color)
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
