-- Places and deletes guides.

local hand = require "viewer.hand"

---@type viewer.Tool
return {
  name = "Place",
  doc = "Click the scalp to place a guide. Ctrl+click a guide to delete it.",
  order = 40,
  at_rest = true,
  handles = hand.guides,
  press = function(app)
    local call = hand.subject(app, true)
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
}
