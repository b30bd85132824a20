-- Places and deletes guides.

local grips = require "viewer.ui.grips"
local hand = require "viewer.ui.hand"
local theme = require "viewer.theme"

---@type viewer.Tool
return {
  name = "Place",
  doc = "Place a guide, shaped like its neighbours, or delete one.",
  hint = "Click the scalp: place    Ctrl+click a guide: delete",
  order = 40,
  at_rest = true,
  subject = hand.rest_subject,
  handles = hand.guides,
  press = function(app)
    local call = hand.rest_subject(app)
    local hit = app.input.ctrl and hand.strand(app, hand.handles(app, "subject"), 10)
    local spot = not app.input.ctrl and hand.surface(app)
    if call and hit then
      hand.preview(
        app,
        hand.deletion(app, call),
        { invert = true },
        { { append = "ids", value = hit.id } }
      )
    elseif call and spot then
      local place = { append = "at", value = hand.rounded(spot.position) }
      hand.preview(app, hand.slot(app, call, "add_guides"), nil, { place })
    end
  end,
  overlay = function(app, hovered)
    if not hovered or app.dragging then return end
    if app.input.ctrl then return hand.light_up_nearest(app, 10, theme.bad) end
    local spot = hand.surface(app)
    if spot then grips.draw_one(app, { point = spot.position }, theme.accent, true) end
  end,
}
