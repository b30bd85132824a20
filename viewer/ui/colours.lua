-- Widgets for colours: a picker for dyes, and sliders that show what a pigment will look like.

local pigment = require "tousle.groom.pigment"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"

local colours = {}

local PIECES = 12 -- of a slider's gradient

-- Linear RGB.
local DYES = {
  { 0.55, 0.02, 0.02 },
  { 0.8, 0.2, 0.02 },
  { 0.85, 0.25, 0.4 },
  { 0.2, 0.04, 0.45 },
  { 0.02, 0.1, 0.55 },
  { 0.02, 0.35, 0.3 },
  { 0.5, 0.5, 0.52 },
  { 1, 1, 1 },
}

---@param part number
---@return number
local function to_srgb(part)
  part = math.max(0, math.min(part, 1))
  return part < 0.0031308 and 12.92 * part or 1.055 * part ^ (1 / 2.4) - 0.055
end

---@param part number
---@return number
local function to_linear(part)
  local linear = part < 0.04045 and part / 12.92 or ((part + 0.055) / 1.055) ^ 2.4
  return math.floor(linear * 1e4 + 0.5) / 1e4
end

---@param linear number[]
---@return integer
local function packed(linear)
  local sum = 0
  for _, part in ipairs(linear) do
    sum = 256 * sum + math.floor(255 * to_srgb(part) + 0.5)
  end
  return 256 * sum + 255
end

---A swatch that opens a picker. Returns a colour, in linear RGB, if the user has changed it.
---@param own table kept between frames
---@param value? number[]
---@param width number
---@return number[]?
function colours.pick(own, value, width)
  local x, y = ui.cursor()
  local hovered, _, pressed = ui.area("swatch", width, 22)
  ui.rect(x, y, width, 22, value and packed(value) or theme.field, 4)
  if not value then ui.label(x + (width - ui.measure("none")) / 2, y + 4, "none", theme.dim) end
  if hovered then ui.rect(x, y, width, 22, theme.text, 4, 1) end
  if pressed then
    own.shown = util.map(value or DYES[1], to_srgb) -- kept apart, so that rounding does not move it
    ui.open_popup("picker")
  end
  if not ui.popup("picker") then return nil end
  ui.width(216)
  local picked = { ui.picker("##picker", util.unpack(own.shown)) }
  for index, dye in ipairs(DYES) do
    if index > 1 then ui.same_line(0, 3) end
    x, y = ui.cursor()
    if select(3, ui.area("dye " .. index, 24, 22)) then picked = util.map(dye, to_srgb) end
    ui.rect(x, y, 24, 22, packed(dye), 4)
  end
  ui.end_popup()
  own.shown = picked[1] and picked or own.shown
  return picked[1] and util.map(picked, to_linear)
end

---A slider for `melanin` or `redness`, over the colours that it gives with the other as it is.
---@param name "melanin"|"redness"
---@param value number
---@param other number
---@param width number
---@return number?
function colours.pigment(name, value, other, width)
  local x, y = ui.cursor()
  local function shade(piece)
    local own = piece / PIECES
    local through =
      pigment.transmitted(name == "melanin" and own or other, name == "melanin" and other or own)
    return packed(through)
  end
  for piece = 0, PIECES - 1 do
    local from, to = math.floor(width * piece / PIECES), math.floor(width * (piece + 1) / PIECES)
    ui.gradient(x + from, y, to - from, 22, shade(piece), shade(piece + 1))
  end
  ui.rect(x + width / 2 - 20, y + 3, 40, 16, theme.glass - 0x40, 4)
  ui.width(width)
  local moved = ui.slider("##value", value, 0, 1, 2, "", "clear")
  local at = x + width * value
  ui.triangle(at - 5, y - 1, at + 5, y - 1, at, y + 6, theme.accent)
  ui.triangle(at - 5, y + 23, at, y + 16, at + 5, y + 23, theme.accent)
  return util.is_finite(moved) and math.max(0, math.min(math.floor(moved * 1e3 + 0.5) / 1e3, 1))
    or nil
end

return colours
