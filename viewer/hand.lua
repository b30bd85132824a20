-- What tools share: the node that they work on, what is under the mouse, and their edits.

local core = require "tousle.native"
local items = require "viewer.items"
local task = require "tousle.task"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local vector = require "viewer.vector"
local widgets = require "viewer.widgets"

local hand = {}

local PLACE = { label = "tool" }

---The address of the last node that was added after one, and the edit that added it.
---@param edits viewer.Edits
---@param address string
---@return string
---@return tousle.Edit?
local function tip_of(edits, address)
  local made
  for _, edit in ipairs(edits.saved) do
    if edit.as == address or edit.add and edit.node == address then
      made, address = edit, edit.as
    end
  end
  return address, made
end

---The call that a tool works on: the selected one if that is hair, or else the scene's guides.
---@param app viewer.App
---@param at_rest? boolean go back to before they are posed
---@return tousle.Call?
function hand.subject(app, at_rest)
  local session, call = app.session, app:selection()
  local node = call and call.value._node.type == "hair" and call.value._node
  for _, member in ipairs(node and {} or session.members) do
    local guides = items.guides_of(member.node) or not node and member.node
    if guides and guides.type == "hair" then node = guides end
  end
  while node and at_rest and node.posed and node.inputs[1] do
    node = node.inputs[1]
  end
  call = node and session.replay:maker(node.value)
  for _, edit in ipairs(call and session.replay.edits or {}) do
    if call and edit.add and edit.node == call.address then
      call = session.replay.by_address[edit.as] or call
    end
  end
  return call or nil
end

---The `handles` of a tool that aims at the strands of its subject.
---@param app viewer.App
---@return table[]
function hand.guides(app)
  local call = hand.subject(app, true)
  return { call and { name = "subject", node = call.value._node, thickness = 1 } or nil }
end

---@param app viewer.App
---@param name string
---@return any hair as last evaluated
function hand.handles(app, name)
  for _, item in ipairs(app.session.items) do
    if item.role == "handles" and item.name == name then return item.data end
  end
end

---@param app viewer.App
---@return table
local function ray(app)
  local from = app.orbit:position()
  local direction = vector.unit(vector.sub(app.orbit:unproject(app.input.x, app.input.y, 1), from))
  return { from = from, direction = direction, reach = 1e9 }
end

---The nearest point of any mesh under the mouse.
---@param app viewer.App
---@return { position: number[], distance: number }?
function hand.surface(app)
  local aim, nearest = ray(app), nil
  for _, item in ipairs(app:drawn()) do
    local hit = item.surface
      and not item.shift
      and task.now(core.aim_at_mesh(item.data, aim), PLACE)
    if hit and hit.found then
      nearest, aim.reach = hit, hit.distance
    end
  end
  return nearest
end

---The strand nearest to the mouse that no mesh hides.
---@param app viewer.App
---@param hair any
---@param points number how far from the mouse counts
---@param roots? boolean
---@return { position: number[], strand: integer, point: integer, id: integer }?
function hand.strand(app, hair, points, roots)
  if not hair then return nil end
  local aim, surface = ray(app), hand.surface(app)
  aim.spread, aim.roots = points / app.orbit:focal(), roots
  aim.reach = surface and surface.distance + 0.01 or aim.reach
  local hit = task.now(core.aim_at_hair(hair, aim), PLACE)
  return hit.found and hit or nil
end

---A point or an offset to a hundredth of a millimetre, which keeps the side file readable.
---@param point number[]
---@return number[]
function hand.rounded(point)
  return util.map(point, function(part)
    return math.floor(part * 1e5 + 0.5) / 1e5
  end)
end

---Where the mouse is, at the depth of a point.
---@param app viewer.App
---@param point number[]
---@return number[]
function hand.beside(app, point)
  return app.orbit:unproject(app.input.x, app.input.y, (select(3, app.orbit:project(point))))
end

---Adds a point to a path unless it is too near the last. The path is a new list if it does.
---@param gesture { path: number[][] }
---@param point number[]
---@param spacing number
---@return boolean
function hand.extend(gesture, point, spacing)
  local last = gesture.path[#gesture.path]
  if last and vector.length(vector.sub(point, last)) < spacing then return false end
  gesture.path = util.merge(gesture.path)
  gesture.path[#gesture.path + 1] = hand.rounded(point)
  return true
end

---A node of some operator after a call, for a gesture to fill in.
---@class viewer.Slot
---@field address string
---@field addition? tousle.Edit nil if the last node that was added there will do

---@param app viewer.App
---@param call tousle.Call
---@param name string
---@param fits? fun(address: string): any whether a node of that operator may be used again
---@return viewer.Slot
function hand.slot(app, call, name, fits)
  local edits = assert(app.session.edits)
  local address, made = tip_of(edits, call.address)
  if made and made.add == name and (not fits or fits(address)) then return { address = address } end
  local addition = edits:addition(address, name)
  return { address = addition.as, addition = addition }
end

---Shows a gesture as it stands. It is saved when the button comes up.
---@param app viewer.App
---@param slot viewer.Slot
---@param settings? table<string, any> options to set
---@param more? table[] edits without their `node`, such as appends
function hand.preview(app, slot, settings, more)
  local edits = assert(app.session.edits)
  local list = edits:changed(function(edit)
    return edit.node == slot.address and settings and settings[edit.set] ~= nil
  end, slot.addition)
  for _, name in ipairs(util.sorted_keys(settings or {})) do
    list[#list + 1] = { node = slot.address, set = name, value = assert(settings)[name] }
  end
  for _, edit in ipairs(more or {}) do
    list[#list + 1] = util.merge(edit, { node = slot.address })
  end
  if app:memory("tools").paused then app.session.viewed = slot.address end
  edits:preview(list)
end

---What a node's option has been set to in the side file.
---@param app viewer.App
---@param address string
---@param name string
---@return any
function hand.setting(app, address, name)
  return (assert(app.session.edits):tuning(address, name) or {}).value
end

---The node that leaves out deleted strands.
---@param app viewer.App
---@param call tousle.Call
---@return viewer.Slot
function hand.deletion(app, call)
  return hand.slot(app, call, "select", function(address)
    return hand.setting(app, address, "invert")
  end)
end

local EASE = 0.5 -- seconds over which a first key comes and goes

---`value`, or with keying on, keys that have it at the current frame.
---@param app viewer.App
---@param before any a number, a vector, or `{ keys }`
---@param value number|number[]
---@param neutral? any what it is away from its first key; held if absent
---@return any
function hand.keyed(app, before, value, neutral)
  local keys, now = type(before) == "table" and before.keys or nil, app.session.timeline:seconds()
  if not keys and not app:memory("tools").keying then return value end
  keys = keys
    or neutral and { { now - EASE, before or neutral }, { now + EASE, before or neutral } }
    or {}
  local made = { { now, value } }
  for _, key in ipairs(keys) do
    made[#made + 1] = math.abs(key[1] - now) > 1e-6 and key or nil
  end
  table.sort(made, function(a, b)
    return a[1] < b[1]
  end)
  return { keys = made, ease = true }
end

---What a setting, keyed or not, is at the current frame.
---@param app viewer.App
---@param setting any
---@return any
function hand.now(app, setting)
  if type(setting) ~= "table" or not setting.keys then return setting end
  return app.session.replay:realise(setting)(app.session.timeline:seconds())
end

---The brush's settings, which several tools use.
---@param app viewer.App
---@return { radius: number, strength: number, mirror: boolean }
function hand.brush(app)
  return app:memory("brush", { radius = 0.03, strength = 1, mirror = false })
end

---@param app viewer.App
function hand.brush_options(app)
  local brush = hand.brush(app)
  widgets.field("radius", "[ and ] change it too")
  brush.radius = math.max(
    ui.slider("##radius", 1000 * brush.radius, 2, 120, 0, " mm") or (1000 * brush.radius),
    0.1
  ) / 1000
  widgets.field("strength")
  brush.strength =
    math.max(0, math.min(ui.slider("##strength", brush.strength, 0, 1, 2) or brush.strength, 1))
end

---A ring round the mouse, as large as the brush is at a depth.
---@param app viewer.App
---@param point? number[] at that depth; the camera's target if absent
function hand.brush_ring(app, point)
  local depth = select(3, app.orbit:project(point or app.orbit.target))
  ui.circle(
    app.input.x,
    app.input.y,
    hand.brush(app).radius * app.orbit:focal() / math.max(depth, 1e-3),
    theme.text,
    1.2
  )
end

---A row of buttons that choose one word.
---@param words string[]
---@param current string
---@return string
function hand.modes(words, current)
  local left = ui.cursor()
  local right = left + ui.room()
  for index, word in ipairs(words) do
    local x, _, width = ui.last_box()
    if index > 1 and x + width + ui.measure(word) + 20 < right then ui.same_line(0, 4) end
    if ui.button(word, word == current) then current = word end
  end
  return current
end

---The ids of the selected strands, in order; nil if there are none.
---@param app viewer.App
---@return integer[]?
function hand.selection(app)
  local ids = util.sorted_keys(app:memory("selection"))
  return ids[1] and ids or nil
end

return hand
