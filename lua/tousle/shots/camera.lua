-- A shot's camera: read from its file and put on the shot's clock, or placed from a view.

local bodies = require "tousle.shots.bodies"
local camera = require "tousle.render.camera"
local cameras = require "tousle.characters.cameras"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local render = require "tousle.render"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local shot_camera = {}

local SURVEYED_FRAMES = 5

local FILE = { op.text("file", { doc = "A scene file." }), util.unpack(cameras.options) }

---Checks `{ file, ... }`. The file is not read until the shot is used.
---@param given table
---@param place tousle.Place
---@return table
function shot_camera.of_file(given, place)
  op.check(place, FILE, given, "camera.")
  local options = util.merge(given)
  options.file = nil
  return { file = given.file, options = options, place = { where = place.where, label = "camera" } }
end

---Up to `count` frames spread evenly over a range.
---@param range integer[]
---@param count integer
---@return integer[]
function shot_camera.spread(range, count)
  local frames, length = {}, range[2] - range[1]
  count = math.min(count, length + 1)
  for index = 1, count do
    frames[index] = range[1] + math.floor(length * (index - 1) / math.max(count - 1, 1))
  end
  return frames
end

---The times at which a view looks for what to frame.
---@param sequence tousle.Sequence
---@param shot tousle.Shot
---@return number[]
function shot_camera.surveyed(sequence, shot)
  return util.map(shot_camera.spread(shot.frames, SURVEYED_FRAMES), function(frame)
    return frame / sequence.fps
  end)
end

---A file's clock is placed as a body's clip is, and runs on into a shot that continues with it.
---@param clip tousle.Clip
---@param shot tousle.Shot
---@param fps number
---@return number
local function offset_in(clip, shot, fps)
  local chain, offset = { shot }, nil
  while
    chain[#chain].continues and (chain[#chain].continues.camera or {}).file == shot.camera.file
  do
    chain[#chain + 1] = chain[#chain].continues
  end
  for index = #chain, 1, -1 do
    offset = bodies.offset_in(clip, chain[index], fps, offset)
  end
  return offset --[[@as number]]
end

local opened = setmetatable({}, { __mode = "v" })

---The options of `render` that frame a shot.
---@param sequence tousle.Sequence
---@param shot tousle.Shot
---@return table
function shot_camera.settings(sequence, shot)
  local own, size = shot.camera or {}, sequence.options.size
  if not own.file then return util.merge(own, { size = size }) end
  local found = opened[shot]
    or cameras.open(
      own.file,
      util.merge({ aspect = size[1] / size[2] }, own.options),
      own.place,
      not own.options.offset
          and function(clip)
            return offset_in(clip, shot, sequence.fps)
          end
        or nil
    )
  opened[shot] = found
  return { camera = found, size = size }
end

---Where the camera is, and what it takes in, as functions of seconds. A view frames `groom`.
---@param sequence tousle.Sequence
---@param shot tousle.Shot
---@param groom tousle.Value
---@return table?
function shot_camera.on(sequence, shot, groom)
  if not shot.camera then return nil end
  local place, nodes, options, framing = { label = "camera" }, { groom._node }, nil, nil
  local clock, last, view = { start = 0, memo = {}, label = place.label }, nil, {}
  local function aim(seconds)
    options = options or op.check(place, render.options, shot_camera.settings(sequence, shot))
    framing = framing
      or camera.track(nodes, nodes, shot_camera.surveyed(sequence, shot), options, place)
    local subject, whole = util.unpack(framing(seconds))
    return camera.aim(subject, whole, (graph.sample(clock, options, seconds)))
  end
  local made = { aspect = sequence.options.size[1] / sequence.options.size[2] }
  for _, name in ipairs { "position", "target", "up", "fov" } do
    made[name] = function(seconds)
      if seconds ~= last then
        view = task.finish(function()
          return aim(seconds)
        end)
      end
      last = seconds
      return view[name] or { 0, 1, 0 }
    end
  end
  return made
end

return shot_camera
