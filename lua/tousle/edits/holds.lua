-- Edits name strands and groups by number. A hold says where on the skin those were, so that the edit
-- keeps to the same hair when the numbers change. Everything here runs inside a task.

local core = require "tousle.native"
local field = require "tousle.field.skin"
local graph = require "tousle.graph"
local literal = require "tousle.graph.literal"
local seats = require "tousle.edits.seats"
local util = require "tousle.util"
local vector = require "tousle.vector"

local holds = {}

---@class tousle.Hold
---@field strands? number[][] the id and the root of each that the node's edits name
---@field level? integer this and the rest are of the group that the node names
---@field id? integer
---@field members? string a digest of its strands' ids
---@field inside? number[][] some of its roots
---@field outside? number[][] the roots round those

local MOST_INSIDE = 120
local IN_PLACE, NEAR = 0.001, 0.02 -- metres within which a root is the same one, or stands for it
local SPARE_ID = 2 ^ 30

---@param hair tousle.Value
---@param value tousle.Field
---@return number[] for each strand
local function column(hair, value)
  local node = hair:paint({ attribute = "held", value = value })._node
  return core.hair_column(graph.data(node), "held")
end

---@class tousle.Roots
---@field ids integer[]
---@field places table<integer, integer> in that list, by id
---@field at fun(index: integer): number[]

local known = setmetatable({}, { __mode = "k" })

---@param hair tousle.Value
---@return tousle.Roots
local function roots_of(hair)
  local data = graph.data(hair._node)
  if known[data] then return known[data] end
  local x, y = column(hair, field.plane { normal = { 1, 0, 0 } }), column(hair, field.plane())
  local z, roots = column(hair, field.plane { normal = { 0, 0, 1 } }), { places = {} }
  roots.ids, known[data] = core.hair_column(data), roots
  for index, id in ipairs(roots.ids) do
    roots.places[id] = index
  end
  function roots.at(index)
    return { x[index], y[index], z[index] }
  end
  return roots
end

---@param a number[]
---@param b number[]
---@return number
local function distance(a, b)
  return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + (a[3] - b[3]) ^ 2)
end

---@param point number[]
---@return number[] to a tenth of a millimetre
local function roughly(point)
  return util.map(point, function(part)
    return math.floor(part * 1e4 + 0.5) / 1e4
  end)
end

---The ids of the strands that an edit names.
---@param edit tousle.Edit
---@return any[]
function holds.named(edit)
  local value = edit.append and edit.value
  if edit.append == "ids" then return { value } end
  return type(value) == "table" and (type(value.ids) == "table" and value.ids or { value.id }) or {}
end

---@param edit tousle.Edit
---@param ids table<integer, integer>
---@return tousle.Edit the same, if none of its strands has another id
function holds.renumbered(edit, ids)
  local same = true
  local now = util.map(holds.named(edit), function(id)
    same = same and (ids[id] or id) == id
    return ids[id] or id
  end)
  if same then return edit end
  local made = util.merge(edit)
  made.value = edit.append == "ids" and now[1]
    or util.merge(edit.value, edit.value.ids and { ids = now } or { id = now[1] })
  return made
end

---A hold with the roots of some more strands.
---@param hold? tousle.Hold
---@param hair tousle.Value
---@param ids table<integer, boolean> all that it is to have
---@return tousle.Hold
function holds.of_strands(hold, hair, ids)
  local before, strands = {}, {}
  for _, strand in ipairs(hold and hold.strands or {}) do
    before[strand[1]] = strand
  end
  for _, id in ipairs(util.sorted_keys(ids)) do
    local index = not before[id] and roots_of(hair).places[id]
    strands[#strands + 1] = before[id]
      or index and { id, util.unpack(roughly(roots_of(hair).at(index))) }
      or nil
  end
  return { strands = strands }
end

---Where the strands of a hold are now. If the hair has been numbered afresh, each is the nearest to
---its place. Otherwise one that is gone is lost, and the nearest is only a suggestion.
---@param hold tousle.Hold
---@param hair tousle.Value
---@param is_new boolean the mesh is another
---@return table<integer, integer> ids of those that have another
---@return table<integer, integer|false> lost each with the nearest, if there is one
function holds.find_strands(hold, hair, is_new)
  local roots, astray, ids, lost = roots_of(hair), {}, {}, {}
  for _, strand in ipairs(hold.strands) do
    local index, place = roots.places[strand[1]], { util.unpack(strand, 2, 4) }
    local moved = index and distance(roots.at(index), place) > IN_PLACE
    astray[strand[1]], is_new = (moved or not index) and place or nil, is_new or moved == true
  end
  for id, place in pairs(astray) do
    local nearest, least = false, math.huge ---@type integer|false, number
    for index, other in ipairs(roots.ids) do
      local gap = distance(roots.at(index), place)
      if gap < least then
        nearest, least = other, gap
      end
    end
    if is_new and least < NEAR then
      ids[id] = nearest
    else
      lost[id] = nearest
    end
  end
  return ids, lost
end

---@param hair tousle.Value
---@return integer
local function levels_of(hair)
  local attributes, levels = core.hair_info(graph.data(hair._node)).attributes, 0
  while attributes["level" .. levels + 1] do
    levels = levels + 1
  end
  return levels
end

---@param hair tousle.Value
---@param level integer
---@param id integer
---@return { inside: table<integer, boolean>, count: integer, digest: string } by place in the hair
local function members_of(hair, level, id)
  return graph.shared({ "members", graph.key(hair._node), level .. " " .. id }, function()
    local inside, ids, all = {}, {}, core.hair_column(graph.data(hair._node))
    local name = ("level%.0f"):format(level)
    for index, own in ipairs(column(hair, field.attribute(name, { default = 0 }))) do
      if own == id then
        inside[index], ids[#ids + 1] = true, ("%.0f"):format(all[index])
      end
    end
    return { inside = inside, count = #ids, digest = core.digest(table.concat(ids, " ")):sub(1, 16) }
  end)
end

---The hold on a group, if there is such a group.
---@param hair tousle.Value
---@param level? integer the finest if absent
---@param id integer
---@return tousle.Hold?
function holds.of_group(hair, level, id)
  local members = members_of(hair, level or levels_of(hair), id)
  if members.count == 0 then return nil end
  local roots, inside, others, outside = roots_of(hair), {}, {}, {}
  for index = 1, #roots.ids, math.ceil(members.count / MOST_INSIDE) do
    table.insert(members.inside[index] and inside or others, roughly(roots.at(index)))
  end
  -- Only the roots that are among the nearest few to one inside can border the group.
  local borders = {}
  for _, root in ipairs(inside) do
    local nearest = {}
    for index, other in ipairs(others) do
      local gap, at = distance(root, other), math.min(#nearest, 5) + 1
      while at > 1 and gap < nearest[at - 1][1] do
        nearest[at], at = nearest[at - 1], at - 1
      end
      nearest[at] = { gap, index }
    end
    for rank = 1, math.min(#nearest, 5) do
      borders[nearest[rank][2]] = true
    end
  end
  for _, index in ipairs(util.sorted_keys(borders)) do
    outside[#outside + 1] = others[index]
  end
  if not inside[1] then return nil end
  return { level = level, id = id, members = members.digest, inside = inside, outside = outside }
end

---@param roots number[][]
---@return tousle.Field metres to the nearest
local function distance_to(roots)
  return field.distance(literal.hair(util.map(roots, function(root)
    return { root, vector.add(root, { 0, 1e-6, 0 }) }
  end)))
end

---If the group of a hold has other strands now, makes one of those that grow where it was.
---@param hold tousle.Hold
---@param hair tousle.Value
---@return tousle.Value? hair with that group
---@return table? options that name it
---@return boolean? whether the hair had a hierarchy
function holds.regroup(hold, hair)
  local levels = levels_of(hair)
  local level = hold.level or levels
  if members_of(hair, level, hold.id).digest == hold.members then return nil end
  local bound = hold.outside[1] and distance_to(hold.outside) or 1e9
  level = math.max(1, math.min(level, levels))
  local mask = distance_to(hold.inside):below(bound)
  local options = { id = SPARE_ID, level = hold.level and level }
  return hair:group { mask = mask, level = level, id = SPARE_ID }, options, levels > 0
end

---A hold on another body.
---@param hold tousle.Hold
---@param by tousle.Carrier
---@return tousle.Hold
function holds.carry(hold, by)
  local function carry(point)
    return seats.rounded(by.point(point))
  end
  local made = util.merge(hold)
  made.inside = hold.inside and util.map(hold.inside, carry)
  made.outside = hold.outside and util.map(hold.outside, carry)
  made.strands = hold.strands
    and util.map(hold.strands, function(strand)
      return { strand[1], util.unpack(carry { util.unpack(strand, 2, 4) }) }
    end)
  return made
end

return holds
