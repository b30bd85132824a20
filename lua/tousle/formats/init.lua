-- Reading and writing files. Each format is the module in this folder that is named for its
-- extension, and has `read` and `write` tables with a function for each type that it handles.

local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local library = require "tousle.library"
local op = require "tousle.op"
local paths = require "tousle.paths"
local script = require "tousle.script"
local space = require "tousle.space"
local task = require "tousle.task"
local util = require "tousle.util"

local formats = {}

---@class tousle.File: tousle.Place
---@field path string

---@class tousle.Format
---@field read? table<string, fun(file: tousle.File): any, tousle.Convention?> data, and what the file says of its space
---@field write? table<string, fun(file: tousle.File, data: any)>

---@type table<string, tousle.Format>?
local by_extension

---The function that reads or writes a type of value in a file's format.
---@param file tousle.File
---@param action "read"|"write"
---@param kind string
---@return function
function formats.handler(file, action, kind)
  by_extension = by_extension or library.require_all("formats")
  local able = {}
  for _, extension in ipairs(util.sorted_keys(by_extension)) do
    local handler = (by_extension[extension][action] or {})[kind]
    if handler and extension == paths.extension(file.path) then return handler end
    if handler then able[#able + 1] = "." .. extension end
  end
  return errors.raise(
    file,
    "cannot %s %s in this format; use %s",
    action,
    kind,
    #able > 0 and table.concat(able, ", ") or "another type"
  )
end

---The file's bytes, for a reader in the core.
---@param file tousle.File
---@return any
function formats.bytes(file)
  return task.await(core.read_file { path = file.path }, file)
end

local digests = {}

---Files are keyed by content, which is read again only when the system says it has changed.
---@param file tousle.File
---@return string
function formats.digest(file)
  local _, stamp = core.stat(file.path)
  local known = digests[file.path]
  if not known or known.stamp ~= stamp then
    known =
      { stamp = stamp, digest = task.await(core.file_digest { path = file.path }, file).digest }
    digests[file.path] = known
  end
  return known.digest
end

---@param kind string
---@param doc string
---@param options tousle.Option[]
---@return fun(path: any, opts?: table): tousle.Value
local function reader(kind, doc, options)
  local operator = op.define {
    name = kind,
    doc = doc,
    output = kind,
    options = { op.text("path", { required = true, doc = "The file." }), util.unpack(options) },
    prepare = function(node)
      node.file =
        { path = script.locate(node.options.path), where = node.where, label = node.options.path }
      if not core.stat(node.file.path) then
        errors.raise(node.file, "there is no such file; check the path")
      end
      node.read = formats.handler(node.file, "read", kind)
    end,
    key = function(node)
      local _, text =
        graph.sample(node, util.merge(node.options, { path = paths.extension(node.file.path) }))
      return text .. formats.digest(node.file)
    end,
    evaluate = function(node)
      local data, declared = node.read(node.file)
      if node.options.parts then
        data = task.await(core.mesh_part(data, { names = node.options.parts }), node.file)
      end
      local matrix = space.matrix(util.merge(declared or {}, node.options), node)
      return matrix and core[kind .. "_transform"](data, { matrix = matrix }) or data
    end,
  }
  return function(path, opts)
    if opts ~= nil and not util.is_plain(opts) then
      errors.raise(kind, "takes a table of options, not %s", errors.describe(opts))
    end
    return operator.call(util.merge(opts or {}, { path = path }))
  end
end

formats.mesh = reader("mesh", "Read a mesh.", {
  space.unit,
  space.up,
  space.facing,
  op.list("parts", op.text("part", {}), { doc = "Keep only these objects, groups or materials." }),
})
formats.hair = reader("hair", "Read strands.", { space.unit, space.up, space.facing })
formats.image = reader("image", "Read a picture or map.", {})

return formats
