-- Picks faces of the head as a named group, which is a `pick` node after the mesh.

local brush = require "viewer.ui.brush"
local core = require "tousle.native"
local gestures = require "viewer.ui.gestures"
local graph = require "tousle.graph"
local items = require "viewer.session.items"
local mirror = require "viewer.ui.mirror"
local picking = require "viewer.ui.picking"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

local PICKED, MOST_LISTED = { 0.04, 0.32, 0.5, 1 }, 12

---@param app viewer.App
---@return { name: string, names: string[], count: integer }
local function memory(app)
  return app:memory("faces", { name = "top", names = {}, count = 0 })
end

---The call that gives the selected node's mesh, or else the scene's, before anything moves it.
---@param app viewer.App
---@return tousle.Call?
local function subject(app)
  local session, call = app.session, app:selection()
  for _, member in ipairs(call and { { node = call.value._node } } or session.members) do
    local node, still = member.node.type == "mesh" and member.node or member.node.body, nil
    while node and node.type == "mesh" do
      still, node = not node.posed and (still or node) or nil, node.inputs[1]
    end
    if still then return picking.tip(app, session.replay:maker(still.value)) end
  end
end

---The mesh alone, with its picked faces in another colour.
---@param app viewer.App
---@return table[]
local function handles(app)
  local call, own = subject(app), memory(app)
  if not call then return {} end
  local node, known = call.value._node, {}
  for _, label in ipairs(core.mesh_info(graph.data(node)).groups) do
    for word in label:gmatch("%S+") do
      known[word:lower()] = word
    end
  end
  local list, name = { members = { { name = "mesh", node = node } } }, own.name
  own.count, own.names =
    0, util.map(util.sorted_keys(known), function(key)
      return known[key]
    end)
  if not known[name:lower()] then return list end
  local part = items.derive(node, "part " .. name, function(mesh)
    return mesh:part(name)
  end)
  own.count = core.mesh_info(graph.data(part)).faces
  list[1] = { name = "picked", node = part, color = PICKED, lift = 5e-4 }
  return list
end

---@param app viewer.App
local function options(app)
  local own = memory(app)
  widgets.field("name", "The group that strokes go to. Type another name to start a new one.")
  local name = ui.input("##name", own.name, "one word"):gsub("[^%w_]", "_"):sub(1, 50)
  if own.names[1] then name = widgets.modes({ util.unpack(own.names, 1, MOST_LISTED) }, name) end
  if name ~= own.name then
    own.name = name
    app.session:refresh()
  end
  brush.options(app, {})
  local use = (':scalp { faces = "%s" }'):format(own.name)
  if widgets.toggle("Copy", false, "Copy " .. use) then
    ui.copy(use)
    app:tell("Copied " .. use)
  end
  ui.text(util.thousands(own.count) .. " faces", theme.dim)
end

---@param app viewer.App
---@param gesture table
local function drag(app, gesture)
  local settings, hit = brush.settings(app), picking.surface(app)
  if not (hit and gestures.extend(gesture, hit.position, math.max(settings.radius / 3, 0.001))) then
    return
  end
  local stroke = { path = gesture.path, radius = gesture.radius, remove = gesture.remove }
  stroke.mirror = mirror.is_on(app) or nil
  gestures.preview(app, gesture.slot, gesture.settings, { { append = "strokes", value = stroke } })
end

---@param app viewer.App
---@return table?
local function press(app)
  local call, name = subject(app), memory(app).name
  if not call or name == "" then return app:tell(call and "Type a name" or "There is no mesh") end
  local gesture = { path = {}, remove = app.input.ctrl or nil }
  gesture.radius = not app.input.shift and gestures.rounded({ brush.settings(app).radius })[1]
    or nil
  local other = call ---@type tousle.Call?
  while other and other.added and not gesture.slot do
    if other.options.as == name then gesture.slot = { address = other.address } end
    other = other.inputs[1]
  end
  if not gesture.slot then
    gesture.slot, gesture.settings = gestures.new_slot(app, call, "pick"), { as = name }
  end
  drag(app, gesture)
  return gesture
end

---@type viewer.Tool
return {
  name = "Faces",
  doc = "Pick faces under a name, for the script's scalp { faces = name }.",
  hint = "Drag: pick    Ctrl: drop    Shift: single faces    [ ]: size",
  order = 5,
  at_rest = true,
  subject = subject,
  handles = handles,
  options = options,
  press = press,
  drag = drag,
  overlay = function(app, hovered)
    if hovered and not app.input.shift then brush.ring(app, picking.surface(app)) end
  end,
}
