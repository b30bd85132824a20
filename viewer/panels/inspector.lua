-- The selected node: its options as widgets made from their declarations.

local as_lua = require "viewer.as_lua"
local controls = require "viewer.controls"
local op = require "tousle.op"
local paths = require "tousle.paths"
local replay = require "tousle.replay"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.widgets"

---@param call? tousle.Call
---@return boolean
local function can_bypass(call)
  local input = call and call.inputs[1]
  return call ~= nil and input ~= nil and input.value._node.type == call.value._node.type
end

---@param app viewer.App
local function bypass(app)
  local call, edits = app:selection(), app.session.edits
  if call and edits and can_bypass(call) then edits:toggle_bypass(call) end
end

---The operators that can follow a call with no options given.
---@param call tousle.Call
---@return string[]
local function addable(call)
  local names = {}
  for _, operator in ipairs(op.all) do
    local usable = replay.addable(operator.name, call.value._node.type) == operator
    for _, option in ipairs(operator.options) do
      usable = usable and not option.required
    end
    names[#names + 1] = usable and operator.name or nil
  end
  table.sort(names)
  return names
end

---@param app viewer.App
---@param call tousle.Call
---@param edits viewer.Edits
local function draw_actions(app, call, edits)
  if can_bypass(call) and widgets.toggle("Bypass", call.bypassed, "Leave this node out (B)") then
    bypass(app)
  end
  if widgets.toggle("Copy as Lua", false, "Copy what was tuned here, to paste into the script") then
    ui.copy(as_lua.call(call, edits.list))
    app:tell("Copied")
  end
  if ui.button("Add…") then ui.open_popup("add") end
  ui.tip("Add an operator after this one")
  if ui.popup("add") then
    ui.child("operators", 150, 360)
    for _, name in ipairs(addable(call)) do
      if ui.row(name) then
        local edit = edits:addition(call.address, name)
        edits:preview(edits:changed(nil, edit))
        app.selected, app.session.viewed = edit.as, nil
        ui.close_popup()
      end
    end
    ui.end_child()
    ui.end_popup()
  end
  if call.added and ui.button("Remove this node") then edits:remove_node(call.address) end
end

---Menus that connect each input to another of the nodes above.
---@param app viewer.App
---@param call tousle.Call
---@param edits viewer.Edits
local function draw_inputs(app, call, edits)
  for index in ipairs(call.operator.inputs) do
    local current, choices = call.inputs[index], {}
    for _, other in ipairs(current and app.session.replay.calls or {}) do
      if other == call then break end
      choices[#choices + 1] = other.value._node.type == current.value._node.type and other.address
        or nil
    end
    if #choices > 1 then
      widgets.field(index == 1 and "input" or "input " .. index, "The node that this one reads")
      local chosen = widgets.menu("input" .. index, current.address:gsub("^.*/", ""), choices)
      if chosen then
        edits:preview(edits:changed(function(edit)
          return edit.node == call.address and edit.input == index
        end, { node = call.address, input = index, from = chosen }))
      end
    end
  end
end

---@type viewer.Panel
return {
  side = "right",
  order = 40,
  keys = { { "b", "Bypass the selected node", bypass } },
  draw = function(app)
    local call, edits = app:selection(), app.session.edits
    if not call then
      return ui.text("Click a node to see the hair at that point, and to tune it.", theme.dim, true)
    end
    widgets.heading(call.operator.name)
    ui.same_line()
    ui.text(call.where and paths.base(call.where) or call.added and "added here" or "", theme.dim)
    ui.text(call.operator.doc or "", theme.dim, true)
    ui.push_id(call.address)
    if edits then draw_actions(app, call, edits) end
    ui.space(0, 2)
    util.map(call.operator.options, function(option)
      return controls.draw(app, call, option, "") or true
    end)
    if edits then draw_inputs(app, call, edits) end
    ui.pop_id()
  end,
}
