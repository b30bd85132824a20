-- The joints of a file of cards: the character's own, and the hair's chains under them.

local characters = require "tousle.characters"
local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local humanoid = require "tousle.characters.humanoid"
local maths = require "tousle.game.maths"
local skin = require "tousle.game.skin"
local util = require "tousle.util"

local skeleton = {}

---@class tousle.Joint
---@field name string
---@field parent? integer an earlier joint
---@field position number[] in the world, at rest
---@field rotation number[]
---@field scale number
---@field role? string its place in a humanoid
---@field plain? boolean it only holds the skeleton, and is no joint of the skin

---@class tousle.Skeleton
---@field joints tousle.Joint[]
---@field head integer the joint that holds the crown
---@field first integer the first joint of the chains
---@field renumbered table<integer, integer> for each of the rig's joints, the one that stands for it
---@field chains { name: string, first: integer, springs: table[] }[]
---@field colliders { joint: integer, from: number[], to: number[], radius: number }[]
---@field center? integer
---@field sprung boolean

---What `cards:rig()` gives: the core's numbers, with the names that the operators were given.
---@param cards tousle.Node
---@return table
function skeleton.rig(cards)
  local rig = core.cards_rig(graph.data(cards))
  local bones = (graph.upstream(cards, "bones") or {}).options or {}
  local springs = (graph.upstream(cards, "springs") or {}).options or {}
  for _, chain in ipairs(rig.chains) do
    local group = (bones.chains or {})[chain.group] or {}
    chain.name, chain.joint, chain.asked = group.name, group.joint, bones.chains and true
  end
  local owner = graph.upstream(cards, function(node)
    return node.op.role == "springs" and node.options.colliders
  end)
  for _, capsule in ipairs(rig.capsules) do
    capsule.joint = capsule.given and owner and owner.options.colliders[capsule.given].joint
  end
  rig.joint, rig.skin, rig.center = bones.joint, bones.skin, springs.center
  return rig
end

---Which of a rig's nodes are the joints of its skin, and not its meshes, props, lights or cameras.
---@param wearer tousle.Wearer
---@return table<integer, boolean>
local function skin_joints(wearer)
  local rig, all = wearer.motion.rig, wearer.joints
  local holds, is_mesh, is_prop, chosen = core.rig_bones(rig), {}, {}, {}
  for _, name in ipairs(core.mesh_info(wearer.motion.mesh or wearer.mesh).objects) do
    is_mesh[name] = true
  end
  for _, joint in ipairs(core.rig_cameras(rig)) do
    is_prop[joint] = true
  end
  for index = #all, 1, -1 do
    local joint, hold = all[index], holds[index]
    chosen[index] = hold and (hold ~= "rigid" or not is_mesh[joint.name] and joint.name ~= "")
    is_prop[index] = not chosen[index] and (is_prop[index] or hold ~= nil)
    if is_prop[index] and joint.parent then is_prop[joint.parent] = true end
  end
  -- FBX lists only the joints that have weights, so the bare ones below them count too.
  for index, joint in ipairs(all) do
    if holds[joint.parent] == "bound" and not (holds[index] or is_prop[index]) then
      chosen[index], holds[index] = true, "bound"
    end
  end
  -- A body of rigid parts has no other joints than those parts.
  local skinned = false
  for _, is_joint in pairs(chosen) do
    skinned = skinned or is_joint
  end
  return skinned and chosen or holds
end

---The skin's joints, and the named nodes above them. Several roots get one node above them all.
---@param wearer tousle.Wearer
---@return tousle.Joint[]
---@return table<integer, integer> renumbered
local function own_joints(wearer)
  local all, chosen, needed, roles = wearer.joints, skin_joints(wearer), {}, {}
  for index = #all, 1, -1 do
    needed[index] = needed[index] or chosen[index]
    if needed[index] and all[index].parent then needed[all[index].parent] = true end
  end
  local found = humanoid.roles(wearer.motion)
  for _, role in ipairs(util.sorted_keys(found)) do
    roles[found[role]] = role
  end
  local joints, renumbered, roots = {}, {}, 0
  for index, node in ipairs(all) do
    renumbered[index] = renumbered[node.parent]
    if needed[index] and node.name ~= "" then
      local parent = joints[renumbered[index]]
      local joint, scale = util.merge(node), parent and parent.scale or 1
      joint.parent, joint.role, joint.rotation =
        renumbered[index], roles[index], maths.unit(node.rotation)
      joint.plain = not chosen[index]
      if joint.scale < 1e-9 or math.abs(joint.scale / scale - 1) < 1e-4 then joint.scale = scale end
      joints[#joints + 1], renumbered[index], roots =
        joint, #joints + 1, roots + (parent and 0 or 1)
    end
  end
  if roots < 2 then return joints, renumbered end
  for _, joint in ipairs(joints) do
    joint.parent = (joint.parent or 0) + 1
  end
  local root = { name = "hair_root", position = { 0, 0, 0 }, rotation = maths.IDENTITY, scale = 1 }
  table.insert(joints, 1, util.merge(root, { plain = true }))
  for index, number in pairs(renumbered) do
    renumbered[index] = number + 1
  end
  return joints, renumbered
end

---A joint by its name, or else by its role.
---@param joints tousle.Joint[]
---@param name string
---@param place tousle.Place
---@return integer
local function find(joints, name, place)
  local names, by_role = {}, nil
  for index, joint in ipairs(joints) do
    names[index], by_role = joint.name, by_role or joint.role == name and index
  end
  local ok, found = pcall(characters.find, place, "joint", name, names)
  return ok and found or by_role or error(found, 0)
end

---@param bones tousle.Skeleton
---@param rig table
---@param holders integer[] the joint that moves the skin at each chain's root
---@param place tousle.Place
local function add_chains(bones, rig, holders, place)
  local joints, taken, sizes, counts = bones.joints, {}, {}, {}
  for _, joint in ipairs(joints) do
    taken[joint.name] = true
  end
  for _, chain in ipairs(rig.chains) do
    sizes[chain.name or ""] = (sizes[chain.name or ""] or 0) + 1
  end
  for number, chain in ipairs(rig.chains) do
    local group = chain.name or ""
    counts[group] = (counts[group] or 0) + 1
    local name = "hair" .. (chain.name and "_" .. group or "")
    if not chain.name or sizes[group] > 1 then name = ("%s_%02d"):format(name, counts[group]) end
    while taken[name .. "_1"] do
      name = name .. "x"
    end
    local on_face = chain.asked and skin.is_under(joints, holders[number], bones.head)
    local parent = chain.joint and find(joints, chain.joint, place)
      or not rig.joint and on_face and holders[number]
      or bones.head
    if bones.center and not skin.is_under(joints, parent, bones.center) then
      errors.raise(place, "the center '%s' must be a joint that the chains hang below", rig.center)
    end
    bones.chains[number], taken[name .. "_1"] =
      { name = name, first = #joints + 1, springs = chain }, true
    for index, joint in ipairs(chain) do
      joints[#joints + 1] = {
        name = ("%s_%s"):format(name, index < #chain and tostring(index) or "tip"),
        parent = index > 1 and #joints or parent,
        position = joint.position,
        rotation = maths.IDENTITY,
        scale = joints[parent].scale, -- Blender's bones cannot differ in scale at rest
      }
    end
  end
end

---@param joints tousle.Joint[]
---@param index integer
---@return boolean whether it has no siblings
local function is_alone(joints, index)
  for other, joint in ipairs(joints) do
    if other ~= index and joint.parent == joints[index].parent then return false end
  end
  return true
end

---@param wearer tousle.Wearer
---@param rig table what `cards:rig()` gives
---@param place tousle.Place
---@return tousle.Skeleton
function skeleton.of(wearer, rig, place)
  local joints, renumbered = {}, {}
  if wearer.motion then
    joints, renumbered = own_joints(wearer)
  end
  if #joints == 0 then
    joints[1] =
      { name = rig.joint or "head", position = rig.pivot, rotation = maths.IDENTITY, scale = 1 }
  end
  -- Only the one line of nodes that is above all the joints stays out of the skin.
  local fallback = 1
  while joints[fallback].plain and joints[fallback + 1] and is_alone(joints, fallback) do
    fallback = fallback + 1
  end
  for index = fallback, #joints do
    joints[index].plain = nil
  end
  for index, number in pairs(renumbered) do
    if joints[number].plain then renumbered[index] = nil end
  end
  local function holders(points)
    return util.map(wearer:at(points), function(point)
      return renumbered[skin.holder(point)] or fallback
    end)
  end
  local bones = { joints = joints, renumbered = renumbered, first = #joints + 1, chains = {} }
  bones.head = rig.joint and find(joints, rig.joint, place) or holders({ rig.crown })[1]
  bones.center = rig.center and find(joints, rig.center, place)
  bones.sprung = rig.chains[1] ~= nil and rig.chains[1][1].stiffness ~= nil
  bones.colliders = util.map(rig.capsules, function(capsule)
    local joint = capsule.joint and find(joints, capsule.joint, place)
    return util.merge(capsule, { joint = joint or holders({ capsule.anchor })[1] })
  end)
  local roots = util.map(rig.chains, function(chain)
    return chain[1].position
  end)
  add_chains(bones, rig, holders(roots), place)
  for index = 1, #joints do -- a joint that the artist names joins the skin, and so do those below it
    local parent = joints[joints[index].parent]
    if index == bones.head or parent and not parent.plain then joints[index].plain = nil end
  end
  return bones
end

---A place in the world as a joint sees it.
---@param joint? tousle.Joint
---@param point number[]
---@return number[]
function skeleton.inside(joint, point)
  if not joint then return point end
  local turned = maths.unturn(joint.rotation, maths.subtract(point, joint.position))
  return maths.add({ 0, 0, 0 }, turned, 1 / joint.scale)
end

---A joint as its parent sees it.
---@param joints tousle.Joint[]
---@param index integer
---@param turn? number[] its rotation from rest, about the world's axes
---@return number[] translation
---@return number[] rotation
---@return number scale
function skeleton.relative(joints, index, turn)
  local joint = joints[index]
  local parent = joints[joint.parent]
  local rotation = maths.multiply(turn or maths.IDENTITY, joint.rotation)
  if parent then rotation = maths.multiply(maths.inverse(parent.rotation), rotation) end
  return skeleton.inside(parent, joint.position),
    maths.unit(rotation),
    joint.scale / (parent and parent.scale or 1)
end

---A joint's matrix in the world, or the inverse, column after column.
---@param joint tousle.Joint
---@param inverse? boolean
---@return number[]
function skeleton.matrix(joint, inverse)
  local numbers = {}
  for column = 1, 4 do
    local axis = { 0, 0, 0, 0 }
    axis[column] = inverse and 1 / joint.scale or joint.scale
    local part = (inverse and maths.unturn or maths.turn)(joint.rotation, axis)
    if column == 4 then part = inverse and skeleton.inside(joint, { 0, 0, 0 }) or joint.position end
    for row = 1, 4 do
      numbers[#numbers + 1] = part[row] or column == 4 and 1 or 0
    end
  end
  return numbers
end

return skeleton
