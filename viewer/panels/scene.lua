-- The scene's named values: hide one, show it alone, or draw it as lines.

local core = require "tousle.native"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

---@param item? viewer.Item
---@return string
local function size_of(item)
  if not item then return "" end
  if item.image then return ("%.0f x %.0f"):format(item.image.width, item.image.height) end
  if item.cards then return util.thousands(item.triangles) .. " tris" end
  if item.total then return util.thousands(item.total) end
  return util.thousands(item.triangles or core.mesh_info(item.data).triangles) .. " tris"
end

---@param app viewer.App
---@param member { name: string, node: tousle.Node, value: tousle.Value }
local function draw_row(app, member)
  local session, name = app.session, member.name
  local item
  for _, other in ipairs(session.viewed and {} or session.items) do
    if other.name == name and not other.role then item = other end
  end
  local shown = name == session.isolated or not (session.isolated or session.hidden[name])
  local buried = item and item.hidden
  if
    widgets.dot(
      "eye",
      shown and not buried,
      theme.types[member.node.type] or theme.text,
      "Show or hide"
    )
  then
    if buried then
      session.overlays.guides = true
    else
      session.hidden[name], session.isolated = shown, nil
    end
    session.viewed = nil
    session:refresh()
  end
  ui.same_line()
  local x, y = ui.cursor()
  local is_hair = member.node.type == "hair"
  local width = ui.room() - 104
  if select(3, ui.area("name", width, 22)) then
    app.selected = (session.replay:maker(member.value) or {}).address
  end
  local size = size_of(item)
  ui.label(
    x,
    y + 4,
    widgets.fit(name, width - ui.measure(size) - 6),
    shown and theme.text or theme.dim
  )
  widgets.label_before(x + width, y + 4, size, theme.dim)
  ui.same_line()
  if is_hair and ui.button("Lines", item and item.overlay, 48) then
    session.lines[name] = not (item and item.overlay)
    session:refresh()
  elseif not is_hair then
    ui.space(48, 22)
  end
  if is_hair then ui.tip("Draw it as guides, or at its true width") end
  ui.same_line()
  if ui.button("Solo", session.isolated == name, 44) then
    session.isolated, session.viewed = session.isolated ~= name and name or nil, nil
    session:refresh()
  end
end

---@type viewer.Panel
return {
  side = "right",
  order = 10,
  draw = function(app)
    widgets.heading("Scene")
    for _, member in ipairs(app.session.members) do
      ui.push_id(member.name)
      draw_row(app, member)
      ui.pop_id()
    end
    if #app.session.members == 0 and not app.session:is_behind() then
      ui.text(
        "Nothing yet. A script returns its scene: a value, or a table of them.",
        theme.dim,
        true
      )
    end
  end,
}
