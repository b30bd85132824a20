-- The selected node: its options as widgets made from their declarations.

local as_lua = require "viewer.session.as_lua"
local controls = require "viewer.ui.controls"
local op = require "tousle.graph.op"
local option_path = require "tousle.edits.option_path"
local paths = require "tousle.paths"
local replay = require "tousle.edits.replay"
local restyle = require "viewer.session.restyle"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"
local wiring = require "viewer.session.wiring"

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

local RESULTS = { hair = true, mesh = true, scalp = true, cards = true, image = true, any = true }

---The edits that add an operator after a call, if there are nodes for its other inputs.
---@param app viewer.App
---@param call tousle.Call
---@param operator tousle.Operator
---@param branch? boolean
---@return tousle.Edit[]?
local function addition(app, call, operator, branch)
  local session, kind = app.session, call.value._node.type
  local edit = assert(session.edits):addition(call.address, operator.name)
  local changes = operator.output ~= kind and operator.output ~= "any"
  edit.branch = (branch or changes) and true or nil
  local list = { edit }
  for index = 2, #operator.inputs do
    local wanted, from = operator.inputs[index] == "any" and "mesh" or operator.inputs[index], nil
    for _, other in ipairs(session.replay.calls) do
      if other.value._node.type == wanted and (other ~= call or not from) then
        from = other.address
      end
      if other == call and not (edit.branch or wiring.is_loose(session.replay, call)) then break end
    end
    if not from then return nil end
    list[#list + 1] = { node = edit.as, input = index, from = from }
  end
  list[#list + 1] = changes and not session.sequence and { node = edit.as, show = edit.as:sub(2) }
    or nil
  return list
end

---@param app viewer.App
---@param call tousle.Call
---@param edits viewer.Edits
local function draw_adding(app, call, edits)
  local own, operators = app:memory("add"), {}
  if own.fresh then ui.focus() end
  ui.width(190)
  local entered
  own.text, entered = ui.input("##find", own.fresh and "" or own.text, "find")
  own.branch, own.fresh = not own.fresh and own.branch, nil
  if ui.checkbox("as a branch", own.branch) ~= nil then own.branch = not own.branch end
  ui.tip("Beside the node, for another to read, and not in its place")
  for _, operator in ipairs(op.all) do
    local fits = replay.addable(operator.name, call.value._node.type) == operator
    if fits and RESULTS[operator.output] and operator.name:find(own.text, 1, true) then
      operators[operator.name] = operator
    end
  end
  local names = util.sorted_keys(operators)
  local first = entered and (operators[own.text] and own.text or names[1])
  ui.child("operators", 190, 300)
  for _, name in ipairs(names) do
    local list = addition(app, call, operators[name], own.branch)
    local chosen = list and (ui.row(name) or name == first)
    if list then ui.tip(operators[name].doc) end
    if list and chosen then
      edits:preview(edits:changed(nil, util.unpack(list)))
      app.selected, app.session.viewed = list[1].as, nil
      ui.close_popup()
    end
  end
  ui.end_child()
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
  if ui.button("Add…") then
    ui.open_popup("add")
    app:memory("add").fresh = true
  end
  ui.tip("Add an operator after this one")
  if ui.popup("add") then
    draw_adding(app, call, edits)
    ui.end_popup()
  end
  if not call.added then return end
  if call.added.branch then
    local function is_ours(edit)
      return edit.node == call.address and edit.show
    end
    local shown = #edits:changed(is_ours) < #edits.saved
    if widgets.toggle("In the scene", shown, "Return this branch with the script's own values") then
      local edit = not shown and { node = call.address, show = call.address:sub(2) } or nil
      edits:preview(edits:changed(is_ours, edit))
    end
  end
  if ui.button("Remove this node") then edits:discard { [call.added] = true } end
  if call.unfinished then ui.text(call.unfinished, theme.warning, true) end
end

---Menus that connect each input to another of the nodes above.
---@param app viewer.App
---@param call tousle.Call
---@param edits viewer.Edits
local function draw_inputs(app, call, edits)
  for index in ipairs(call.operator.inputs) do
    local current = call.inputs[index]
    local choices = current and wiring.sources(app.session.replay, call, current.value._node.type)
      or {}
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

---A style's own options come first, and then its colour, with the dye of the step that gives it.
---@param app viewer.App
---@param call tousle.Call
local function draw_options(app, call)
  for _, option in ipairs(call.operator.options) do
    controls.draw(app, call, option, "")
    local step = option.name == "redness" and restyle.colour_step(call)
    if step then
      controls.draw(app, step, assert(option_path.declaration(step.operator.options, "dye")), "")
    end
  end
end

---@param app viewer.App
local function draw_nothing(app)
  local edits = app.session.edits
  ui.text("Click a node to see the hair at that point, and to tune it.", theme.dim, true)
  if edits and edits.list[1] and ui.button("Copy all edits as Lua") then
    ui.copy(as_lua.all(app.session.replay))
    app:tell("Copied")
  end
end

---@type viewer.Panel
return {
  side = "right",
  order = 40,
  keys = { { "b", "Bypass the selected node", bypass } },
  shown = function(app)
    return app:selection() or app.step.name == "Groom"
  end,
  draw = function(app)
    local edits, is_grooming = app.session.edits, app.step.name == "Groom"
    local call = app:selection() or not app.tool and app.session:style_call()
    if not call then return draw_nothing(app) end
    widgets.heading(widgets.title(call.operator.name))
    ui.same_line()
    ui.text(call.where and paths.base(call.where) or call.added and "added here" or "", theme.dim)
    ui.text(call.operator.doc or "", theme.dim, true)
    ui.push_id(call.address)
    if edits and is_grooming and app:selection() then draw_actions(app, call, edits) end
    ui.space(0, 2)
    if not edits then ui.text("Only a script's nodes can be tuned.", theme.warning, true) end
    ui.disable(not edits)
    draw_options(app, call)
    ui.end_disable()
    if edits and is_grooming then draw_inputs(app, call, edits) end
    ui.pop_id()
    if not app:selection() then draw_nothing(app) end
  end,
}
