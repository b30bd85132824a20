-- What a tool works on: its node, the selected strands, and what is under the mouse.

local core = require "tousle.native"
local graph = require "tousle.graph"
local grips = require "viewer.ui.grips"
local items = require "viewer.session.items"
local outline = require "viewer.draw.outline"
local task = require "tousle.graph.task"
local theme = require "viewer.theme"
local util = require "tousle.util"
local vector = require "viewer.ui.vector"

local picking = {}

local PLACE, CHOSEN = { label = "tool" }, { 0.25, 0.75, 1, 1 }

---The last of the nodes that have been added in a row after a call, or else the call.
---@param app viewer.App
---@param call? tousle.Call
---@return tousle.Call?
function picking.tip(app, call)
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

---The member named `hair` if there is one, and not the eyebrows beside it; or else all of them.
---@param app viewer.App
---@return { node: tousle.Node }[]
local function main_members(app)
  for _, member in ipairs(app.session.members) do
    if member.name == "hair" and items.guides_of(member.node) then return { member } end
  end
  return app.session.members
end

---The call that a tool works on: the selected one if that is hair, a selected style's guides, or
---else the scene's guides.
---@param app viewer.App
---@param at_rest? boolean go back to before they are posed
---@return tousle.Call?
function picking.subject(app, at_rest)
  local replay, call = app.session.replay, app:selection()
  if call and call.operator.name == "shot" then call = nil end -- which is settings, and not hair
  local node = call and call.value._node.type == "hair" and (call.guides or call.value)._node or nil
  for _, member in ipairs(node and {} or main_members(app)) do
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
  return node and picking.tip(app, call)
end

---@param app viewer.App
---@return tousle.Call?
function picking.rest_subject(app)
  return picking.subject(app, true)
end

---The selected call if it is dense hair, or else the scene's dense hair before anything moves it.
---@param app viewer.App
---@return tousle.Call?
function picking.dense_subject(app)
  local call, replay = app:selection(), app.session.replay
  local nodes = { call and call.value._node }
  for _, member in ipairs(main_members(app)) do
    nodes[#nodes + 1] = member.node
  end
  for _, start in ipairs(nodes) do
    local dense = graph.upstream(start, function(node)
      local maker = node.type == "hair" and not node.posed and replay:maker(node.value)
      return maker and maker.value._node == node and graph.upstream(node, "interpolate")
    end, "inputs")
    if dense then return picking.tip(app, replay:maker(dense.value)) end
  end
end

---The call that gives the selected node's scalp, or else that of the scene's hair.
---@param app viewer.App
---@return tousle.Call?
function picking.scalp(app)
  local call, hair = app:selection(), picking.rest_subject(app)
  local scalp = call and call.value._node.scalp or hair and hair.value._node.scalp
  for _, member in ipairs(app.session.members) do
    scalp = scalp or member.node.scalp
  end
  call = scalp and app.session.replay:maker(scalp.value)
  return call and call.value._node.type == "scalp" and picking.tip(app, call) or nil
end

---The last call that gives some cards before they move.
---@param app viewer.App
---@param node tousle.Node
---@return tousle.Call?
function picking.cards(app, node)
  while node.posed and node.inputs[1].type == "cards" do
    node = node.inputs[1]
  end
  return picking.tip(app, app.session.replay:maker(node.value))
end

---The `handles` of a tool that aims at the strands of its subject, with those that are selected.
---@param app viewer.App
---@param unseen? boolean draw only the selected ones
---@return table[]
function picking.guides(app, unseen)
  local call, ids = picking.rest_subject(app), picking.selection(app)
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
function picking.handles(app, name)
  for _, item in ipairs(app.session.items) do
    if item.role == "handles" and item.name == name then return item.data end
  end
end

---@param app viewer.App
---@param x? number in the window; where the mouse is if absent
---@param y? number
---@return table
local function ray(app, x, y)
  x, y = x or app.input.x, y or app.input.y
  local from, through = app.orbit:unproject(x, y, 0), app.orbit:unproject(x, y, 1)
  return { from = from, direction = vector.unit(vector.sub(through, from)), reach = 1e9 }
end

---The nearest point of any solid mesh under the mouse.
---@param app viewer.App
---@param x? number
---@param y? number
---@return { position: number[], distance: number }?
function picking.surface(app, x, y)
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
function picking.is_buried(app, point)
  local x, y = app.orbit:project(point)
  local hit = picking.surface(app, x, y)
  return hit ~= nil and hit.distance < vector.length(vector.sub(point, ray(app, x, y).from))
end

---A cone from the eye that ends just behind the skin.
---@param app viewer.App
---@param points number its radius on the screen
---@param x? number
---@param y? number
---@return table
local function cone(app, points, x, y)
  local aim, surface = ray(app, x, y), picking.surface(app, x, y)
  aim.spread, aim.reach =
    points / app.orbit:focal(), surface and surface.distance + 0.01 or aim.reach
  return aim
end

---The strand nearest to the mouse that no mesh hides.
---@param app viewer.App
---@param hair any
---@param points number how far from the mouse counts
---@return { position: number[], distance: number, strand: integer, point: integer, id: integer }?
function picking.strand(app, hair, points)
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
function picking.strands_at(app, hair, points, x, y)
  if not hair then return {} end
  return core.hair_column(task.now(core.aim_at_all(hair, cone(app, points, x, y)), PLACE))
end

---Shows what a press would take hold of.
---@param app viewer.App
---@param points number[][] a strand
---@param point? number[] on it
---@param color? integer
function picking.light_up(app, points, point, color)
  outline.path(app.orbit, points, color or theme.text, 2)
  if point then grips.draw_one(app, { point = point }, theme.accent, true) end
  app.pointer = "hand"
end

---@param app viewer.App
---@param points number how far from the mouse counts
---@param color? integer
function picking.light_up_nearest(app, points, color)
  local hair = picking.handles(app, "subject")
  local hit = picking.strand(app, hair, points)
  if hit then picking.light_up(app, core.hair_strand(hair, hit.strand).points, nil, color) end
end

---Where the mouse is, at the depth of a point.
---@param app viewer.App
---@param point number[]
---@return number[]
function picking.beside(app, point)
  return app.orbit:unproject(app.input.x, app.input.y, (select(3, app.orbit:project(point))))
end

---The ids of the selected strands, in order; nil if there are none.
---@param app viewer.App
---@return integer[]?
function picking.selection(app)
  local ids = util.sorted_keys(app:memory("selection"))
  return ids[1] and ids or nil
end

return picking
