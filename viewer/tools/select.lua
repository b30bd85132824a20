-- Chooses strands for the brush to keep to, or to delete, or to put under a new parent.

local core = require "tousle.native"
local hand = require "viewer.hand"
local util = require "tousle.util"
local widgets = require "viewer.widgets"
local ui = require("viewer.native").ui

---@param app viewer.App
local function drag(app)
  local hit = hand.strand(app, hand.handles(app, "subject"), 8)
  if hit then app:memory("selection")[hit.id] = not app.input.ctrl or nil end
end

---@param app viewer.App
local function clear(app)
  app.state.selection = {}
end

---@param app viewer.App
local function delete(app)
  local call, ids = hand.subject(app, true), hand.selection(app)
  if not (call and ids and app.session.edits) then return end
  local appends = util.map(ids, function(id)
    return { append = "ids", value = id }
  end)
  hand.preview(app, hand.deletion(app, call), { invert = true }, appends)
  clear(app)
end

---The group is painted at the roots, so that it does not depend on ids.
---@param app viewer.App
local function group(app)
  local call, hair = hand.subject(app, true), hand.handles(app, "subject")
  if not (call and hair and hand.selection(app)) then return end
  local paint =
    { { paint = "mask", value = { path = { hand.rounded(app.orbit.target) }, radius = 1e4 } } }
  for index, id in ipairs(core.hair_column(hair)) do
    if app:memory("selection")[id] then
      local root = hand.rounded(core.hair_strand(hair, index).points[1])
      paint[#paint + 1] = { paint = "mask", value = { path = { root }, radius = 0.001, value = 1 } }
    end
  end
  hand.preview(app, hand.slot(app, call, "group", function() end), nil, paint)
  clear(app)
end

---@type viewer.Tool
return {
  name = "Select",
  doc = "Click or drag across strands; with Ctrl, to let them go.",
  order = 20,
  at_rest = true,
  handles = hand.guides,
  keys = { { "delete", "Delete the selected strands", delete } },
  options = function(app)
    if widgets.toggle("Clear") then clear(app) end
    if widgets.toggle("Delete") then delete(app) end
    if widgets.toggle("Group", false, "Put them under a new parent, for the Sculpt tool") then
      group(app)
    end
    ui.text(("%d chosen"):format(#(hand.selection(app) or {})))
  end,
  press = function(app)
    drag(app)
    return {}
  end,
  drag = drag,
}
