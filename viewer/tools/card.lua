-- Drags one point of one card, as an entry of an `edit` node.

local core = require "tousle.native"
local gestures = require "viewer.ui.gestures"
local grips = require "viewer.ui.grips"
local mirror = require "viewer.ui.mirror"
local outline = require "viewer.draw.outline"
local picking = require "viewer.ui.picking"
local task = require "tousle.graph.task"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local vector = require "viewer.ui.vector"
local widgets = require "viewer.ui.widgets"

---@param app viewer.App
---@return { radius: number }
local function memory(app)
  return app:memory("card", { radius = 0.06 })
end

---The edges and creases of the cards that are drawn, as strands.
local edges = setmetatable({}, { __mode = "k" })

---The edge under the mouse, its nearest point, and the item that it is in.
---@param app viewer.App
---@return { points: number[][], point: number[], item: viewer.Item }?
local function nearest(app)
  local found, least = nil, math.huge
  for _, item in ipairs(app:drawn()) do
    local cards = not item.shift and item.cards
    if cards then edges[cards] = edges[cards] or task.now(core.cards_rails(cards), item.node) end
    local hit = cards and picking.strand(app, edges[cards], 14)
    local points = hit
      and hit.distance < least
      and core.hair_strand(edges[cards], hit.strand).points
    if hit and points and points[2] then
      found, least =
        { points = points, point = points[math.max(hit.point, 2)], item = item }, hit.distance
    end
  end
  return found
end

---@param app viewer.App
---@return table?
local function press(app)
  local found = nearest(app)
  local call = found and picking.cards(app, found.item.node)
  if not (found and call) then return nil end
  local entry = { at = gestures.rounded(found.point), alone = app.input.ctrl or nil }
  entry.radius = not app.input.ctrl and gestures.rounded({ memory(app).radius })[1] or nil
  return {
    slot = gestures.slot(app, call, "edit"),
    entry = entry,
    start = picking.beside(app, entry.at),
  }
end

---@param app viewer.App
---@param gesture table
local function drag(app, gesture)
  local entry = gesture.entry
  gesture.offset = gestures.rounded(vector.sub(picking.beside(app, gesture.start), gesture.start))
  local value =
    { at = entry.at, offset = gesture.offset, radius = entry.radius, alone = entry.alone }
  local more, other = { { append = "points", value = value } }, mirror.other(app, entry.at)
  if other then
    local offset = gestures.rounded(mirror.offset(app, gesture.offset))
    value = util.merge(value, { at = gestures.rounded(other), offset = offset })
    more[2] = { append = "points", value = value }
  end
  gestures.preview(app, gesture.slot, nil, more)
end

---@type viewer.Tool
return {
  name = "Card",
  doc = "Drag a point of a card. Its row goes with it, and the rows within reach follow.",
  hint = "Drag: move a row    Ctrl+drag: one vertex",
  order = 35,
  at_rest = true,
  shown = function(app)
    for _, item in ipairs(app.session.items) do
      if item.cards then return true end
    end
  end,
  options = function(app)
    local own = memory(app)
    widgets.field("reach", "How far along the card other rows follow")
    own.radius = math.max(
      ui.slider("##reach", 1000 * own.radius, 0, 200, 0, " mm") or (1000 * own.radius),
      0
    ) / 1000
  end,
  press = press,
  drag = drag,
  overlay = function(app, hovered)
    local gesture = app.gesture
    if gesture then
      local point = vector.add(gesture.entry.at, gesture.offset or { 0, 0, 0 })
      return grips.draw_one(app, { point = point }, theme.accent, true)
    end
    local found = hovered and not app.dragging and nearest(app)
    if found then picking.light_up(app, found.points, found.point) end
    for _, point in ipairs(found and found.points or {}) do
      outline.dot(app.orbit, point, theme.text)
    end
  end,
}
