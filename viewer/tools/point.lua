-- Drags one point of one strand, as an entry of an `edit` node.

local core = require "tousle.native"
local hand = require "viewer.hand"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local vector = require "viewer.vector"

---@param app viewer.App
---@return table? hit
---@return number[]? point
local function nearest(app)
  local hair = hand.handles(app, "subject")
  local hit = hand.strand(app, hair, 10)
  if not hit then return nil end
  hit.point = math.max(hit.point, 2) -- a root stays on the scalp
  return hit, core.hair_strand(hair, hit.strand).points[hit.point]
end

---@type viewer.Tool
return {
  name = "Point",
  doc = "Drag a point of a strand. The rest follows like a chain.",
  order = 30,
  at_rest = true,
  handles = hand.guides,
  press = function(app)
    local call, hit, point = hand.subject(app, true), nearest(app)
    if not (call and hit and point) then return nil end
    return { slot = hand.slot(app, call, "edit"), hit = hit, start = hand.beside(app, point) }
  end,
  drag = function(app, gesture)
    local offset = hand.rounded(vector.sub(hand.beside(app, gesture.start), gesture.start))
    local entry = { id = gesture.hit.id, point = gesture.hit.point, offset = offset }
    hand.preview(app, gesture.slot, nil, { { append = "points", value = entry } })
  end,
  overlay = function(app, hovered)
    local point = hovered and not app.dragging and select(2, nearest(app))
    if not point then return end
    local x, y = app.orbit:project(point)
    ui.circle(x, y, 4, theme.text)
  end,
}
