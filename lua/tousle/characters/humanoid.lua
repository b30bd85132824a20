-- Which joint of a skeleton is which part of a body. Roles have VRM's names, such as `head` and
-- `leftUpperArm`. A VRM file states them; in other files they are found from the joints' names.

local characters = require "tousle.characters"
local core = require "tousle.native"
local util = require "tousle.util"

local humanoid = {}

---@class tousle.RigJoint
---@field name string empty for a helper that nobody made
---@field parent? integer
---@field role? string as the file states it
---@field position number[]
---@field rotation number[] a quaternion
---@field scale number

---@alias tousle.Roles table<string, integer>

-- Each role takes the first of its words that a joint still has. The order settles the words with
-- two meanings: a "leg" is the lower one unless there is a calf, and a "shoulder" is the collarbone
-- unless there is no other upper arm.
local MIDDLE = {
  { "hips", "hips pelvis hip" },
  { "head", "head" },
  { "neck", "neck necklower lowerneck necktwist" },
  { "jaw", "jaw mjaw jawroot lowerjaw" },
}
local SIDED = {
  { "Hand", "wrist hand palm" },
  { "LowerArm", "forearm lowerarm lowarm armlower elbow" },
  { "UpperArm", "upperarm uparm armupper arm shldr shoulder" },
  { "Shoulder", "clavicle collar collarbone shoulder" },
  { "Toes", "toebase toes toe ball" },
  { "Foot", "ankle foot" },
  { "LowerLeg", "lowerleg lowleg leglower calf shin knee leg" },
  { "UpperLeg", "upperleg upleg legupper thigh leg hip" },
  { "Eye", "eye" },
}
-- Limbs whose joints all have one word, and differ by a number.
local NUMBERED =
  { arm = { "UpperArm", "LowerArm", "Hand" }, leg = { "UpperLeg", "LowerLeg", "Foot", "Toes" } }

local SIDES = { l = "left", left = "left", r = "right", right = "right" }
local IGNORED = {}
for word in
  ("b base bend bind bip bn bone c cc def j jnt joint mixamorig sk skeleton valvebiped"):gmatch(
    "%S+"
  )
do
  IGNORED[word] = true
end

---@type table<string, boolean> every role that can be found by name
humanoid.ROLES = {}
for _, entry in ipairs(MIDDLE) do
  humanoid.ROLES[entry[1]] = true
end
for _, entry in ipairs(SIDED) do
  humanoid.ROLES["left" .. entry[1]], humanoid.ROLES["right" .. entry[1]] = true, true
end

---The names without what exporters put before them: "mixamorig:", "Armature|", or a first word that
---most of them share, such as "Bip01 ".
---@param joints tousle.RigJoint[]
---@return string[]
function humanoid.bare_names(joints)
  local uses, named = {}, 0
  local names = util.map(joints, function(joint)
    local name = joint.name:match("^.*[:|](.+)") or joint.name
    name = name:match("^mixamorig%d*_?(.+)") or name
    local prefix = name:match("^[^ _-]+[ _-]") or ""
    uses[prefix], named = (uses[prefix] or 0) + 1, named + (name == "" and 0 or 1)
    return name
  end)
  return util.map(names, function(name)
    local prefix = name:match("^[^ _-]+[ _-]") or ""
    local shared = uses[prefix] > math.max(named / 2, 2) and not SIDES[prefix:sub(1, -2):lower()]
    return shared and name:sub(#prefix + 1) or name
  end)
end

---A name's side and the rest of its words, such as "left upperarm".
---@param name string
---@return string
local function meaning(name)
  local side, words = "", ""
  for word in name:gsub("(%l)(%u)", "%1 %2"):gsub("(%u)(%u%l)", "%1 %2"):lower():gmatch("%a+") do
    if SIDES[word] then
      side = SIDES[word]
    elseif not IGNORED[word] then
      words = words .. word
    end
  end
  local joined, rest = words:match("^(left)(.+)")
  if not joined then
    joined, rest = words:match("^(right)(.+)")
  end
  return (joined or side) .. " " .. (rest or words)
end

---The joints that have each meaning, parents first. Of a Rigify rig, only those that deform count.
---@param joints tousle.RigJoint[]
---@return table<string, integer[]>
local function by_meaning(joints)
  local found, rigify = {}, false
  for _, joint in ipairs(joints) do
    rigify = rigify or joint.name:find("^DEF%-.*thigh") ~= nil
  end
  for index, name in ipairs(humanoid.bare_names(joints)) do
    if not rigify or joints[index].name:find("^DEF%-") then
      local key = meaning(name)
      found[key] = found[key] or {}
      table.insert(found[key], index)
    end
  end
  return found
end

---@param joints tousle.RigJoint[]
---@return tousle.Roles
local function from_names(joints)
  local found, roles = by_meaning(joints), {}
  local function assign(role, side, words)
    for word in words:gmatch("%S+") do
      local key = side .. " " .. word
      if found[key] and not roles[role] then
        roles[role], found[key] = found[key][1], nil
      end
    end
  end
  for _, side in ipairs { "left", "right" } do
    for word, parts in pairs(NUMBERED) do
      local chain = found[side .. " " .. word] or {}
      for index, part in ipairs(#chain >= 3 and parts or {}) do
        roles[side .. part] = chain[index]
      end
    end
    for _, entry in ipairs(SIDED) do
      assign(side .. entry[1], side, entry[2])
    end
  end
  -- With no joint named for it, the head ends a numbered neck, or Rigify's spine of seven.
  local necks, spine = found[" neck"] or {}, found[" spine"] or {}
  if not found[" head"] and #necks >= 2 then
    roles.head = necks[#necks]
  elseif not found[" head"] and #spine == 7 and roles.leftUpperLeg then
    roles.hips, roles.neck, roles.head = spine[1], spine[5], spine[7]
  end
  for _, entry in ipairs(MIDDLE) do
    assign(entry[1], "", entry[2])
  end
  return roles
end

---The joint in each role that a motion's skeleton has.
---@param motion? tousle.Motion
---@return tousle.Roles
function humanoid.roles(motion)
  local joints = motion and motion.rig and core.rig_skeleton(motion.rig, characters.UNCHANGED) or {}
  local stated = {}
  for index, joint in ipairs(joints) do
    if joint.role then stated[joint.role] = index end
  end
  return stated.hips and stated or util.merge(from_names(joints), stated)
end

return humanoid
