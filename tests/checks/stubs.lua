-- Writes, into the folder out=, what the type checker cannot read from Lua source: the functions of
-- the native modules, and the methods and functions that operators add when they are declared.

local op = require "tousle.graph.op"
local readings = require "tousle.graph.readings"
local tousle = require "tousle"
local util = require "tousle.util"

local out = tousle.arg("out", "build/stubs")

local function write(name, lines)
  local file = assert(io.open(("%s/%s.lua"):format(out, name), "w"))
  assert(file:write("---@meta\n", table.concat(lines, "\n"), "\n"))
  assert(file:close())
end

-- A native module as a class. A table of functions inside it is a class too.
local function describe(class, module, lines)
  local fields = { "\n---@class " .. class }
  for _, name in ipairs(util.sorted_keys(module)) do
    local kind = type(module[name])
    if kind == "function" then
      kind = "fun(...): ...: any"
    elseif kind == "table" and type(select(2, next(module[name]))) == "function" then
      kind = class .. "." .. name
      describe(kind, module[name], lines)
    elseif kind == "number" then
      kind = module[name] % 1 == 0 and "integer" or kind
    end
    fields[#fields + 1] = ("---@field %s %s"):format(name, kind)
  end
  lines[#lines + 1] = table.concat(fields, "\n")
  return lines
end

write("core", describe("tousle.Core", require "tousle.native", {}))
write("viewer", describe("viewer.Native", require "viewer.native", {}))

local methods, functions = {}, {}
for _, operator in ipairs(op.all) do
  local set = operator.inputs[1] and methods or functions
  set[operator.name] = "fun(...): tousle.Value"
end
for _, reading in ipairs(readings.all) do
  methods[reading.name] = "fun(...): ...: any"
end

local lines = {}
for class, fields in pairs { ["tousle.Value"] = methods, tousle = functions } do
  lines[#lines + 1] = "\n---@class " .. class
  for _, name in ipairs(util.sorted_keys(fields)) do
    lines[#lines + 1] = ("---@field %s %s"):format(name, fields[name])
  end
end
write("operators", lines)
