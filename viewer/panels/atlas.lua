-- Shows a map of the cards' atlas over the view, with the part of it that each card uses.

local core = require "tousle.native"
local picture = require "viewer.draw.picture"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local widgets = require "viewer.ui.widgets"

---@param cards any
---@return table<string, { low: number[], high: number[], count: integer }>
local function boxes_of(cards)
  local boxes = {}
  for index = 1, core.cards_info(cards).cards do
    local low, high, card = { 1, 1 }, { 0, 0 }, core.cards_card(cards, index)
    for _, row in ipairs(not card.cap and card.rows or {}) do
      for _, vertex in ipairs(row) do
        for axis, part in ipairs(vertex.uv) do
          low[axis], high[axis] = math.min(low[axis], part), math.max(high[axis], part)
        end
      end
    end
    local key = ("%.2f %.2f %.2f %.2f"):format(low[1], low[2], high[1], high[2])
    boxes[key] = boxes[key] or high[1] > low[1] and { low = low, high = high, count = 0 } or nil
    if boxes[key] then boxes[key].count = boxes[key].count + 1 end
  end
  return boxes
end

---@type viewer.Panel
return {
  side = "view",
  order = 8,
  shown = function(app)
    return app:memory("atlas").sheet
  end,
  draw = function(app)
    local own, box, item = app:memory("atlas"), app.orbit.box, nil
    for _, other in ipairs(app.session.items) do
      item = item or other.cards and other.maps[own.sheet] and other
    end
    if not item then return end
    if own.of ~= item.atlas .. item.choice .. item.triangles then
      own.of, own.boxes = item.atlas .. item.choice .. item.triangles, boxes_of(item.cards)
    end
    ui.rect(box[1], box[2], box[3], box[4], theme.bar)
    local x, y, width, height = picture.draw(app, own, item.maps[own.sheet], 0xFFFFFFFF, true)
    ui.rect(x, y, width, height, theme.faint, 0, 1)
    local u, v, under = (app.input.x - x) / width, (app.input.y - y) / height, 0
    for _, part in pairs(own.boxes) do
      local low, high = part.low, part.high
      local lit = u > low[1] and u < high[1] and v > low[2] and v < high[2]
      local across, down = width * (high[1] - low[1]), height * (high[2] - low[2])
      local color = lit and theme.accent or theme.collider - 0x90
      ui.rect(x + width * low[1], y + height * low[2], across, down, color, 0, 1)
      under = under + (lit and part.count or 0)
    end
    if under > 0 then
      widgets.chip(box[1] + 10, box[2] + 44, ("%d cards use this"):format(under))
    end
  end,
}
