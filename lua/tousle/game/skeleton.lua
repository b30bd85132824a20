-- The joints of a file of cards: the character's own, and the hair's chains under one of them.

local characters = require "tousle.characters"
local core = require "tousle.native"
local graph = require "tousle.graph"
local maths = require "tousle.game.maths"
local util = require "tousle.util"

local skeleton = {}

---@class tousle.Joint
---@field name string
---@field parent? integer an earlier joint
---@field position number[] in the world, at rest
---@field rotation number[]

---@class tousle.Skeleton
---@field joints tousle.Joint[]
---@field head integer the joint that the chains hang from
---@field first integer the first joint of the chains
---@field holder fun(point: number[]): integer the joint that moves the skin at a place

---The named joints of a body. Several roots get one above them all, which a skin needs.
---@param motion tousle.Motion
---@param matrix number[]
---@return tousle.Joint[]
---@return integer[] renumbered for each of the rig's joints, itself or its nearest named ancestor
local function named_joints(motion, matrix)
  local joints, renumbered, roots = {}, {}, 0
  local all = core.rig_skeleton(motion.rig, matrix)
  for index, joint in ipairs(all) do
    joint.parent = renumbered[joint.parent]
    if joint.name ~= "" then
      joints[#joints + 1], roots = joint, roots + (joint.parent and 0 or 1)
    end
    renumbered[index] = joint.name ~= "" and #joints or joint.parent
  end
  if roots < 2 then return joints, renumbered end
  for _, joint in ipairs(joints) do
    joint.parent = (joint.parent or 0) + 1
  end
  table.insert(joints, 1, { name = "hair_root", position = { 0, 0, 0 }, rotation = maths.IDENTITY })
  for index = 1, #all do
    renumbered[index] = (renumbered[index] or 0) + 1
  end
  return joints, renumbered
end

---@param body? tousle.Node
---@param rig table the cards'
---@param place tousle.Place
---@return tousle.Joint[]
---@return fun(point: number[]): integer
local function body_joints(body, rig, place)
  local source = body and characters.trace(body).source
  local motion = source and characters.own_motion(source)
  if source and motion and motion.rig then
    local convention = util.merge(motion.convention or {}, source.file and source.options)
    local joints, renumbered = named_joints(motion, characters.space(place, convention))
    local function holder(point)
      return renumbered[core.rig_holder(motion.rig, graph.data(source), point) or 0] or 1
    end
    if #joints > 0 then return joints, holder end
  end
  return { { name = rig.joint or "head", position = rig.pivot, rotation = maths.IDENTITY } }, function()
    return 1
  end
end

---@param cards tousle.Node
---@param rig table what `cards:rig()` gives
---@param place tousle.Place
---@return tousle.Skeleton
function skeleton.of(cards, rig, place)
  local joints, holder = body_joints(cards.body, rig, place)
  local names = util.map(joints, function(joint)
    return joint.name
  end)
  local head = rig.joint and characters.find(place, "joint", rig.joint, names) or holder(rig.crown)
  for number, chain in ipairs(rig.chains) do
    for index, joint in ipairs(chain) do
      joints[#joints + 1] = {
        name = ("hair_%02d_%s"):format(number, index < #chain and tostring(index) or "tip"),
        parent = index > 1 and #joints or head,
        position = joint.position,
        rotation = maths.IDENTITY,
      }
    end
  end
  return { joints = joints, head = head, first = #names + 1, holder = holder }
end

---A place in the world as a joint sees it.
---@param joint? tousle.Joint
---@param point number[]
---@return number[]
function skeleton.inside(joint, point)
  return joint and maths.unturn(joint.rotation, maths.subtract(point, joint.position)) or point
end

return skeleton
