-- Fields of what was painted on a mesh's vertices. They are sampled as `field.fn` is, but all at
-- once, by the core.

local characters = require "tousle.characters"
local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local graph = require "tousle.graph"
local task = require "tousle.graph.task"
local terms = require "tousle.field.terms"
local util = require "tousle.util"

local painted = terms.painted

---@class tousle.Format
---@field colors? fun(file: tousle.File): any the colours of its mesh's vertices, unless its rig has them

---@param mesh tousle.Value
---@param place tousle.Place
---@param options table for core.vertex_values
---@return tousle.Field
local function field_of(mesh, place, options)
  local function sample(hair)
    local all = util.merge(options, { mesh = graph.data(mesh._node) })
    return task.await(core.vertex_values(hair, all), place)
  end
  return terms.new { kind = "values", fn = sample, at_once = true }
end

---@param mesh tousle.Value
---@param channel string
---@param place tousle.Place
---@return tousle.Field
function painted.color(mesh, channel, place)
  local source = characters.trace(mesh._node).source
  local read = source.file and (formats.of(source.file.path) or {}).colors
  local colors = read
    and characters.once(source.file, "vertex colours", function()
      return read(source.file)
    end)
  local motion = characters.own_motion(source)
  return field_of(mesh, place, { channel = channel, colors = colors, rig = motion and motion.rig })
end

---@param mesh tousle.Value
---@param names string[]
---@param children boolean
---@param place tousle.Place
---@return tousle.Field
function painted.weight(mesh, names, children, place)
  local motion = characters.own_motion(characters.trace(mesh._node).source)
  if not (motion and motion.rig) then
    errors.raise(place, "the mesh has no skin weights; pass a rigged character as it was read")
  end
  ---@cast motion tousle.Motion
  local joints = util.map(names, function(name)
    return characters.find(place, "joint", name, motion.joints)
  end)
  return field_of(mesh, place, { rig = motion.rig, joints = joints, children = children })
end

return painted
