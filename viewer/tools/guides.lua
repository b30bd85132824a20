-- Places and deletes guides.

local gestures = require "viewer.ui.gestures"
local grips = require "viewer.ui.grips"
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
      gestures.preview(
        app,
        gestures.deletion(app, call),
        { invert = true },
        { { append = "ids", value = hit.id } }
      )
    elseif call and spot then
      local place = { append = "at", value = gestures.rounded(spot.position) }
      gestures.preview(app, gestures.slot(app, call, "add_guides"), nil, { place })
    end
  end,
  overlay = function(app, hovered)
    if not hovered or app.dragging then return end
    if app.input.ctrl then return picking.light_up_nearest(app, 10, theme.bad) end
    local spot = picking.surface(app)
    if spot then grips.draw_one(app, { point = spot.position }, theme.accent, true) end
  end,
}
