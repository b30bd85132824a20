-- What tools share: the node that they work on, what is under the mouse, and their edits.

local core = require "tousle.native"
local graph = require "tousle.graph"
local grips = require "viewer.ui.grips"
local items = require "viewer.session.items"
local outline = require "viewer.draw.outline"
local task = require "tousle.graph.task"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local vector = require "viewer.ui.vector"
local widgets = require "viewer.ui.widgets"

local hand = {}

local PLACE, CHOSEN = { label = "tool" }, { 0.25, 0.75, 1, 1 }

---The last of the nodes that have been added in a row after a call, or else the call.
---@param app viewer.App
---@param call? tousle.Call
---@return tousle.Call?
function hand.tip(app, call)
  return call and app.session.replay:maker(call.tip)
end

---The guides behind a member of the scene, or else the nearest hair.
---@param node tousle.Node
---@param at_rest? boolean those that it grew along, rather than those that it follows
---@return tousle.Node?
local function hair_behind(node, at_rest)
  return items.guides_of(node, at_rest)
    or graph.upstream(node, function(other)
      return other.type == "hair" and other.op.role ~= "rails"
    end, "inputs")
end

---The call that a tool works on: the selected one if that is hair, or else the scene's guides.
---@param app viewer.App
---@param at_rest? boolean go back to before they are posed
---@return tousle.Call?
function hand.subject(app, at_rest)
  local replay, call = app.session.replay, app:selection()
  local node = call and call.value._node.type == "hair" and call.value._node or nil
  for _, member in ipairs(node and {} or app.session.members) do
    if not node or items.guides_of(member.node) then node = hair_behind(member.node, at_rest) end
  end
  while node do
    call = replay:maker(node.value)
    local is_result = call and call.value._node == node
    local input = node.inputs[1]
    if is_result and not (at_rest and node.posed) or not input or input.type ~= "hair" then
      break
    end
    node = input
  end
  return node and hand.tip(app, call)
end

---@param app viewer.App
---@return tousle.Call?
function hand.rest_subject(app)
  return hand.subject(app, true)
end

---The last call that gives some cards before they move.
---@param app viewer.App
---@param node tousle.Node
---@return tousle.Call?
function hand.cards(app, node)
  while node.posed and node.inputs[1].type == "cards" do
    node = node.inputs[1]
  end
  return hand.tip(app, app.session.replay:maker(node.value))
end

---The `handles` of a tool that aims at the strands of its subject, with those that are selected.
---@param app viewer.App
---@param unseen? boolean draw only the selected ones
---@return table[]
function hand.guides(app, unseen)
  local call, ids = hand.rest_subject(app), hand.selection(app)
  if not call then return {} end
  local chosen = ids and call.value:select({ ids = ids })._node
  return {
    { name = "subject", node = call.value._node, thickness = not unseen and 1 or nil },
    chosen and { name = "chosen", node = chosen, thickness = 2.2, color = CHOSEN },
  }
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
---@param x? number in the window; where the mouse is if absent
---@param y? number
---@return table
local function ray(app, x, y)
  local from, through =
    app.orbit:position(), app.orbit:unproject(x or app.input.x, y or app.input.y, 1)
  return { from = from, direction = vector.unit(vector.sub(through, from)), reach = 1e9 }
end

---The nearest point of any solid mesh under the mouse.
---@param app viewer.App
---@param x? number
---@param y? number
---@return { position: number[], distance: number }?
function hand.surface(app, x, y)
  local aim, nearest = ray(app, x, y), nil
  for _, item in ipairs(app:drawn()) do
    local hit = item.surface
      and not (item.shift or item.role)
      and task.now(core.aim_at_mesh(item.data, aim), PLACE)
    if hit and hit.found then
      nearest, aim.reach = hit, hit.distance
    end
  end
  return nearest
end

---Whether a mesh hides a point.
---@param app viewer.App
---@param point number[]
---@return boolean
function hand.is_buried(app, point)
  local x, y = app.orbit:project(point)
  local hit = hand.surface(app, x, y)
  return hit ~= nil and hit.distance < vector.length(vector.sub(point, app.orbit:position()))
end

---A cone from the eye that ends just behind the skin.
---@param app viewer.App
---@param points number its radius on the screen
---@param x? number
---@param y? number
---@return table
local function cone(app, points, x, y)
  local aim, surface = ray(app, x, y), hand.surface(app, x, y)
  aim.spread, aim.reach =
    points / app.orbit:focal(), surface and surface.distance + 0.01 or aim.reach
  return aim
end

---The strand nearest to the mouse that no mesh hides.
---@param app viewer.App
---@param hair any
---@param points number how far from the mouse counts
---@return { position: number[], distance: number, strand: integer, point: integer, id: integer }?
function hand.strand(app, hair, points)
  local hit = hair and task.now(core.aim_at_hair(hair, cone(app, points)), PLACE)
  return hit and hit.found and hit or nil
end

---The ids of all the strands near a place in the window that no mesh hides.
---@param app viewer.App
---@param hair any
---@param points number
---@param x number
---@param y number
---@return integer[]
function hand.strands_at(app, hair, points, x, y)
  if not hair then return {} end
  return core.hair_column(task.now(core.aim_at_all(hair, cone(app, points, x, y)), PLACE))
end

---Shows what a press would take hold of.
---@param app viewer.App
---@param points number[][] a strand
---@param point? number[] on it
---@param color? integer
function hand.light_up(app, points, point, color)
  outline.path(app.orbit, points, color or theme.text, 2)
  if point then grips.draw_one(app, { point = point }, theme.accent, true) end
  app.pointer = "hand"
end

---@param app viewer.App
---@param points number how far from the mouse counts
---@param color? integer
function hand.light_up_nearest(app, points, color)
  local hair = hand.handles(app, "subject")
  local hit = hand.strand(app, hair, points)
  if hit then hand.light_up(app, core.hair_strand(hair, hit.strand).points, nil, color) end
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
---@return viewer.Slot
function hand.new_slot(app, call, name)
  local edits, address = assert(app.session.edits), call.address
  for _, edit in ipairs(edits.saved) do -- which may be a gesture ahead of the calls
    if edit.add and not edit.branch and edit.node == address then address = edit.as end
  end
  local addition = edits:addition(address, name)
  return { address = addition.as, addition = addition }
end

---@param app viewer.App
---@param call tousle.Call
---@param name string
---@param fits? fun(address: string): any whether a node of that operator may be used again
---@return viewer.Slot
function hand.slot(app, call, name, fits)
  local slot = hand.new_slot(app, call, name)
  local last = assert(slot.addition).node
  local usable = not (app.session.replay.by_address[last] or {}).bypassed
  for _, edit in ipairs(usable and app.session.edits.saved or {}) do
    if edit.as == last and edit.add == name and (not fits or fits(last)) then
      return { address = last }
    end
  end
  return slot
end

---Shows a gesture as it stands. It is saved when the button comes up.
---@param app viewer.App
---@param slot viewer.Slot
---@param settings? table<string, any> options to set
---@param more? table[] edits without their `node`, such as appends
function hand.preview(app, slot, settings, more)
  local edits = assert(app.session.edits)
  local list, placed = edits:changed(nil, slot.addition), {}
  for index, edit in ipairs(settings and list or {}) do -- each keeps its line, for a small diff
    local value = edit.node == slot.address and edit.set and assert(settings)[edit.set]
    if value then
      list[index], placed[edit.set] = { node = slot.address, set = edit.set, value = value }, true
    end
  end
  for _, name in ipairs(util.sorted_keys(settings or {})) do
    list[#list + 1] = not placed[name]
        and { node = slot.address, set = name, value = assert(settings)[name] }
      or nil
  end
  for _, edit in ipairs(more or {}) do
    list[#list + 1] = util.merge(edit, { node = slot.address })
  end
  local own = app:memory("tools")
  own.touched = slot.address
  if own.paused then app.session.viewed = slot.address end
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

---The brush's settings, which several tools use.
---@param app viewer.App
---@return { radius: number, strength: number, mirror: boolean }
function hand.brush(app)
  return app:memory("brush", { radius = 0.03, strength = 1, mirror = false })
end

---@param app viewer.App
---@param wanted { mirror?: boolean, strength?: boolean } the widgets beside its radius
function hand.brush_options(app, wanted)
  local brush = hand.brush(app)
  widgets.field("radius", "[ and ] change it too")
  local radius = ui.slider("##radius", 1000 * brush.radius, 2, 120, 0, " mm")
  if radius then brush.radius = math.max(0.1, math.min(radius, 1e5)) / 1000 end
  if wanted.strength then
    widgets.field("strength")
    brush.strength =
      math.max(0, math.min(ui.slider("##strength", brush.strength, 0, 1, 2) or brush.strength, 1))
  end
  if wanted.mirror then
    widgets.field("mirror", "Repeat each stroke on the other side of the head")
    if ui.checkbox("##mirror", brush.mirror) ~= nil then brush.mirror = not brush.mirror end
  end
end

---A point on the other side of the middle of the body.
---@param app viewer.App
---@param point number[]
---@return number[]
function hand.mirrored(app, point)
  local sum = 0
  for _, item in ipairs(app:drawn()) do
    if item.surface and not (item.role or item.shift) then
      sum = item.box.min[1] + item.box.max[1]
    end
  end
  return { sum - point[1], point[2], point[3] }
end

---A ring round the mouse, as large as the brush is where it touches; faint if that is nowhere.
---@param app viewer.App
---@param hit? { position: number[] }
---@param mirrors? boolean the tool does, if the brush is set to
function hand.brush_ring(app, hit, mirrors)
  local brush, orbit = hand.brush(app), app.orbit
  local function ring(x, y, depth, color)
    local radius = brush.radius * orbit:focal() / math.max(depth, 1e-3)
    ui.circle(x, y, radius, 0x10111470, 3.2)
    ui.circle(x, y, radius, color, 1.4)
  end
  local color = not hit and theme.dim or app.input.ctrl and theme.bad or theme.text
  ring(
    app.input.x,
    app.input.y,
    select(3, orbit:project(hit and hit.position or orbit.target)),
    color
  )
  if hit and mirrors and brush.mirror then
    local x, y, depth = orbit:project(hand.mirrored(app, hit.position))
    ring(x, y, depth, theme.text - 0xA0)
  end
end

---A row of buttons that choose one word. A word may come with a sentence, which is then shown.
---@param modes (string|string[])[]
---@param current string
---@param columns? integer of equal buttons; as many as fit if absent
---@return string
function hand.modes(modes, current, columns)
  local left, said = ui.cursor(), nil
  local right = left + ui.room()
  for index, mode in ipairs(modes) do
    local word, help = mode[1] or mode, mode[2]
    local x, _, width = ui.last_box()
    local fits = x + width + ui.measure(word) + 20 < right
    if columns then fits = index % columns ~= 1 end
    if index > 1 and fits then ui.same_line(0, 4) end
    local share = columns and math.floor((right - left + 4) / columns) - 4
    if ui.button(word, word == current, share) then current = word end
    if help and word ~= current then ui.tip(help) end
    said = word == current and help or said
  end
  if said then ui.text(said, theme.dim, true) end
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
