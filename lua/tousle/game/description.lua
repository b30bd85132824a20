-- What an engine's scripts need to know of a folder of hair, as plain data: hair.json. It has no
-- nulls and no lists of lists, which Unity's reader cannot take.

local paths = require "tousle.paths"
local skeleton = require "tousle.game.skeleton"
local util = require "tousle.util"

local description = {}

-- A level with a quarter of the first one's triangles takes over at this many radii of the head.
local QUARTER_AT = 80

---The levels of a set, and then its props.
---@param set tousle.CardSet
---@return table[]
function description.files(set)
  local all = { util.unpack(set.levels) }
  for _, prop in ipairs(set.props) do
    all[#all + 1] = prop
  end
  return all
end

---@param about table
---@param bones tousle.Skeleton
local function add_rig(about, bones)
  local joints = bones.joints
  about.center = bones.center and joints[bones.center].name or ""
  about.chains = util.map(bones.chains, function(chain)
    local own = util.map(chain.springs, function(spring, index)
      local joint = util.merge(spring, { name = joints[chain.first + index - 1].name })
      joint.position = nil
      return joint
    end)
    return { name = chain.name, joints = own }
  end)
  about.colliders = util.map(bones.colliders, function(shape)
    return {
      joint = joints[shape.joint].name,
      from = shape.from,
      to = shape.to,
      radius = shape.radius,
    }
  end)
end

---@param set tousle.CardSet
---@param recipe table
---@return table
function description.of(set, recipe)
  local first, up = set.levels[1].model, set.prefix ~= "" and "../" or ""
  local bones = first.skeleton or skeleton.of(first.wearer, first.rig, set.place)
  local function file(level)
    local name = up .. paths.base(level.path)
    local has_fbx = recipe.format == "glb" and recipe.fbx
    return { file = name, fbx = has_fbx and name:gsub("%w+$", "fbx") or "", triangles = level.faces }
  end
  local about = {
    generator = "Tousle",
    name = set.stem,
    joint = bones.joints[bones.head].name,
    skinned = first.skeleton ~= nil,
    own_skeleton = first.wearer.motion ~= nil,
    springs = bones.sprung,
    pivot = first.rig.pivot,
    radius = first.rig.radius,
    depth = set.cards:atlas():stats().depth or 0,
    maps = {},
    props = util.map(set.props, file),
    joints = util.map({ util.unpack(bones.joints, 1, bones.first - 1) }, function(joint)
      return { name = joint.name, role = joint.role or "" }
    end),
    materials = util.map(first.meshes, function(mesh)
      return { mesh = mesh.name, tint = mesh.material.tint, colors = mesh.material.colors == "hair" }
    end),
    levels = util.map(set.levels, function(level, index)
      local radii = index > 1
          and QUARTER_AT / 2 * math.sqrt(recipe.levels[1] / recipe.levels[index])
        or 0
      return util.merge(file(level), { distance = radii * first.rig.radius })
    end),
  }
  for sheet, name in pairs(set.maps) do
    about.maps[sheet] = up .. name
  end
  add_rig(about, bones)
  return about
end

return description
