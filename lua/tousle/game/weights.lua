-- The final skin of cards. The share of a vertex that no chain holds goes to the character's own
-- joints and morph targets, as they move the skin where its card is rooted.

local core = require "tousle.native"
local maths = require "tousle.game.maths"
local util = require "tousle.util"

local weights = {}

-- Scalp hair passes from the skin at its root to the head, over this share of the head's radius.
local HANDOVER = 0.6
local LEAST_WEIGHT, LEAST_SHIFT = 1e-3, 2e-4 -- the second is a share of that radius too

---The four joints with most weight, as `{ joint, weight }`.
---@param shares table<integer, number>
---@return number[][]
local function heaviest(shares)
  local list, total = {}, 0
  for joint, weight in pairs(shares) do
    if weight > LEAST_WEIGHT then list[#list + 1] = { joint, weight } end
  end
  table.sort(list, function(a, b)
    return a[2] > b[2] or a[2] == b[2] and a[1] < b[1]
  end)
  list = { list[1], list[2], list[3], list[4] }
  for _, hold in ipairs(list) do
    total = total + hold[2]
  end
  for _, hold in ipairs(list) do
    hold[2] = hold[2] / total
  end
  return list
end

---For each vertex, the skin that it goes with, and how fully.
---@param cards any
---@param position number[]
---@param wearer tousle.Wearer
---@param rig table
---@return tousle.SkinPoint[]
---@return number[]
local function anchors(cards, position, wearer, rig)
  local spines, points, own, shares = core.cards_spines(cards), {}, {}, {}
  local riders = wearer:riders(spines, rig, rig.skin)
  for index, spine in ipairs(spines) do
    local root, arc = #points + 1, 0
    for row, middle in ipairs(spine.points) do
      arc = arc + maths.distance(middle, spine.points[math.max(row - 1, 1)])
      for column = 1, spine.columns do
        local vertex = #own + 1
        if row == 1 or spine.cap then
          points[#points + 1] = { util.unpack(position, 3 * vertex - 2, 3 * vertex) }
        end
        own[vertex] = spine.cap and #points or root + column - 1
        shares[vertex] = riders[index] and 1 or 1 - maths.ease(arc, HANDOVER * rig.radius)
      end
    end
  end
  local found = wearer:at(points)
  return util.map(own, function(index)
    return found[index]
  end), shares
end

---@class tousle.VertexSkin
---@field holds number[][] up to four of `{ joint, weight }`, heaviest first
---@field shifts table<string, number[]> by the names of morph targets

---The names of the character's morph targets, and the weight of each at rest, by number and name.
---@param wearer tousle.Wearer
---@return string[]
---@return table<string, number>
function weights.morphs(wearer)
  local rest = {}
  local at_rest = wearer.motion and select(2, core.rig_bones(wearer.motion.rig)) or {}
  local given = at_rest[1] and core.rig_morph_names(wearer.motion.rig) or {}
  local names = util.map(at_rest, function(weight, index)
    local name = given[index] or ("morph_%d"):format(index)
    rest[name] = weight
    return name
  end)
  return names, rest
end

---@param cards any
---@param arrays table<string, number[]> theirs
---@param wearer tousle.Wearer
---@param rig table
---@param bones tousle.Skeleton
---@return tousle.VertexSkin[]
function weights.of(cards, arrays, wearer, rig, bones)
  local points, shares = anchors(cards, arrays.position, wearer, rig)
  local names, least = weights.morphs(wearer), LEAST_SHIFT * rig.radius
  return util.map(points, function(point, vertex)
    local held, body, shifts = {}, 0, {}
    for at = 4 * vertex - 3, 4 * vertex do
      local bone, weight = math.floor(arrays.bones[at]), arrays.weights[at]
      if bone > 0 and #bones.chains > 0 then
        held[bones.first + bone - 1] = weight
      else
        body = body + weight
      end
    end
    local share = body * shares[vertex]
    for _, joint in ipairs(share > 0 and util.sorted_keys(point.weights) or {}) do
      local own, weight = bones.renumbered[joint] or bones.head, share * point.weights[joint]
      held[own], body = (held[own] or 0) + weight, body - weight
    end
    held[bones.head] = (held[bones.head] or 0) + body
    for _, morph in ipairs(share > 0 and util.sorted_keys(point.shifts) or {}) do
      local shift = maths.add({ 0, 0, 0 }, point.shifts[morph], share)
      if maths.dot(shift, shift) > least * least then shifts[names[morph]] = shift end
    end
    return { holds = heaviest(held), shifts = shifts }
  end)
end

return weights
