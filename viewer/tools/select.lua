-- Selects strands, to limit the brush to them, delete them or group them under a new parent.

local core = require "tousle.native"
local gestures = require "viewer.ui.gestures"
local mirror = require "viewer.ui.mirror"
local picking = require "viewer.ui.picking"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local vector = require "viewer.ui.vector"
local widgets = require "viewer.ui.widgets"

local SWEEP = 14 -- points round the mouse, within which a drag takes strands
local MOST_ROOTS = 20000

---@param app viewer.App
---@param ids integer[]
local function choose(app, ids)
  for _, id in ipairs(ids) do
    local twin = mirror.twin(app, picking.handles(app, "subject"), id)
    for _, own in ipairs { id, twin and twin.id } do
      app:memory("selection")[own] = not app.input.ctrl or nil
    end
  end
  app.session:refresh(false)
end

---@param app viewer.App
local function clear(app)
  app.state.selection = {}
  app.session:refresh()
end

---@param app viewer.App
local function delete(app)
  local call, ids = picking.rest_subject(app), picking.selection(app)
  if not (call and ids and picking.handles(app, "subject")) then return end
  local appends = util.map(ids, function(id)
    return { append = "ids", value = id }
  end)
  gestures.preview(app, gestures.deletion(app, call), { invert = true }, appends)
  clear(app)
end

---A group is painted on the scalp, each root's dab reaching halfway to the nearest that is left
---out. So it takes the same patch when the number of strands changes.
---@param app viewer.App
local function group(app)
  local call, hair = picking.rest_subject(app), picking.handles(app, "subject")
  if not (call and hair and picking.selection(app)) then return app:tell("Select some strands") end
  local ids, inside, outside = core.hair_column(hair), {}, {}
  if #ids > MOST_ROOTS then return app:tell("Group the guides, and not the dense hair") end
  for index, id in ipairs(ids) do
    local list = app:memory("selection")[id] and inside or outside
    list[#list + 1] = core.hair_strand(hair, index).points[1]
  end
  local paint = {}
  for index, root in ipairs(inside) do
    local gap = 0.03
    for _, other in ipairs(outside) do
      if math.abs(other[1] - root[1]) < gap then
        gap = math.min(gap, vector.length(vector.sub(other, root)))
      end
    end
    local radius = math.max(gestures.rounded({ gap * 2 / 3 })[1], 1e-4)
    paint[index + 1] =
      { paint = "mask", value = { path = { gestures.rounded(root) }, radius = radius, value = 1 } }
  end
  paint[1] = { paint = "mask", value = { path = { { 0, 0, 0 } }, radius = 1e9, value = 0 } }
  gestures.preview(app, gestures.new_slot(app, call, "group"), nil, paint)
  app:tell(("Grouped %d strands; the Sculpt tool has their control"):format(#inside))
  clear(app)
end

---@type viewer.Tool
return {
  name = "Select",
  doc = "Choose strands for the brush to keep to, or to delete or group.",
  hint = "Click: one strand    Drag: all that it crosses    Ctrl: let go",
  order = 20,
  at_rest = true,
  subject = picking.rest_subject,
  handles = picking.guides,
  keys = { { "delete", "Delete the selected strands", delete } },
  options = function(app)
    if widgets.toggle("Clear") then clear(app) end
    if widgets.toggle("Delete") then delete(app) end
    if widgets.toggle("Group", false, "Put them under a new parent, for the Sculpt tool") then
      group(app)
    end
    ui.text(("%d chosen"):format(#(picking.selection(app) or {})), theme.dim)
  end,
  press = function(app)
    local hit = picking.strand(app, picking.handles(app, "subject"), 8)
    choose(app, { hit and hit.id })
    return { x = app.input.x, y = app.input.y }
  end,
  drag = function(app, gesture)
    local dx, dy = app.input.x - gesture.x, app.input.y - gesture.y
    local steps = math.floor(2 * math.sqrt(dx * dx + dy * dy) / SWEEP)
    for step = 1, steps do
      local x, y = gesture.x + dx * step / steps, gesture.y + dy * step / steps
      choose(app, picking.strands_at(app, picking.handles(app, "subject"), SWEEP, x, y))
    end
    if steps > 0 then
      gesture.x, gesture.y = app.input.x, app.input.y
    end
  end,
  overlay = function(app, hovered)
    if app.gesture then return ui.circle(app.input.x, app.input.y, SWEEP, theme.text, 1.2) end
    if hovered and not app.dragging then picking.light_up_nearest(app, 8) end
  end,
}
