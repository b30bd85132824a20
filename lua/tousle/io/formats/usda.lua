-- USD text: BasisCurves as hair, and Mesh as a mesh.

local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local stream = require "tousle.io.writers.usda"
local task = require "tousle.graph.task"
local usdcat = require "tousle.io.usdcat"
local util = require "tousle.util"

local PRIMS = { hair = "BasisCurves", mesh = "Mesh" }

---@param file tousle.File
---@return any
local function parse(file)
  return task.await(core.usd_parse(formats.bytes(file)), file)
end

---@param file tousle.File
---@return boolean
local function is_binary(file)
  local handle = core.stat(file.path) == "file" and io.open(file.path, "rb")
  if not handle then return false end
  local start = handle:read(8) or ""
  handle:close()
  return start == "PXR-USDC" or start:sub(1, 4) == "PK\3\4"
end

---The file as one text layer, and that layer's digest if it draws on other files.
---@param file tousle.File
---@return any
---@return string?
local function read_layer(file)
  local layer = not is_binary(file) and parse(file)
  if layer and not select(4, core.usd_header(layer)) then return layer end
  local reason = layer and "uses references, layers or variants" or "is binary USD"
  local digest
  usdcat.flatten(file, reason, function(flat)
    layer, digest = parse(flat), task.await(core.file_digest { path = flat.path }, file).digest
  end)
  if select(4, core.usd_header(layer)) then
    errors.raise(file, "uses instancing, which is not read; export it without")
  end
  return layer, digest
end

---@param kind string
---@return fun(file: tousle.File): tousle.Recording
local function opener(kind)
  return function(file)
    local layer, digest = read_layer(file)
    local unit, z_up, rate = core.usd_header(layer)
    local codes =
      core.usd_time_list(task.await(core.usd_times(layer, { type = PRIMS[kind] }), file))
    return {
      digest = digest,
      convention = { unit = unit > 0 and unit or nil, up = z_up and "z" or "y" },
      fps = rate,
      times = util.map(codes, function(code)
        return code / rate
      end),
      sample = function(index)
        return task.await(core["usd_" .. kind](layer, { frame = codes[index] }), file)
      end,
    }
  end
end

---@type tousle.Format
return {
  open = { hair = opener "hair", mesh = opener "mesh" },
  stream = { hair = stream, mesh = stream },
  velocities = true,
  cubic = true,
}
