-- Handles that a tool lets the mouse drag: round ones move, and square ones resize.

local theme = require "viewer.theme"
local ui = require("viewer.native").ui

local grips = {}

---@class viewer.Grip
---@field point number[]
---@field resizes? boolean
---@field buried? boolean behind the skin, so that others are preferred
---@field label? string shown while the mouse is on it
---@field color? any
---@field shape? viewer.Shape the shape that it moves or resizes
---@field member? string the option of that shape that it sets
---@field index? integer of its circle, on a sock
---@field circle? viewer.Circle

local REACH, OUTLINE = 11, 0x101114E0

---The grip under the mouse.
---@param app viewer.App
---@param list viewer.Grip[]
---@return viewer.Grip?
function grips.under(app, list)
  local found, least = nil, REACH * REACH
  for _, grip in ipairs(list) do
    local x, y, depth = app.orbit:project(grip.point)
    local squared = (x - app.input.x) ^ 2 + (y - app.input.y) ^ 2 + (grip.buried and 80 or 0)
    if depth > 0 and squared < least then
      found, least = grip, squared
    end
  end
  return found
end

---@param app viewer.App
---@param grip viewer.Grip
---@param color integer
---@param lit? boolean
function grips.draw_one(app, grip, color, lit)
  local x, y, depth = app.orbit:project(grip.point)
  if depth <= 0 then return end
  local size = lit and 6.5 or 4.5
  for layer, fill in ipairs { OUTLINE, lit and theme.text or color } do
    local half = size + (layer == 1 and 1.5 or 0)
    if grip.resizes then
      ui.rect(x - half + 0.5, y - half + 0.5, 2 * half - 1, 2 * half - 1, fill, 1)
    else
      ui.circle(x, y, half, fill)
    end
  end
  if lit and grip.label then
    ui.rect(x + 12, y - 30, ui.measure(grip.label) + 14, 21, 0x17191DD8, 5)
    ui.label(x + 19, y - 27, grip.label, theme.text)
  end
end

---Draws them all, and lights the one under the mouse.
---@param app viewer.App
---@param list viewer.Grip[]
---@param hovered boolean
---@return viewer.Grip? that one
function grips.draw(app, list, hovered)
  local lit = hovered and not app.dragging and grips.under(app, list) or nil
  for _, grip in ipairs(list) do
    if grip ~= lit then grips.draw_one(app, grip, grip.color or theme.accent) end
  end
  if lit then grips.draw_one(app, lit, theme.accent, true) end
  app.pointer = lit and "hand" or app.pointer
  return lit
end

return grips
