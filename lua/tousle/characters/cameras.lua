-- `tousle.camera`: a shot's camera from a scene file, in the form that `render` and shots take.

local characters = require "tousle.characters"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local math = require "tousle.math"
local op = require "tousle.graph.op"
local script = require "tousle.script"
local space = require "tousle.io.space"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local cameras = {}

---@class tousle.Cameras
---@field names string[]
---@field clips tousle.Clip[]
---@field convention? tousle.Convention
---@field view fun(moment: { camera: integer, clip?: integer, seconds: number, space: number[] }): any a job

---@class tousle.Format
---@field cameras? fun(file: tousle.File): tousle.Cameras

---@type tousle.Option[]
cameras.options = {
  op.text("name", { doc = "Which camera; needed if the file has several." }),
  op.text("take", { doc = "The clip that moves it; if absent, the first that does." }),
  op.seconds("offset", { default = 0, min = -1e6, max = 1e6, doc = "The file's time at time 0." }),
  op.number("aspect", {
    min = 0.01,
    max = 100,
    doc = "The picture's width over its height, which is then fitted inside an Alembic camera's film.",
  }),
  op.length("distance", { default = 1, min = 1e-6, doc = "How far ahead of it `target` is." }),
  space.unit,
  space.up,
  space.facing,
  space.handed,
}

---An Alembic camera is named by its path, and is found by any name on that.
---@param file tousle.File
---@param names string[]
---@param name? string
---@return integer
local function choose_camera(file, names, name)
  if #names == 0 then
    errors.raise(file, "has no camera; export it again with one")
  elseif not name and #names > 1 then
    errors.raise(file, "has the cameras '%s'; give one as 'name'", table.concat(names, "', '"))
  end
  for _, ending in ipairs(name and { "/\0", "/" } or {}) do
    for index, path in ipairs(names) do
      if ("/" .. path .. "/\0"):find("/" .. name .. ending, 1, true) then return index end
    end
  end
  return name and characters.find(file, "camera", name, names) or 1
end

---Blender writes a clip for each object that moves, so the first clip need not be the camera's.
---@param clips tousle.Clip[]
---@param view fun(clip?: integer, seconds: number): table
---@return integer?
local function moving_clip(clips, view)
  local function text(clip, seconds)
    local it = view(clip, seconds)
    return table.concat(it.position, " ") .. table.concat(it.forward, " ") .. it.up[1] .. it.fov
  end
  for index, clip in ipairs(#clips > 1 and clips or {}) do
    for _, share in ipairs { 0.17, 0.41, 0.73, 1 } do
      if text(index, clip.start + share * clip.duration) ~= text(index, clip.start) then
        return index
      end
    end
  end
  return clips[1] and 1
end

---@param path string
---@param given? table
---@param place tousle.Place
---@param offset_in? fun(clip: tousle.Clip): number the `offset`, once its clip is known
---@return { position: function, target: function, up: function, fov: function }
function cameras.open(path, given, place, offset_in)
  op.check_one(op.text("path", {}), path, "path", place)
  local options = op.check(place, cameras.options, given)
  local file = { path = script.locate(path), where = place.where, label = path }
  local format = formats.of(file.path) or {}
  if not format.cameras then
    errors.raise(file, "cannot read a camera in this format; use .abc, .fbx, .glb or .gltf")
  end
  local found = task.finish(function()
    return format.cameras(file)
  end)
  local camera = choose_camera(file, found.names, options.name)
  local matrix = characters.space(place, found.convention, options)
  local function view(clip, seconds)
    local moment = { camera = camera, clip = clip, seconds = seconds, space = matrix }
    return task.now(found.view(moment), file)
  end
  local takes = util.map(found.clips, function(clip)
    return clip.name
  end)
  local clip = options.take and characters.find(file, "clip", options.take, takes)
    or moving_clip(found.clips, view)
  if clip and offset_in then options.offset = offset_in(found.clips[clip]) end
  local function at(seconds)
    return view(
      clip,
      op.check_one(op.seconds("seconds", {}), seconds or 0, "seconds", place) + options.offset
    )
  end
  at(0) -- a camera that cannot be used fails here, and not in the middle of a render
  return {
    position = function(seconds)
      return at(seconds).position
    end,
    target = function(seconds)
      local now = at(seconds)
      return util.map(now.position, function(part, axis)
        return part + options.distance * now.forward[axis]
      end)
    end,
    up = function(seconds)
      return at(seconds).up
    end,
    fov = function(seconds)
      local now = at(seconds)
      if not (options.aspect and now.film > 0 and now.film < options.aspect) then return now.fov end
      return 2 * math.deg(math.atan(math.tan(math.rad(now.fov) / 2) * now.film / options.aspect))
    end,
  }
end

---A camera in a glTF, FBX or Alembic file. Each field is a function of seconds.
---@param path string
---@param given? table
---@return { position: function, target: function, up: function, fov: function }
function cameras.read(path, given)
  return cameras.open(path, given, errors.here("camera"))
end

return cameras
