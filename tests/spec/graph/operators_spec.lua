-- What every operator promises, checked for each one that is declared.

local cache = require "tousle.graph.cache"
local calls = require "checks.every_operator"
local core = require "tousle.native"
local graph = require "tousle.graph"
local support = require "support"
local task = require "tousle.graph.task"
local tousle = require "tousle"

local SECONDS = 0.05

-- These choose, make or replace strands.
local RESHAPING = {
  grow = true,
  grow_along = true,
  guides = true,
  select = true,
  mirror = true,
  merge = true,
  duplicate = true,
  controls = true,
  collapse = true,
  fill = true,
  subdivide = true,
}

local function data_of(value)
  return task.finish(function()
    return graph.data(value._node, SECONDS)
  end)
end

local function digest_of(value)
  local kind = value._node.type
  if core[kind .. "_digest"] then return value:at(SECONDS):hash() end
  if kind == "scalp" then return value:guides({ count = 50 }):hash() end
  -- Other types have no digest, and are compared by the sizes of their buffers.
  local sizes, total, data = {}, 0, data_of(value)
  for _, part in pairs(type(data) == "table" and data or { data }) do
    if core.type_of(part) then core.blocks(part, sizes) end
  end
  for _, size in pairs(sizes) do
    total = total + size
  end
  return total
end

describe("every operator", function()
  local settings, warn = tousle.configure(), require("tousle.errors").on_warning
  setup(function()
    require("tousle.errors").on_warning = function() end
  end)
  teardown(function()
    require("tousle.errors").on_warning = warn
    tousle.configure { threads = settings.threads }
    core.simd(settings.simd)
  end)

  local empty = calls(0)
  for index, call in ipairs(calls(1100)) do
    it(call.name .. " gives valid, repeatable results and leaves its input alone", function()
      local value, input = call.make()
      local before = input and digest_of(input)
      local first = digest_of(value)
      for _, way in ipairs { { 1, "baseline" }, { 2, "avx2" }, { 7, settings.simd } } do
        local kept = input and data_of(input)
        cache.clear()
        tousle.configure { threads = way[1] }
        core.simd(way[2])
        assert.equal(first, digest_of((call.make())), ("on %d threads, %s"):format(way[1], way[2]))
        if core.type_of(kept) == "hair" then
          assert.equal(before, task.now(core.hair_digest(kept), {}).digest)
        end
      end
      if value._node.type ~= "hair" then return end
      task.now(core.hair_validate(data_of(value)), {})
      if not input or input._node.type ~= "hair" or RESHAPING[call.operator.name] then return end
      local was, is = input:at(SECONDS):strand(3), value:at(SECONDS):strand(3)
      assert.equal(was.id, is.id)
      assert.equal(was.attributes.mark, is.attributes.mark)
      for k = 1, #is.points - 1 do
        local step = {
          is.points[k + 1][1] - is.points[k][1],
          is.points[k + 1][2] - is.points[k][2],
          is.points[k + 1][3] - is.points[k][3],
        }
        assert.near(1, support.dot(is.normals[k], is.normals[k]), 1e-4)
        assert.near(0, support.dot(is.normals[k], step), 1e-6)
      end
    end)

    if call.operator.inputs[1] == "hair" and not call.operator.example then
      it(call.name .. " takes hair with no strands", function()
        local ok, result = pcall(data_of, (empty[index].make()))
        assert(ok or result:find("no strands") or result:find("no guides"), result)
      end)
    end
  end
end)
