-- Alembic: Curves as hair, and PolyMesh or SubD as a mesh; still or moving, in both directions.

local characters = require "tousle.characters"
local core = require "tousle.native"
local op = require "tousle.graph.op"
local space = require "tousle.io.space"
local stream = require "tousle.io.writers.abc"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local BEFORE_ALL = -1e300

---@param file tousle.File
---@return { index: any, times: number[], clips: tousle.Clip[] }
local function archive(file)
  return characters.once(file, "abc", function()
    local index = task.await(core.abc_index { path = file.path }, file)
    local times = core.abc_times(index)
    return { index = index, times = times, clips = characters.clips_over(times) }
  end)
end

---@param file tousle.File
---@return tousle.Motion
local function motion(file)
  local opened = archive(file)
  return {
    clips = opened.clips,
    pose = function(moment)
      return core.abc_pose(opened.index, util.merge(moment, { path = file.path }))
    end,
  }
end

---@param file tousle.File
---@return tousle.Recording
local function open_mesh(file)
  local opened, first = archive(file), nil
  return {
    times = opened.times,
    sample = function(index)
      first = first or task.await(core.abc_mesh(opened.index, { path = file.path }), file)
      if index == 1 then return first end
      local moment = { seconds = opened.times[index], space = characters.UNCHANGED, rest = first }
      return task.await(core.abc_pose(opened.index, util.merge(moment, { path = file.path })), file)
    end,
  }
end

---@param file tousle.File
---@return tousle.Recording
local function open_hair(file)
  local opened = archive(file)
  return {
    times = opened.times,
    sample = function(index)
      local options = { path = file.path, seconds = opened.times[index] or BEFORE_ALL }
      return task.await(core.abc_hair(opened.index, options), file)
    end,
  }
end

---@param file tousle.File
---@return tousle.Cameras
local function cameras(file)
  local opened = archive(file)
  local found = core.abc_cameras(opened.index)
  return {
    names = util.map(found, function(camera)
      return camera.name
    end),
    clips = opened.clips,
    view = function(moment)
      local own = { path = file.path, camera = found[moment.camera].number }
      return core.abc_view(opened.index, util.merge(moment, own))
    end,
  }
end

---@type tousle.Format
return {
  open = { hair = open_hair, mesh = open_mesh },
  stream = { hair = stream, mesh = stream },
  velocities = true,
  cubic = true,
  options = {
    util.merge(space.unit, {
      name = "width_unit",
      doc = "The unit of the standard `width`, if it is not that of the points.",
    }),
    op.boolean("one_anchor", {
      default = false,
      doc = "Never animate the transform, although points that travel over 128 m are then rounded.",
    }),
    op.choice("uvs", { "curve", "point" }, {
      default = "curve",
      doc = "Whether the standard `uv` has a root's UV for each curve or for each point.",
    }),
  },
  cameras = cameras,
  motion = motion,
  own_motion = true,
}
