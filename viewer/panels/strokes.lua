-- Lists the side file's strokes and other single gestures, newest first. Each can be muted or deleted.

local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

local ROW, MOST_ROWS = 24, 5
local WORDS = { points = "point", at = "guide", grabs = "grab", ids = "deleted strand" }

---@param edit tousle.Edit
---@return string
local function title_of(edit)
  local value = type(edit.value) == "table" and edit.value or {}
  local word = edit.paint and ("%s x %g"):format(edit.paint, tonumber(value.value) or 0)
    or edit.ball and "ball"
    or value.tool == "scale" and ((tonumber(value.scale) or 2) < 1 and "shrink" or "grow")
    or value.tool
    or WORDS[edit.append]
    or value.remove and "drop"
    or "stroke"
  return tostring(word) .. (value.mirror and ", mirrored" or "")
end

---The strokes of the selected node if it has any, and otherwise all of them.
---@param app viewer.App
---@return tousle.Edit[]
local function strokes_of(app)
  local own, saved = app:memory("strokes"), assert(app.session.edits).saved
  if own.saved == saved and own.selected == app.selected then return own.list end
  local all, selected = {}, {}
  for _, edit in ipairs(saved) do
    if edit.append or edit.paint or edit.ball then
      all[#all + 1], selected[#selected + 1] = edit, edit.node == app.selected and edit or nil
    end
  end
  own.saved, own.selected, own.list = saved, app.selected, selected[1] and selected or all
  return own.list
end

---@param app viewer.App
---@param edit tousle.Edit
---@param number integer
local function draw_row(app, edit, number)
  local edits = assert(app.session.edits)
  if widgets.dot("mute", not edit.muted, theme.accent, "Mute it, or bring it back") then
    local other = util.merge(edit)
    other.muted = not edit.muted or nil
    edits:replace { [edit] = other }
  end
  ui.same_line()
  local x, y = ui.cursor()
  local width, title = ui.room() - 32, ("%d  %s"):format(number, title_of(edit))
  local hovered, _, pressed = ui.area("name", width, 22)
  if hovered then app:memory("strokes").lit = edit end
  if pressed then app.selected = edit.node end
  title = widgets.fit(title, width)
  ui.label(x, y + 4, title, hovered and theme.accent or edit.muted and theme.faint or theme.text)
  local room = width - ui.measure(title) - 12
  local node = room > 30 and widgets.fit(edit.node:gsub("^.*/", ""), room) or ""
  widgets.label_before(x + width, y + 4, node, theme.dim)
  ui.same_line()
  if ui.button("×###delete", false, 24) then edits:discard { [edit] = true } end
  ui.tip("Delete it")
end

---@type viewer.Panel
return {
  side = "right",
  order = 25,
  shown = function(app)
    local list = app.session.edits and strokes_of(app)
    return list and list[1] and (app.tool or list[1].node == app.selected)
  end,
  draw = function(app)
    local list = strokes_of(app)
    widgets.heading("Strokes")
    local top = select(2, ui.cursor())
    ui.child("list", 0, ROW * math.min(#list, MOST_ROWS))
    local x, y = ui.cursor()
    local first = math.max(math.floor((top - y) / ROW), 0)
    for row = first, math.min(first + MOST_ROWS, #list - 1) do -- only those in view
      ui.move_to(x, y + ROW * row)
      ui.push_id(("%d"):format(#list - row))
      draw_row(app, list[#list - row], #list - row)
      ui.pop_id()
    end
    ui.move_to(x, y)
    ui.space(0, ROW * #list - 2)
    ui.end_child()
  end,
}
