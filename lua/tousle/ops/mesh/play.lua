-- `play`: a clip of the mesh's own, or the motion in another file.

local characters = require "tousle.characters"
local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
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

local OPTIONS = {
  clip("clip", {
    doc = "A clip's name or number, the first if absent; or the path of an .abc, .pc2, .mdd or "
      .. ".bvh file, or of numbered meshes like head.####.obj.",
  }),
  op.boolean("loop", { default = false, doc = "Repeat the clip, instead of holding its ends." }),
  op.number("speed", { default = 1, min = -1e3, max = 1e3, doc = "Seconds of clip in a second." }),
  op.seconds("offset", { default = 0, min = -1e6, max = 1e6, doc = "The clip's time at time 0." }),
  op.number("fps", { default = 24, min = 1e-3, max = 1e5, doc = "Of a .pc2 or numbered files." }),
  op.text("joint", { doc = "The joint of a .bvh file that carries the mesh." }),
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
    if file and formats.of(file.path).rigid then return carry(mesh, file, options) end
    if options.joint or options.pivot then
      errors.raise(
        op.place(),
        "'joint' and 'pivot' go with a .bvh file; for a prop, see mesh:joint"
      )
    end
    return limit.deform(mesh, deform.call, options)
  end,
}
