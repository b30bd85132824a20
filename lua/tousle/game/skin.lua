-- The skin under cards: the joints and morph targets that move it, and which cards simply ride on it.

local characters = require "tousle.characters"
local core = require "tousle.native"
local graph = require "tousle.graph"
local humanoid = require "tousle.characters.humanoid"
local limit = require "tousle.groom.limit"
local maths = require "tousle.game.maths"
local util = require "tousle.util"

local skin = {}

-- As shares of the head's radius: a card is short below SHORT, and is rooted in the skin within
-- ROOTED. The face is in front of the head's middle and below CHEEK; below JAW, it has no scalp.
-- Hair that grows off the head is fur, unless it is as long as a MANE.
local SHORT, ROOTED, CHEEK, JAW, MANE = 0.4, 0.15, -0.2, -0.6, 2

---One card, as `core.cards_spines` gives it.
---@class tousle.Spine
---@field first integer
---@field columns integer
---@field layer string
---@field cap boolean
---@field solid boolean
---@field points number[][]
---@field strengths number[]

---@class tousle.SkinPoint
---@field distance number
---@field weights table<integer, number> by the rig's joints
---@field shifts table<integer, number[]> by its morph targets

---@class tousle.Wearer
---@field mesh? any
---@field motion? tousle.Motion only if it has a rig
---@field space? number[]
---@field joints table[] all the rig's, as `core.rig_skeleton` gives them
local Wearer = {}
Wearer.__index = Wearer

---@param body? tousle.Node
---@param place tousle.Place
---@return tousle.Wearer
function skin.wearer(body, place)
  local wearer = setmetatable({ joints = {} }, Wearer)
  if not body then return wearer end
  local source = characters.trace(body).source
  if limit.cage(source) ~= source then return skin.wearer(limit.cage(source), place) end
  local motion = characters.own_motion(source)
  wearer.mesh = graph.data(body)
  if motion and motion.rig then
    wearer.motion = motion
    wearer.space = characters.space(place, motion.convention, source.file and source.options)
    wearer.joints = core.rig_skeleton(motion.rig, wearer.space)
  end
  return wearer
end

---The skin that is nearest to each point.
---@param points number[][]
---@return tousle.SkinPoint[]
function Wearer:at(points)
  local hits, wanted = self.mesh and core.mesh_nearest(self.mesh, points) or {}, {}
  for _, hit in ipairs(hits) do
    for _, vertex in ipairs(hit.vertices) do
      wanted[vertex] = true
    end
  end
  local weights, shifts = {}, {}
  if self.motion then
    weights, shifts = core.rig_vertices(self.motion.rig, self.space, wanted)
  end
  return util.map(points, function(_, index)
    local hit = hits[index] or { vertices = {}, distance = 0 }
    local found = { distance = hit.distance, weights = {}, shifts = {} }
    for corner, vertex in ipairs(hit.vertices) do
      for joint, weight in pairs(weights[vertex] or {}) do
        found.weights[joint] = (found.weights[joint] or 0) + weight * hit.shares[corner]
      end
      for morph, shift in pairs(shifts[vertex] or {}) do
        found.shifts[morph] =
          maths.add(found.shifts[morph] or { 0, 0, 0 }, shift, hit.shares[corner])
      end
    end
    return found
  end)
end

---The joint with most hold on some skin.
---@param point tousle.SkinPoint
---@return integer?
function skin.holder(point)
  local best, most = nil, 0
  for joint, weight in pairs(point.weights) do
    if weight > most or weight == most and best and joint < best then
      best, most = joint, weight
    end
  end
  return best
end

---Whether a joint is another, or hangs from it.
---@param joints { parent?: integer }[]
---@param joint? integer
---@param other? integer
---@return boolean
function skin.is_under(joints, joint, other)
  while joint and joint ~= other do
    joint = joints[joint].parent
  end
  return joint ~= nil
end

---@param points number[][]
---@return number
local function length_of(points)
  local length = 0
  for row = 2, #points do
    length = length + maths.distance(points[row - 1], points[row])
  end
  return length
end

---Which cards ride on the skin alone: caps, short cards, and the layers that are not on the scalp.
---@param spines tousle.Spine[]
---@param rig { pivot: number[], radius: number, crown: number[] }
---@param named? string[] layers that are known to
---@return boolean[]
function Wearer:riders(spines, rig, named)
  local points = util.map(spines, function(spine)
    return spine.points[1]
  end)
  points[#points + 1] = rig.crown
  local roots, votes = self:at(points), {}
  local head = humanoid.roles(self.motion).head or skin.holder(roots[#roots])
  local riders = util.map(spines, function(spine, index)
    local rooted = roots[index].distance < ROOTED * rig.radius
    local arm, joint = maths.subtract(spine.points[1], rig.pivot), skin.holder(roots[index])
    local height = arm[3] > 0 and arm[2] / rig.radius or 0
    local length = length_of(spine.points) / rig.radius
    local elsewhere = length < MANE
      and joint
      and head
      and joint ~= self.joints[head].parent
      and not skin.is_under(self.joints, joint, head)
    local off_scalp = rooted and (height < CHEEK or elsewhere)
    votes[spine.layer] = (votes[spine.layer] or 0) + (off_scalp and 1 or -1)
    return rooted and (height < JAW or length < SHORT)
  end)
  for _, layer in ipairs(named or {}) do
    votes[layer] = 1
  end
  return util.map(spines, function(spine, index)
    return spine.cap or riders[index] or votes[spine.layer] > 0
  end)
end

return skin
