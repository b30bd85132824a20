-- Drags one point of one strand, as an entry of an `edit` node.

local core = require "tousle.native"
local hand = require "viewer.ui.hand"
local outline = require "viewer.draw.outline"
local theme = require "viewer.theme"
local vector = require "viewer.ui.vector"

---@param app viewer.App
---@return table? hit
---@return number[]? point
local function nearest(app)
  local hair = hand.handles(app, "subject")
  local hit = hand.strand(app, hair, 10) --[[@as table?]]
  if not hit then return nil end
  hit.point = math.max(hit.point, 2) -- a root stays on the scalp
  hit.points = core.hair_strand(hair, hit.strand).points
  return hit, hit.points[hit.point]
end

---@type viewer.Tool
return {
  name = "Point",
  doc = "Drag a point of a strand. The rest follows like a chain.",
  hint = "Drag a point of a guide",
  order = 30,
  at_rest = true,
  subject = hand.rest_subject,
  handles = hand.guides,
  press = function(app)
    local call, hit, point = hand.rest_subject(app), nearest(app)
    if not (call and hit and point) then return nil end
    return { slot = hand.slot(app, call, "edit"), hit = hit, start = hand.beside(app, point) }
  end,
  drag = function(app, gesture)
    local offset = hand.rounded(vector.sub(hand.beside(app, gesture.start), gesture.start))
    local entry = { id = gesture.hit.id, point = gesture.hit.point, offset = offset }
    hand.preview(app, gesture.slot, nil, { { append = "points", value = entry } })
  end,
  overlay = function(app, hovered)
    if not hovered or app.dragging then return end
    local hit, point = nearest(app)
    for _, other in ipairs(hit and hit.points or {}) do
      outline.dot(app.orbit, other, theme.text)
    end
    if hit then hand.light_up(app, hit.points, point) end
  end,
}
