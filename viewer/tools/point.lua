-- Drags one point of one strand, as an entry of an `edit` node.

local core = require "tousle.native"
local gestures = require "viewer.ui.gestures"
local mirror = require "viewer.ui.mirror"
local outline = require "viewer.draw.outline"
local picking = require "viewer.ui.picking"
local theme = require "viewer.theme"
local vector = require "viewer.ui.vector"

---@param app viewer.App
---@return table? hit
---@return number[]? point
local function nearest(app)
  local hair = picking.handles(app, "subject")
  local hit = picking.strand(app, hair, 10) --[[@as table?]]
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
  subject = picking.rest_subject,
  handles = picking.guides,
  press = function(app)
    local call, hit, point = picking.rest_subject(app), nearest(app)
    if not (call and hit and point) then return nil end
    return {
      slot = gestures.slot(app, call, "edit"),
      hit = hit,
      twin = mirror.twin(app, picking.handles(app, "subject"), hit.id),
      start = picking.beside(app, point),
    }
  end,
  drag = function(app, gesture)
    local offset = gestures.rounded(vector.sub(picking.beside(app, gesture.start), gesture.start))
    local entry = { id = gesture.hit.id, point = gesture.hit.point, offset = offset }
    local more, twin = { { append = "points", value = entry } }, gesture.twin
    if twin then
      local other = { id = twin.id, point = math.min(entry.point, #twin.points) }
      other.offset = gestures.rounded(mirror.offset(app, offset))
      more[2] = { append = "points", value = other }
    end
    gestures.preview(app, gesture.slot, nil, more)
  end,
  overlay = function(app, hovered)
    if not hovered or app.dragging then return end
    local hit, point = nearest(app)
    for _, other in ipairs(hit and hit.points or {}) do
      outline.dot(app.orbit, other, theme.text)
    end
    if hit then picking.light_up(app, hit.points, point) end
  end,
}
