-- Draws the stroke that the mouse is on in the list of strokes.

local outline = require "viewer.draw.outline"
local theme = require "viewer.theme"
local util = require "tousle.util"

---@param value any
---@return boolean
local function is_point(value)
  return type(value) == "table" and #value == 3 and util.is_finite(value[3])
end

---@type viewer.Panel
return {
  side = "view",
  order = 12,
  draw = function(app)
    local own = app:memory("strokes")
    local value = own.lit and not app.session.replay.faults[own.lit] and own.lit.value
    own.lit = nil
    if type(value) ~= "table" then return end
    local path = value.path or { value.at or value.center or value }
    if not is_point(path[1]) then return end
    outline.path(app.orbit, path, theme.accent, 3)
    if type(value.radius) == "number" then
      local forward = select(3, app.orbit:axes())
      outline.ring(app.orbit, path[#path], forward, value.radius, theme.accent)
    end
    outline.dot(app.orbit, path[#path], theme.text)
  end,
}
