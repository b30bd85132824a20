-- `value:save`: evaluates a value at each time asked for, converts it to the file's space, and
-- hands it to the format one sample at a time.

local batch = require "tousle.io.batch"
local core = require "tousle.native"
local errors = require "tousle.errors"
local fidelity = require "tousle.io.fidelity"
local formats = require "tousle.io.formats"
local graph = require "tousle.graph"
local library = require "tousle.script.library"
local op = require "tousle.graph.op"
local paths = require "tousle.paths"
local readings = require "tousle.graph.readings"
local script = require "tousle.script"
local space = require "tousle.io.space"
local task = require "tousle.graph.task"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local save = {}

local MOST_SAMPLES = 1e6

local range = op.type("range", function(_, value, path, place)
  if type(value) == "number" then value = { value, value } end
  local frame = op.integer(path, { min = -1e7, max = 1e7 })
  if not util.is_plain(value) or #value ~= 2 then
    errors.raise(place, "'%s' must be like { 1, 48 }, not %s", path, errors.describe(value))
  end
  local first, last =
    op.check_one(frame, value[1], path, place), op.check_one(frame, value[2], path, place)
  if last < first then errors.raise(place, "'%s' ends before it starts", path) end
  return { first, last }
end)

---The options that say when to sample.
---@type tousle.Option[]
save.TIMING = {
  range("frames", { doc = "The first and last frame. Frame n is at n / fps seconds." }),
  op.number("fps", { default = 24, min = 1e-3, max = 1e5, doc = "Frames per second." }),
  op.list("shutter", op.number("offset", { min = -1, max = 1 }), {
    doc = "Sample times for motion blur, as offsets from each frame in frames, like { "
      .. "-0.25, 0, 0.25 }.",
  }),
}

local VELOCITIES =
  op.boolean("velocities", { default = true, doc = "Whether to write velocities for moving hair." })

save.CUBIC = op.length("cubic", {
  min = 1e-6,
  max = 1,
  doc = "Write cubic B-splines in Alembic or USD, which pass within this distance of every point.",
})

---What a format is asked to write.
---@class tousle.Take
---@field node tousle.Node
---@field file tousle.File
---@field format tousle.Format
---@field options table those of `save`, with the format's own; `unit` is in metres
---@field moving boolean whether `frames` was given; a still has one sample
---@field fps number
---@field frames number[] each sample's time in frames, ascending: `shutter` samples in every frame
---@field times number[] the same in seconds
---@field matrix? number[] from our space into the file's, if they differ
---@field spans? any of each strand's cubic curve, once they are chosen
local Take = {}
Take.__index = Take

---A node's data at a time, if it can be written.
---@param node tousle.Node
---@param seconds? number
---@return any
function Take:checked(node, seconds)
  local data = graph.data(node, seconds, not self.moving)
  local file = self.file
  if node.type == "hair" and (not self.format.verbatim or core.hair_info(data).strands == 0) then
    data = task.await(core.hair_for_export(data), file)
  elseif node.type == "mesh" and core.mesh_info(data).faces == 0 then
    errors.raise(file, "there is nothing to write: the mesh has no faces")
  elseif node.type == "cards" and core.cards_info(data).faces == 0 then
    errors.raise(file, "there is nothing to write: there are no cards")
  end
  return data
end

---The spans with which each strand is within `cubic` at every sample. More spans for one sample
---can spoil the fit of another, so the first pass leaves a margin, and the last changes nothing.
---@return any
function Take:choose_spans()
  local spans, tolerance = nil, self.options.cubic * (#self.times > 1 and 0.8 or 0.99)
  repeat
    local before = spans and core.values_digest(spans)
    task.loop(self.file.label, #self.times, function(index)
      local hair = self:checked(self.node, self.times[index])
      spans =
        task.await(core.cubic_spans(hair, { tolerance = tolerance, spans = spans }), self.file)
    end)
    tolerance = self.options.cubic * 0.99
  until #self.times == 1 or before == core.values_digest(spans)
  return spans
end

---A node's data at a time, checked and in the file's space.
---@param node tousle.Node
---@param seconds? number
---@return any
function Take:data(node, seconds)
  local data = self:checked(node, seconds)
  if self.options.cubic then
    self.spans = self.spans or self:choose_spans()
    data = task.await(core.cubic_fit(data, self.spans), self.file)
  end
  if not self.matrix then return data end
  return task.await(core[node.type .. "_transform"](data, { matrix = self.matrix }), self.file)
end

---@param data any
---@return string
local function size_of(data)
  if core.type_of(data) == "mesh" then
    return ("%d vertices"):format(core.mesh_info(data).positions)
  elseif core.type_of(data) == "hair" then
    local info = core.hair_info(data)
    return ("%d strands and %d points"):format(info.strands, info.points)
  end
  return ""
end

---Calls `write(data, index)` for each sample in turn. All have the same counts, and no more than
---three are in memory at once.
---@param write fun(data: any, index: integer)
function Take:each(write)
  local times, window, size = self.times, {}, nil
  local velocities = self.options.velocities and self.moving and self.node.type == "hair"
  local function sample(index)
    window[index] = window[index] or times[index] and self:data(self.node, times[index])
    if window[index] and size_of(window[index]) ~= (size or size_of(window[index])) then
      errors.raise(
        self.file,
        "frame %g has %s, but the first has %s; keep them constant, or write numbered files",
        self.frames[index],
        size_of(window[index]),
        size
      )
    end
    return window[index]
  end
  task.loop(self.file.label, #times, function(index)
    local data, now = sample(index), times[index]
    size = size or size_of(data)
    if velocities then
      local later = times[index + 1] or now + 0.25 / self.fps
      local neighbours = {
        before = window[index - 1],
        after = #times == 1 and self:data(self.node, later) or sample(index + 1),
        since = now - (times[index - 1] or now),
        ["until"] = later - now,
      }
      data = task.await(core.hair_velocity(data, neighbours), self.file)
    end
    window[velocities and index - 1 or index] = nil
    write(data, index)
  end)
end

---@param options table
---@param file tousle.File
---@return number[]
local function sample_frames(options, file)
  local shutter, frames = options.shutter or { 0 }, {}
  table.sort(shutter)
  for index, offset in ipairs(shutter) do
    if offset - (shutter[index - 1] or shutter[#shutter] - 1) < 1e-4 then
      errors.raise(file, "'shutter' needs distinct offsets that span less than one frame")
    end
  end
  local first, last = options.frames[1], options.frames[2]
  if #shutter == 0 or (last - first + 1) * #shutter > MOST_SAMPLES then
    errors.raise(file, "a file takes 1 to a million samples; change 'frames' or 'shutter'")
  end
  for frame = first, last do
    for _, offset in ipairs(shutter) do
      frames[#frames + 1] = frame + offset
    end
  end
  return frames
end

---@param node tousle.Node
---@param file tousle.File
---@param format tousle.Format
---@param given any
---@return tousle.Take
local function plan(node, file, format, given)
  local declared = { util.unpack(save.TIMING) }
  local spatial = { space.unit, space.up, space.facing, space.handed }
  for _, list in ipairs { node.type ~= "image" and spatial or {}, format.options or {} } do
    for _, option in ipairs(list) do
      declared[#declared + 1] = option
    end
  end
  if format.velocities then declared[#declared + 1] = VELOCITIES end
  if format.cubic and node.type == "hair" then declared[#declared + 1] = save.CUBIC end
  local options = op.check({ where = file.where, label = "save" }, declared, given)
  options.unit, options.up = options.unit or 1, options.up or "y"
  if options.shutter and not options.frames then
    errors.raise(file, "'shutter' needs 'frames', like frames = { 1, 48 }")
  end
  local frames = options.frames and sample_frames(options, file) or { node.start * options.fps }
  return setmetatable({
    node = node,
    file = file,
    format = format,
    options = options,
    moving = options.frames ~= nil,
    fps = options.fps,
    frames = frames,
    times = util.map(frames, function(frame)
      return options.frames and frame / options.fps or node.start
    end),
    matrix = space.matrix(options, file, true),
  }, Take)
end

---The path of one frame: the last run of `#` in the file's name becomes its number.
---@param path string
---@param frame integer
---@return string? nil if the name has no `#`
function save.numbered(path, frame)
  local before, marks, after = paths.tidy(path):match("^(.-)(#+)([^#/]*)$")
  return before and before .. ("%0" .. math.min(#marks, 20) .. "d"):format(frame) .. after
end

---Whether a value is a changed copy of what a file holds, so that saving it there edits the file.
---@param node tousle.Node
---@param path string
---@return boolean
local function edits_in_place(node, path)
  local stamp = select(2, core.stat(path))
  return graph.upstream(node, function(source)
    return source.type == node.type
      and source.file
      and select(2, core.stat(source.file.path)) == stamp
  end) ~= nil
end

---Writes a value, and returns the paths of the files.
---@param value tousle.Value
---@param path string
---@param given? table
---@param files? tousle.Batch that they join; if absent, they are one of their own
---@return string[]
function save.write(value, path, given, files)
  if script.diverts(value) then return {} end
  local node = value._node
  op.check_one(op.text("path", {}), path, "path", errors.here("save"))
  local file = { path = path, where = errors.where(), label = path }
  if
    node.type == "cards"
    and not formats.handles(path, "write", "cards")
    and formats.handles(path, "write", "mesh")
  then
    node = value:mesh()._node
  end
  local handler, format = formats.handler(file, "write", node.type)
  if format.points and node.type == "hair" then
    local fitted, note = fidelity.fit_points(value, format.points, file)
    if note then errors.warn(file, note) end
    node = fitted._node
  end
  local streams = format.stream and format.stream[node.type]
  local whole = plan(node, file, format, given)
  local function write(take)
    take.file = assert(files):stage(take.file)
    if streams then return handler(take.file, take) end
    handler(take.file, take:data(node, take.times[1]), take)
  end
  local series = whole.moving and save.numbered(path, 0)
  if whole.moving and not series and not streams then
    errors.raise(file, "this format holds one frame; put #### in the name for numbered files")
  elseif series and whole.options.shutter then
    errors.raise(file, "numbered files cannot hold 'shutter' samples; write one .abc or .usda")
  end
  local written = { path }
  local function write_all()
    if not series then return write(whole) end
    task.loop(path, #whole.frames, function(index)
      local frame = whole.frames[index]
      written[index] = save.numbered(path, frame)
      local one = { path = written[index], where = file.where, label = written[index] }
      write(plan(node, one, format, util.merge(given or {}, { frames = { frame, frame } })))
    end)
  end
  if files then
    task.finish(write_all)
  else
    if edits_in_place(node, path) then script.wrote(path) end
    batch.write(function(own)
      files = own
      task.finish(write_all)
    end)
  end
  return written
end

---The options that some format takes. A format's own say which.
---@return tousle.Option[]
local function every_option()
  local all = { space.unit, space.up, space.facing, space.handed, VELOCITIES, save.CUBIC }
  for index, option in ipairs(save.TIMING) do
    table.insert(all, index, option)
  end
  local known = library.require_all("io/formats")
  for _, extension in ipairs(util.sorted_keys(known)) do
    for _, option in ipairs(known[extension].options or {}) do
      all[#all + 1] = util.merge(option, { doc = (".%s only. %s"):format(extension, option.doc) })
    end
  end
  return all
end

table.insert(readings.all, {
  type = "any",
  name = "save",
  usage = "save(path, { ... })",
  doc = "Write the value in the format that the path's extension names, and return the value.",
  options = every_option,
})

values.add_method("any", "save", function(value, path, given)
  if not values.is_value(value) then
    errors.raise("save", "call it with a colon, as in value:save(path)")
  end
  save.write(value, path, given)
  return value
end)

return save
