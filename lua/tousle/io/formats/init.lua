-- Reading and writing files. Each format is the module in this folder that is named for its
-- extension. It has a table for each thing it can do, with a function for each type it handles.
-- Formats deal in the file's own numbers: units and axes are converted here and in tousle.save.

local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local library = require "tousle.script.library"
local op = require "tousle.graph.op"
local paths = require "tousle.paths"
local recordings = require "tousle.io.recordings"
local script = require "tousle.script"
local space = require "tousle.io.space"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local formats = {}

---@class tousle.File: tousle.Place
---@field path string

---A format has `read` or `open` for a type, and `write` or `stream`.
---@class tousle.Format
---@field read? table<string, fun(file: tousle.File, options: table): any, tousle.Convention?> still data, and what the file says of its space
---@field open? table<string, fun(file: tousle.File, options: table): tousle.Recording> for files that may hold motion; it runs at the call
---@field write? table<string, fun(file: tousle.File, data: any, take: tousle.Take)> one still; motion goes to numbered files
---@field stream? table<string, fun(file: tousle.File, take: tousle.Take)> a still or a motion, in one file
---@field options? tousle.Option[] further options of `save`
---@field points? tousle.PointLimit hair is resampled to fit
---@field velocities? boolean moving hair reaches `stream` with a `velocity` attribute
---@field cubic? boolean with the option `cubic`, hair reaches `stream` as the control points of B-splines
---@field needs? fun(file: tousle.File): tousle.File[] other files that hold some of its content
---@field materials? fun(file: tousle.File): tousle.Material[] of a mesh
---@field verbatim? boolean it holds hair as it is, so none is left out for other programs' sake

---@type table<string, tousle.Format>?
local by_extension

local SLOTS = { read = { "open", "read" }, write = { "stream", "write" } }

---@param format? tousle.Format
---@param action "read"|"write"
---@param kind string
---@return function?
local function handler_of(format, action, kind)
  for _, slot in ipairs(SLOTS[action]) do
    local handler = format and (format[slot] or {})[kind]
    if handler then return handler end
  end
end

---The format that a path's extension names, if any.
---@param path string
---@return tousle.Format?
function formats.of(path)
  by_extension = by_extension or library.require_all("io/formats")
  return by_extension[paths.extension(path)]
end

---Whether a path's format can read or write a type of value.
---@param path string
---@param action "read"|"write"
---@param kind string
---@return boolean
function formats.handles(path, action, kind)
  return handler_of(formats.of(path), action, kind) ~= nil
end

---@param action "read"|"write"
---@param kinds string[]
---@return string
local function extensions(action, kinds)
  local able = {}
  for _, extension in ipairs(util.sorted_keys(by_extension or {})) do
    local any = false
    for _, kind in ipairs(kinds) do
      any = any or formats.handles("." .. extension, action, kind)
    end
    if any then able[#able + 1] = "." .. extension end
  end
  return #able > 0 and table.concat(able, ", ") or "another type"
end

---The function that reads or writes a type of value in a file's format, and that format.
---@param file tousle.File
---@param action "read"|"write"
---@param kind string
---@return function
---@return tousle.Format
function formats.handler(file, action, kind)
  local format = formats.of(file.path)
  local handler = handler_of(format, action, kind)
  if not handler then
    local able = extensions(action, { kind })
    errors.raise(file, "cannot %s %s in this format; use %s", action, kind, able)
  end
  ---@cast handler function
  ---@cast format tousle.Format
  return handler, format
end

---The file's bytes, for a reader in the core.
---@param file tousle.File
---@return any
function formats.bytes(file)
  return task.await(core.read_file { path = file.path }, file)
end

---A `read` function, from a kernel that takes a file's bytes.
---@param kernel function
---@return fun(file: tousle.File): any
function formats.reader(kernel)
  return function(file)
    return task.await(kernel(formats.bytes(file)), file)
  end
end

---A `write` function, from a kernel that takes data and a path.
---@param kernel function
---@return fun(file: tousle.File, data: any)
function formats.writer(kernel)
  return function(file, data)
    task.await(kernel(data, { path = file.path }), file)
  end
end

---Lets several kernels write one file. `fill` gets "output" data (a tsl_output), which replaces the
---file only if `fill` returns.
---@param file tousle.File
---@param fill fun(output: any)
function formats.output(file, fill)
  local output = task.now(core.open_output { path = file.path }, file)
  local ok, message = pcall(fill, output)
  if ok then return task.await(core.commit_output(output), file) end
  core.abandon_output(output)
  error(message, 0)
end

local digests = {}

---Files are keyed by content, which is read again only when the system says it has changed.
---@param file tousle.File
---@param alone? boolean leave out the files that it needs
---@return string
function formats.digest(file, alone)
  local _, stamp = core.stat(file.path)
  script.reads(file.path)
  local known = digests[file.path]
  if not known or known.stamp ~= stamp then
    known =
      { stamp = stamp, digest = task.await(core.file_digest { path = file.path }, file).digest }
    local format = formats.of(file.path)
    known.needs = format and format.needs and format.needs(file) or {}
    digests[file.path] = known
  end
  local digest = known.digest
  for _, other in ipairs(not alone and known.needs or {}) do
    digest = digest .. formats.digest(other, true)
  end
  return digest
end

---@param node tousle.Node
local function prepare(node)
  node.file =
    { path = script.locate(node.options.path), where = node.where, label = node.options.path }
  if not core.stat(node.file.path) then
    errors.raise(node.file, "there is no such file; check the path")
  end
  local handler, format = formats.handler(node.file, "read", node.type)
  if not (format.open and format.open[node.type]) then
    node.read = handler
    return
  end
  task.finish(function()
    recordings.load(node, handler(node.file, node.options))
    node.digest = node.recording.digest or formats.digest(node.file)
  end)
end

---@param kind string
---@param doc string
---@param options tousle.Option[]
---@return fun(path: any, opts?: table): tousle.Value
local function source(kind, doc, options)
  local operator = op.define {
    name = kind,
    doc = doc,
    usage = ("tousle.%s(path%s)"):format(kind, #options > 0 and ", { ... }" or ""),
    output = kind,
    options = {
      op.text("path", { required = true, doc = "The file to read." }),
      util.unpack(options),
    },
    prepare = prepare,
    key = function(node, seconds)
      local identity = { path = paths.extension(node.file.path), seconds = seconds }
      local _, text = graph.sample(node, util.merge(node.options, identity))
      return text .. (node.digest or formats.digest(node.file))
    end,
    evaluate = function(node, seconds)
      if node.recording then return recordings.play(node, seconds) end
      return recordings.import(node, node.read(node.file, node.options, node.options.unit))
    end,
  }
  return function(path, opts)
    if type(path) == "string" and opts ~= nil and not util.is_plain(opts) then
      errors.raise(kind, "takes a table of options, not %s", errors.describe(opts))
    end
    local value = operator.call(util.merge(util.is_plain(opts) and opts or {}, { path = path }))
    local assemble = (value._node.recording or {}).assemble
    return assemble and assemble(value) or value
  end
end

formats.mesh = source(
  "mesh",
  "Read a mesh from a file. Given `{ points, faces, uvs }` in place of the path, "
    .. "make a mesh from those.",
  {
    space.unit,
    space.up,
    space.facing,
    space.handed,
    op.list(
      "parts",
      op.text("part", {}),
      { doc = "Keep only these objects, groups or materials." }
    ),
  }
)
formats.hair = source(
  "hair",
  "Read strands from a file. Given lists of points in place of the path, make "
    .. "strands from those.",
  {
    space.unit,
    space.up,
    space.facing,
    space.handed,
    op.integer(
      "points",
      { min = 2, max = 65536, doc = "Points in each strand, for a PLY file of bare points." }
    ),
  }
)
formats.image = source("image", "Read a picture or map.", {})

local KINDS = { "hair", "mesh", "image" }

---Reads whatever a file holds: hair if it has any, or else a mesh or an image.
---@param path string
---@param convention? tousle.Convention overrides the file's
---@return tousle.Value
function formats.load(path, convention)
  local failure
  -- An OBJ or PLY mesh often has a few loose edges, which are not hair.
  local extension = paths.extension(path)
  for _, kind in ipairs((extension == "obj" or extension == "ply") and { "mesh", "hair" } or KINDS) do
    if formats.handles(path, "read", kind) then
      local ok, result = pcall(function()
        return formats[kind](path, kind ~= "image" and convention or nil):evaluate()
      end)
      if ok then return result end
      if errors.status(result) ~= "missing" then error(result, 0) end
      failure = failure or result
    end
  end
  local unknown = "is not a known type; use " .. extensions("read", KINDS)
  error(failure or errors.at({ label = path }, unknown), 0)
end

return formats
