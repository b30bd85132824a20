-- Places and deletes guides.

local gestures = require "viewer.ui.gestures"
local grips = require "viewer.ui.grips"
local mirror = require "viewer.ui.mirror"
local picking = require "viewer.ui.picking"
local theme = require "viewer.theme"

---@type viewer.Tool
return {
  name = "Place",
  doc = "Place a guide, shaped like its neighbours, or delete one.",
  hint = "Click the scalp: place    Ctrl+click a guide: delete",
  order = 40,
  at_rest = true,
  subject = picking.rest_subject,
  handles = picking.guides,
  press = function(app)
    local call = picking.rest_subject(app)
    local hit = app.input.ctrl and picking.strand(app, picking.handles(app, "subject"), 10)
    local spot = not app.input.ctrl and picking.surface(app)
    if call and hit then
      local twin = mirror.twin(app, picking.handles(app, "subject"), hit.id)
      local ids =
        { { append = "ids", value = hit.id }, twin and { append = "ids", value = twin.id } }
      gestures.preview(app, gestures.deletion(app, call), { invert = true }, ids)
    elseif call and spot then
      local places = { { append = "at", value = gestures.rounded(spot.position) } }
      local other = mirror.other(app, spot.position)
      places[2] = other and { append = "at", value = gestures.rounded(other) }
      gestures.preview(app, gestures.slot(app, call, "add_guides"), nil, places)
    end
  end,
  overlay = function(app, hovered)
    if not hovered or app.dragging then return end
    if app.input.ctrl then return picking.light_up_nearest(app, 10, theme.bad) end
    local spot = picking.surface(app)
    if spot then grips.draw_one(app, { point = spot.position }, theme.accent, true) end
  end,
}
