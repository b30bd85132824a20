-- Readings of a character's clips and of its animated joints.

local characters = require "tousle.characters"
local core = require "tousle.native"
local errors = require "tousle.errors"
local humanoid = require "tousle.characters.humanoid"
local op = require "tousle.graph.op"
local playback = require "tousle.characters.playback"
local readings = require "tousle.graph.readings"
local task = require "tousle.graph.task"
local util = require "tousle.util"

---@param node tousle.Node
---@return tousle.Motion?
local function own_motion(node)
  return characters.own_motion(characters.trace(node).source)
end

readings.define(
  "mesh",
  "clips()",
  "A list of `{ name, start, duration }`: the clips that came with the mesh, in seconds.",
  function(_, _, value)
    return characters.describe(own_motion(value._node)).clips
  end
)

readings.define("mesh", "joints()", "The names of its joints, parents first.", function(_, _, value)
  return characters.describe(own_motion(value._node)).joints
end)

readings.define(
  "mesh",
  "humanoid()",
  "The name of the joint in each role of a human body, such as `head` and `leftUpperArm`.",
  function(_, _, value)
    local motion, names = own_motion(value._node), {}
    for role, joint in pairs(humanoid.roles(motion)) do
      names[role] = motion and motion.joints[joint]
    end
    return names
  end
)

---A joint by its name, or else by its role.
---@param place tousle.Place
---@param motion? tousle.Motion
---@param name string
---@return integer
local function find_joint(place, motion, name)
  local ok, found = pcall(characters.find, place, "joint", name, motion and motion.joints or {})
  return ok and found or humanoid.roles(motion)[name] or error(found, 0)
end

---@param node tousle.Node
---@param joint integer
---@param seconds? number
---@param place tousle.Place
---@return { position: number[], rotate: number[] }
local function locate(node, joint, seconds, place)
  local lineage = characters.trace(node, seconds)
  local source, playing = lineage.source, lineage.playing
  local motion = assert(characters.own_motion(source))
  if playing and playing.cache_file and not playing.cache_file.skeletal then
    errors.raise(place, "this mesh is playing a cache, which moves its vertices and no joints")
  end
  local options = playing and playback.moment(playing, lineage.seconds)
    or { space = characters.space(place, motion.convention, source.file and source.options) }
  options.joint, options.moves = joint, {}
  for _, move in ipairs(lineage.moves) do
    for _, vector in ipairs { move.translate, move.pivot, move.rotate } do
      for axis = 1, 3 do
        table.insert(options.moves, vector[axis])
      end
    end
  end
  return task.now(
    core.rig_joint((playing and playback.of(playing).motion or motion).rig, options),
    place
  )
end

readings.define(
  "mesh",
  "joint(name)",
  "`{ position, translate, rotate, pivot }` of a joint. The first three are functions of seconds, "
    .. "and the last three are what `move` takes to carry another mesh on the joint.",
  function(_, place, value, name)
    op.check_one(op.text("name", {}), name, "name", place)
    local node = value._node
    local joint = find_joint(place, own_motion(node), name)
    local pivot = locate(node, joint, nil, place).position
    local function at(seconds)
      seconds = op.check_one(op.seconds("seconds", {}), seconds or node.start, "seconds", place)
      return task.finish(function()
        return locate(node, joint, seconds, place)
      end)
    end
    return {
      pivot = util.merge(pivot),
      position = function(seconds)
        return at(seconds).position
      end,
      rotate = function(seconds)
        return at(seconds).rotate
      end,
      translate = function(seconds)
        return util.map(at(seconds).position, function(part, axis)
          return part - pivot[axis]
        end)
      end,
    }
  end
)
