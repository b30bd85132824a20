-- The brush that several tools share: its settings, their widgets, and its ring.

local mirror = require "viewer.ui.mirror"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local widgets = require "viewer.ui.widgets"

local brush = {}

---The brush's settings, which several tools use.
---@param app viewer.App
---@return { radius: number, strength: number }
function brush.settings(app)
  return app:memory("brush", { radius = 0.03, strength = 1 })
end

---@param app viewer.App
---@param wanted { strength?: boolean } the widgets beside its radius
function brush.options(app, wanted)
  local settings = brush.settings(app)
  widgets.field("radius", "[ and ] change it too")
  local radius = ui.slider("##radius", 1000 * settings.radius, 2, 120, 0, " mm")
  if radius then settings.radius = math.max(0.1, math.min(radius, 1e5)) / 1000 end
  if wanted.strength then
    widgets.field("strength")
    settings.strength = math.max(
      0,
      math.min(ui.slider("##strength", settings.strength, 0, 1, 2) or settings.strength, 1)
    )
  end
end

---A ring round the mouse, as large as the brush is where it touches; faint if that is nowhere.
---@param app viewer.App
---@param hit? { position: number[] }
function brush.ring(app, hit)
  local settings, orbit = brush.settings(app), app.orbit
  local function ring(x, y, depth, color)
    local radius = settings.radius * orbit:scale(depth)
    ui.circle(x, y, radius, 0x10111470, 3.2)
    ui.circle(x, y, radius, color, 1.4)
  end
  local color = not hit and theme.dim or app.input.ctrl and theme.bad or theme.text
  ring(
    app.input.x,
    app.input.y,
    select(3, orbit:project(hit and hit.position or orbit.target)),
    color
  )
  if hit and mirror.is_on(app) then
    local x, y, depth = orbit:project(mirror.point(app, hit.position))
    ring(x, y, depth, theme.text - 0xA0)
  end
end

return brush
