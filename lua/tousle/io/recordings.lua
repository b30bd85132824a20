-- Nodes whose data comes from a file: converted into our space, and played if the file holds motion.

local core = require "tousle.native"
local graph = require "tousle.graph"
local space = require "tousle.io.space"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local recordings = {}

---The samples in a file. They are read when needed, and blended linearly between.
---@class tousle.Recording
---@field times number[] seconds, ascending; with fewer than two the value is still
---@field sample fun(index: integer): any
---@field rest? fun(): any the rest pose, if that is not the first sample
---@field convention? tousle.Convention
---@field fps? number
---@field digest? string identifies the content, in place of a digest of the whole file
---@field assemble? fun(value: tousle.Value): tousle.Value builds the result from the value that plays it

---Makes a new node the player of a recording.
---@param node tousle.Node
---@param recording tousle.Recording
function recordings.load(node, recording)
  node.recording, node.held, node.animated = recording, {}, #recording.times > 1
  node.posed = node.animated or recording.rest ~= nil
  node.start = node.posed and recording.times[1] or 0
end

---Picks the parts that a node asks for, and brings them into our space.
---@param node tousle.Node
---@param data any
---@param declared? tousle.Convention
---@return any
function recordings.import(node, data, declared)
  if node.options.parts then
    data = task.await(core.mesh_part(data, { names = node.options.parts }), node.file)
  end
  local convention = util.merge(declared or {}, node.options)
  if convention.applied then convention.unit = 1 end -- the reader has scaled it already
  local matrix = space.matrix(convention, node)
  if not matrix then return data end
  local convert = core[node.type == "hair" and "hair_import" or node.type .. "_transform"]
  return task.await(convert(data, { matrix = matrix }), node.file)
end

---The last sample at or before a time, and how far that time is towards the next.
---@param times number[]
---@param seconds number
---@return integer
---@return number
function recordings.bracket(times, seconds)
  local low, high, slack = 1, #times + 1, 1e-9
  while high - low > 1 do
    local middle = math.floor((low + high) / 2)
    if times[middle] <= seconds + slack then
      low = middle
    else
      high = middle
    end
  end
  if low >= #times or seconds <= times[low] + slack then return low, 0 end
  return low, (seconds - times[low]) / (times[high] - times[low])
end

---The data at a time, or at rest. The samples on either side are kept for the next call.
---@param node tousle.Node
---@param seconds? number
---@return any
function recordings.play(node, seconds)
  local recording = node.recording
  if not seconds then
    return recordings.import(node, (recording.rest or recording.sample)(1), recording.convention)
  end
  local index, fraction = recordings.bracket(recording.times, seconds)
  local held = {}
  for wanted = index, fraction > 0 and index + 1 or index do
    held[wanted] = node.held[wanted]
      or recordings.import(node, recording.sample(wanted), recording.convention)
  end
  node.held = held
  return core[node.type .. "_between"](
    held[index],
    held[index + 1] or held[index],
    { fraction = fraction, rest = graph.data(node) }
  )
end

return recordings
