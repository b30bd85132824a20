-- Tousle: groom, simulate and export hair from Lua. This module is the whole public API.

local cache = require "tousle.graph.cache"
local closure = require "tousle.graph.closure"
local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local library = require "tousle.script.library"
local literal = require "tousle.graph.literal"
local op = require "tousle.graph.op"
local util = require "tousle.util"

require "tousle.graph.readings"
require "tousle.io.save"
library.require_all("ops")

---@class tousle
local tousle = {
  version = core.version,
  field = require "tousle.field",
  math = require "tousle.math",
  keys = require("tousle.graph.time").keys,
  arg = require("tousle.script").arg,
  image = formats.image,
  camera = require("tousle.characters.cameras").read,
  render = require("tousle.render").write,
  expect = require("tousle.graph.expect").check,
  style = require("tousle.groom.style").define,
  export = require("tousle.io.export").run,
  sequence = function(...) -- loaded when first used, as most scripts have no shots
    return require("tousle.shots").new(...)
  end,
  op = errors.namespace({}, "op"),
  styles = library.shelf("styles"),
  presets = library.shelf("presets"),
  rigs = library.shelf("rigs"),
  recipes = library.shelf("recipes"),
}

-- What a script needs to declare operators, styles and rigs of its own.
for name in
  (
    "define check place type number length angle seconds integer boolean text vector choice "
    .. "value list group parting mask seed"
  ):gmatch("%S+")
do
  tousle.op[name] = op[name]
end

---@param length any
---@param name string
---@return any
local function checked(length, name)
  local is_field = type(length) == "table" and (getmetatable(length) or {}).__div
  if not (tonumber(length) or is_field) then
    errors.raise(name, "takes a number or a field, not %s", errors.describe(length))
  end
  return length
end

---Centimetres, in metres.
---@generic T: number|tousle.Field
---@param length T
---@return T
function tousle.cm(length)
  return checked(length, "cm") / 100
end

---Millimetres, in metres.
---@generic T: number|tousle.Field
---@param length T
---@return T
function tousle.mm(length)
  return checked(length, "mm") / 1000
end

closure.pure[tousle.cm], closure.pure[tousle.mm] = "cm", "mm"

---A mesh from a file, or from `{ points, faces, uvs }`.
---@param source string|table
---@param opts? table
---@return tousle.Value
function tousle.mesh(source, opts)
  if util.is_plain(source) then return literal.mesh(source) end
  if util.is_plain(opts) and opts and opts.unit == "auto" then
    return require("tousle.characters.proposal").read(source, opts)
  end
  return formats.mesh(source, opts)
end

---Strands from a file, or from lists of points.
---@param source string|number[][][]
---@param opts? table
---@return tousle.Value
function tousle.hair(source, opts)
  if util.is_plain(source) then return literal.hair(source) end
  return formats.hair(source, opts)
end

---Changes how the work is done, which never changes its result. Returns the settings in force.
---@param settings? { threads?: integer, cache?: number, memory?: number }
---@return { threads: integer, cache: number, memory: number, simd: string }
function tousle.configure(settings)
  settings = op.check(errors.here("configure"), {
    op.integer("threads", { min = 1, max = 256, doc = "Threads for kernels." }),
    op.number("cache", { min = 0, max = 1e15, doc = "Bytes of results to keep." }),
    op.number("memory", { min = 2 ^ 20, max = 1e15, doc = "Bytes past which a job fails." }),
  }, settings)
  return {
    threads = core.threads(settings.threads),
    cache = cache.budget(settings.cache),
    memory = select(3, core.memory(settings.memory)),
    simd = core.simd(),
  }
end

-- An operator with no inputs is a function of the module, such as `tousle.mannequin`.
for _, operator in ipairs(op.all) do
  if #operator.inputs == 0 then tousle[operator.name] = tousle[operator.name] or operator.call end
end

local threads = os.getenv("TOUSLE_THREADS") or ""
if threads ~= "" then
  if not threads:find("^[1-9]%d?%d?$") then
    errors.raise({ label = "TOUSLE_THREADS" }, "must be a number of threads, not '%s'", threads)
  end
  core.threads(tonumber(threads))
end

-- Unlike in the tables within it, any wrong name is an error here.
getmetatable(errors.namespace(tousle, "tousle")).__index = function(_, name)
  if type(name) ~= "string" or name:find("^_") then return nil end
  errors.raise("tousle", "has no '%s'; %s", name, errors.suggest(name, util.sorted_keys(tousle)))
end

return tousle
