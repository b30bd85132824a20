-- Draws the selected strands over the picture.

local core = require "tousle.native"
local hand = require "viewer.hand"
local outline = require "viewer.outline"

local MOST_DRAWN = 300

---@type viewer.Panel
return {
  side = "view",
  order = 20,
  draw = function(app)
    local chosen, hair, drawn = app:memory("selection"), hand.handles(app, "subject"), 0
    for index, id in ipairs(hair and next(chosen) and core.hair_column(hair) or {}) do
      if chosen[id] and drawn < MOST_DRAWN then
        outline.path(app.orbit, core.hair_strand(hair, index).points, 0xFFFFFFE0, 1.6)
        drawn = drawn + 1
      end
    end
  end,
}
