-- Evaluates a scene at one time into items: flat arrays for the GPU, and how to draw them.
-- This runs inside a task, and needs no OpenGL.

local cards = require "viewer.session.cards"
local core = require "tousle.native"
local graph = require "tousle.graph"
local materials = require "tousle.render.materials"
local render = require "tousle.render"
local riding = require "tousle.motion.riding"
local task = require "tousle.graph.task"
local util = require "tousle.util"
local vector = require "viewer.ui.vector"

local items = {}

---@class viewer.Item
---@field id string the same from one evaluation to the next
---@field name string of the scene's member that it belongs to
---@field node tousle.Node
---@field arrays table<string, any>
---@field origin number[]
---@field box tousle.Box
---@field data? any the evaluated value; followed hair is at rest here
---@field display? any for strands, with `count` drawn of `total`, and their mean `width` and `segment`
---@field follow? table the uniforms of follow.glsl
---@field overlay? boolean unlit, and seen through hair
---@field color? number[] linear RGBA, in place of its own
---@field plot? string the attribute that colours it
---@field role? string why it is shown, if it is not a member of the scene
---@field hidden? boolean
---@field shift? number[] moves it aside, to be compared with another
---@field count? integer
---@field total? integer
---@field points? integer
---@field width? number
---@field segment? number
---@field low? number the range of the plotted attribute
---@field high? number
---@field attributes? table
---@field thickness? number of an overlay's lines, in points
---@field discs? number the radius of those that are drawn at its roots, in place of strands
---@field wire? boolean the edges of its cards are drawn too
---@field turn? number[]
---@field lift? number towards the eye, so that it shows over another in the same place
---@field finishes? tousle.Finish[] of a mesh's materials
---@field surface? any a mesh, as it is drawn
---@field triangles? integer
---@field cell? number the size of a cell of the coarse mesh that casts its shadows
---@field image? table
---@field cards? any those of the chosen tier and layers
---@field maps table<string, any> of their atlas, by the name of their sampler
---@field atlas string its digest
---@field choice string their tier and layers
---@field stride? integer of the cards' vertices
---@field info table of those cards
---@field layers? { name: string, tier: integer, triangles: integer }[]
---@field tiers? table

---@class viewer.Request
---@field members { name: string, node: tousle.Node, shift?: number[] }[]
---@field handles { name: string, node: tousle.Node, thickness?: number, color?: number[], discs?: number }[] for a tool to aim at
---@field seconds? number nil for rest
---@field show table<string, boolean> "guides", "frames" and "colliders"
---@field lines table<string, boolean> by member, whether it is drawn as guides, if the user has said
---@field plot? string|tousle.Field
---@field most_slots number
---@field tier? integer of cards
---@field layers { hidden: table<string, boolean>, isolated?: string, wire?: boolean } of cards

local MOST_GUIDES, MOST_FRAMES = 5000, 400
local GUIDE, COLLIDER, SCALP = { 1, 0.36, 0.03, 1 }, { 0.08, 0.3, 0.5, 1 }, { 0.05, 0.3, 0.5, 1 }

---Values that the viewer derives from a node, made once for it.
---@type table<tousle.Node, table<any, tousle.Node>>
local derived = setmetatable({}, { __mode = "k" })

---@param node tousle.Node
---@param purpose any
---@param make fun(value: tousle.Value): tousle.Value
---@return tousle.Node
function items.derive(node, purpose, make)
  derived[node] = derived[node] or {}
  derived[node][purpose] = derived[node][purpose] or make(node.value)._node
  return derived[node][purpose]
end

---@param data any
---@param place tousle.Place
---@param margin? number as a share of its size
---@return tousle.Box
local function box_of(data, place, margin)
  local box = task.await(core[core.type_of(data) .. "_measure"](data), place)
  local pad = (margin or 0) * vector.length(vector.sub(box.max, box.min))
  return {
    min = vector.add(box.min, { 1, 1, 1 }, -pad),
    max = vector.add(box.max, { 1, 1, 1 }, pad),
  }
end

---@param item table
---@param data any
local function add_arrays(item, data)
  for name, member in pairs(core.arrays(data)) do
    if type(member) == "table" and member.address then
      item.arrays[name] = member
    else
      item[name] = member
    end
  end
end

---@param item table
---@param hair any
---@param before table the item of the same id, or an empty table
---@param request viewer.Request
local function add_strands(item, hair, before, request)
  item.data, item.display = hair, before.display
  if hair ~= before.data or item.plot ~= before.plot then
    local options = { most_slots = request.most_slots, color = render.BROWN, plot = item.plot }
    options.previous = before.display
    item.display = task.await(core.display(hair, options), { label = "drawing" })
  end
  add_arrays(item, item.display)
end

---Dense hair stays at rest, and the GPU is given its guides.
---@param item table
---@param before table
---@param seconds number
local function add_following(item, before, seconds)
  local node = item.node
  local following, guides, options = node.op.follows(node, seconds)
  local same = before.following == following
    and before.arrays.lines.address == item.arrays.lines.address
  item.following = following
  item.binding = same and before.binding
    or task.await(core.display_bind(item.display, following), node)
  local pose = task.await(core.display_pose(following, guides, options), node)
  for _, data in ipairs { following, item.binding, pose, options.roots } do
    add_arrays(item, data)
  end
  item.box = box_of(guides, node, 0.06)
  item.follow = {
    neighbours = item.neighbours,
    per_guide = item.stations,
    split = options.split or 0,
    ride = item.arrays.vertices and 2 or options.roots and 1 or 0,
    turn = item.turn,
  }
end

---@param item table
---@param before table
---@param request viewer.Request
local function fill_hair(item, before, request)
  local node, seconds = item.node, request.seconds
  local follows = node.op.follows ~= nil and node.posed and seconds ~= nil
  if follows then
    node, seconds = node.inputs[1], riding.groom_time(node, seconds)
  end
  local hair, plot = graph.data(node, seconds), item.role ~= "handles" and request.plot or item.plot
  local info = core.hair_info(hair)
  local plain = not (info.attributes.width or info.attributes.color)
  item.attributes, item.points = info.attributes, info.points
  item.overlay = item.overlay or request.lines[item.name]
  if item.overlay == nil then item.overlay = plain and info.strands <= MOST_GUIDES end
  if type(plot) == "table" then
    node = items.derive(node, plot, function(value)
      return value:paint { attribute = "field", value = plot }
    end)
    hair, item.plot = graph.data(node, seconds), "field"
  elseif info.attributes[plot] then
    item.plot = plot
  end
  item.thickness = item.thickness or 1.2
  item.color = item.color or item.overlay and not item.plot and GUIDE or nil
  add_strands(item, hair, before, request)
  if follows and info.strands > 0 then return add_following(item, before, request.seconds) end
  item.box = { min = vector.add(item.origin, item.min), max = vector.add(item.origin, item.max) }
end

---@param item table
---@param before table
---@param request viewer.Request
local function fill_mesh(item, before, request)
  item.data = graph.data(item.node, request.seconds)
  if not item.color then
    local finishes, varied = materials.of(item.node, item.data)
    item.finishes = varied and finishes or nil
    item.color = util.merge(finishes[#finishes].color, { [4] = 1 })
  end
  local same = item.data == before.data
  item.surface = same and before.surface
    or task.await(core.display_mesh(item.data, { previous = before.surface }), item.node)
  item.box = same and before.box or box_of(item.data, item.node)
  add_arrays(item, item.surface)
end

---How each type of value is drawn. Others are left out.
---@type table<string, fun(item: table, before: table, request: viewer.Request)>
items.FILL = { hair = fill_hair, mesh = fill_mesh }

function items.FILL.cards(item, before, request)
  item.box = box_of(graph.data(item.node, request.seconds), item.node)
  cards.fill(item, before, request, add_strands, add_arrays)
end

function items.FILL.scalp(item, before, request)
  item.node = items.derive(item.node, "stubble", function(scalp)
    return scalp:guides({ count = 30000, length = 0.003, points = 2 }):width { root = 6e-4 }
  end)
  fill_hair(item, before, util.merge(request, { plot = false }))
  item.color, item.plot = SCALP, "scalp"
end

function items.FILL.image(item, _, request)
  item.data = graph.data(item.node, request.seconds)
  item.image = core.arrays(item.data)
end

---The guides that dense hair follows, or else grew along.
---@param node tousle.Node
---@param grown? boolean only those that it grew along
---@return tousle.Node?
function items.guides_of(node, grown)
  local user = graph.upstream(node, function(other)
    return other.op.follows and not grown or other.op.role == "interpolate"
  end, "inputs")
  return user and user.inputs[2]
end

---The simulations behind some members.
---@param members { node: tousle.Node }[]
---@return tousle.Node[]
function items.simulations(members)
  local found, seen = {}, {}
  for _, member in ipairs(members) do
    graph.upstream(member.node, function(node)
      found[#found + 1] = node.run and node or nil
      seen[node.op.role == "still" and node.inputs[1] or node] = true -- a still does not play
    end, "inputs", seen)
  end
  return found
end

---@param request viewer.Request
---@param previous viewer.Item[] whose arrays are kept where they would not change
---@return viewer.Item[] items
---@return table[] shapes the colliders that are not meshes, as `simulate` takes them
function items.evaluate(request, previous)
  local made, shapes, before, dense, outlined = {}, {}, {}, {}, false
  for _, item in ipairs(previous) do
    before[item.id] = item
  end
  local function add(item)
    item.id, item.arrays = item.name .. "\n" .. (item.role or item.node.type), {}
    items.FILL[item.node.type](item, not item.shift and before[item.id] or { arrays = {} }, request)
    if item.shift and item.box then
      item.origin = vector.add(item.origin, item.shift)
      item.box =
        { min = vector.add(item.box.min, item.shift), max = vector.add(item.box.max, item.shift) }
    end
    made[#made + 1] = item
    return item
  end
  for _, member in ipairs(request.members) do
    local item = items.FILL[member.node.type] and add(util.merge(member))
    if item and member.node.type == "hair" then
      dense[#dense + 1], outlined = not item.overlay and item or nil, outlined or item.overlay
    end
  end
  for _, item in ipairs(made) do
    item.hidden = item.overlay
      and #dense > 0
      and not (request.show.guides or request.lines[item.name])
  end
  for _, handle in ipairs(request.handles) do
    local hair = graph.data(handle.node, request.seconds)
    local item =
      util.merge({ role = "handles", overlay = handle.node.type == "hair", data = hair }, handle)
    if handle.node.type == "mesh" or handle.discs then
      add(item)
    elseif handle.thickness and core.hair_info(hair).strands <= MOST_GUIDES then
      add(item)
      outlined = outlined or not handle.color
    else
      item.id, item.hidden, made[#made + 1] = handle.name .. " unseen", true, item
    end
  end
  for _, item in ipairs(request.show.guides and not outlined and dense or {}) do
    local guides = items.guides_of(item.node)
    if guides then
      outlined = add { name = item.name, role = "guides", node = guides, overlay = true }
    end
  end
  for index = 1, request.show.frames and #made or 0 do
    local item = made[index]
    if
      item.box
      and not item.shift
      and item.node.type == "hair"
      and (item.overlay or not outlined)
    then
      local hair = graph.data(item.node, request.seconds)
      local ticks =
        { name = item.name, role = "frames", node = item.node, arrays = {}, box = item.box }
      ticks.id, ticks.overlay, ticks.thickness = item.id .. " frames", true, 1
      add_strands(
        ticks,
        task.await(core.display_frames(hair, { most = MOST_FRAMES }), item.node),
        {},
        request
      )
      made[#made + 1] = ticks
    end
  end
  for index, node in ipairs(request.show.colliders and items.simulations(request.members) or {}) do
    for number, shape in ipairs((node.run.inputs.colliders(request.seconds or node.start))) do
      local name = ("collider %d.%d"):format(index, number)
      if shape.mesh then
        add {
          name = name,
          role = "collider",
          node = shape.mesh._node,
          lift = 1e-3,
          color = COLLIDER,
        }
      else
        shapes[#shapes + 1] = shape
      end
    end
  end
  return made, shapes
end

return items
