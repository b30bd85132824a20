-- `play`: a clip of the mesh's own, or the motion in another file.

local characters = require "tousle.characters"
local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local graph = require "tousle.graph"
local limit = require "tousle.groom.limit"
local op = require "tousle.graph.op"
local playback = require "tousle.characters.playback"
local space = require "tousle.io.space"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local clip = op.type("string or integer", function(_, value, path, place)
  local as = type(value) == "number" and op.integer(path, { min = 1 }) or op.text(path, {})
  return as.check(as, value, path, place)
end)

local map = op.type("table of names", function(_, value, path, place)
  local sound = util.is_plain(value)
  for joint, source in pairs(sound and value or {}) do
    sound = sound and type(joint) == "string" and type(source) == "string"
  end
  if not sound then errors.raise(place, "'%s' must be like { head = \"Kopf\" }", path) end
  return util.merge(value)
end)

local OPTIONS = {
  clip("clip", {
    doc = "A clip's name or number, the first if absent; or the path of an .fbx, .glb, .gltf, .bvh, "
      .. ".abc, .pc2 or .mdd file, or of numbered meshes like head.####.obj.",
  }),
  clip("take", { doc = "The name or number of a clip in that FBX or glTF file." }),
  map("map", {
    doc = "A table from the mesh's joints or roles to the joints of the clip's file that "
      .. "drive them.",
  }),
  op.boolean("loop", { default = false, doc = "Repeat the clip, instead of holding its ends." }),
  op.number(
    "speed",
    { default = 1, min = -1e3, max = 1e3, doc = "The playback speed: 2 is twice as fast." }
  ),
  op.seconds("offset", { default = 0, min = -1e6, max = 1e6, doc = "The clip's time at time 0." }),
  op.number("fps", {
    default = 24,
    min = 1e-3,
    max = 1e5,
    doc = "The frame rate of a .pc2 file or of numbered files.",
  }),
  op.text("joint", { doc = "The joint of a .bvh file that carries the mesh rigidly." }),
  op.vector(
    "pivot",
    { unit = "m", doc = "Where that joint is in the mesh; the origin if absent." }
  ),
  space.unit,
  space.up,
  space.facing,
  space.handed,
}

local deform = op.define {
  name = "playback",
  doc = "Deform a mesh by a clip.",
  input = "mesh",
  hidden = true,
  role = "playback",
  keeps = { "vertices" },
  options = OPTIONS,
  poses = true,
  prepare = playback.prepare,
  key = playback.key,
  evaluate = playback.evaluate,
}

---A mesh that rides on one joint of a bare skeleton, starting from where it stands.
---@param mesh tousle.Value
---@param file tousle.File
---@param options table
---@return tousle.Value
local function carry(mesh, file, options)
  local motion, joint, first
  local function place(seconds)
    local moment = {
      clip = 1,
      joint = joint,
      seconds = characters.clock(motion.clips[1], options, seconds),
      space = characters.space(file, options),
      moves = {},
    }
    return task.now(core.rig_joint(motion.rig, moment), file)
  end
  local function since_start(seconds)
    if not first then
      motion = formats.of(file.path).motion(file, options)
      joint = characters.find(file, "joint", options.joint or "head", motion.joints)
      first = place(0).position
    end
    return place(seconds)
  end
  return mesh:move {
    pivot = options.pivot,
    rotate = function(seconds)
      return since_start(seconds).rotate
    end,
    translate = function(seconds)
      return util.map(since_start(seconds).position, function(part, axis)
        return part - first[axis]
      end)
    end,
  }
end

-- A skeleton of fewer joints is a bust's or a prop's, which nobody expects to walk.
local FEWEST_IN_A_BODY = 12

---Whether a motion capture drives the mesh's own skeleton. If not, it carries the mesh rigidly.
---@param mesh tousle.Node
---@param file tousle.File
---@param options table
---@return boolean
local function drives(mesh, file, options)
  if options.joint or options.pivot then return false end
  if options.map then return true end
  local source = characters.trace(mesh).source
  local format = source.file and formats.of(source.file.path)
  if not (format and format.skeletal) or graph.upstream(mesh, "playback", "pose") then
    return false
  end
  return task.finish(function()
    local it, why = playback.retargeted(mesh, file, options)
    if
      not it and #characters.describe(characters.own_motion(source)).joints >= FEWEST_IN_A_BODY
    then
      local text = "carries the mesh rigidly, since %s; pair the joints in 'map', or give 'joint'"
      errors.warn(file, text:format(why))
    end
    return it ~= nil
  end)
end

return op.define {
  name = "play",
  doc = 'Animate a mesh by a skeletal, morph or cached clip, as in `mesh:play "Run"`.',
  input = "mesh",
  options = OPTIONS,
  adapt = function(given)
    if given.clip == nil then
      given.clip, given[1] = given[1], nil
    end
    return given
  end,
  expand = function(mesh, options)
    local file = playback.file(options.clip, op.place())
    if (options.take or options.map) and not (file and file.skeletal) then
      errors.raise(op.place(), "'take' and 'map' go with the path of an FBX, glTF or BVH file")
    elseif
      file
      and formats.of(file.path).rigid
      and not drives(limit.cage(mesh._node), file, options)
    then
      return carry(mesh, file, options)
    end
    if options.joint or options.pivot then
      errors.raise(
        op.place(),
        "'joint' and 'pivot' go with a .bvh file; for a prop, see mesh:joint"
      )
    end
    return limit.deform(mesh, deform.call, options)
  end,
}
