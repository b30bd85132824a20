-- Runs a user's Lua over the core's buffers: `field.fn`, and operators with `each_strand`.
--
-- One loop serves both interpreters, so they give the same bytes. Under LuaJIT the arrays are FFI
-- pointers, and the user's function is compiled into the loop. It only ever sees plain tables.

local core = require "tousle.native"
local errors = require "tousle.errors"
local task = require "tousle.graph.task"

local buffers = {}

local ffi = _VERSION == "Lua 5.1" and require "ffi"

---A point of a strand, with the value there of each option that takes a field.
---@class tousle.Point
---@field x number
---@field y number
---@field z number
---@field along number 0 at the root to 1 at the tip
---@field [string] number

---@param kind string a C pointer type
---@param array any
---@return any
local function typed(kind, array)
  return ffi and array and ffi.cast(kind, array) or array
end

---@param hair any
---@param at_rest? boolean
---@return table
local function arrays_of(hair, at_rest)
  local count, origin, offsets, ids, positions, uvs = core.hair_arrays(hair, at_rest)
  return {
    count = count,
    origin = origin,
    offsets = typed("const int32_t *", offsets),
    ids = typed("const int32_t *", ids),
    positions = typed("float *", positions),
    uvs = typed("const float *", uvs),
  }
end

---A field at each point or strand. The array lives as long as the data.
---@param hair any
---@param options { field: any, option: string, per_point?: boolean }
---@param place tousle.Place
---@return any array
---@return any data
local function sampled(hair, options, place)
  local data = task.await(core.field_sample(hair, options), place)
  return typed("float *", core.values_array(data)), data
end

buffers.sampled = sampled

---The numbers of some "values", from 0. The array lives as long as the data.
---@param data any
---@return any
function buffers.floats(data)
  return typed("float *", core.values_array(data))
end

---@param place tousle.Place
---@return any
local function along(place)
  return task.now(core.field { kind = "along" }, place)
end

local copies = setmetatable({}, { __mode = "k" })

---Calls `loop(f, ...)` as pcall does. LuaJIT compiles a loop for the first function that it calls,
---and is slow with any other, so each gets a copy of its own. The loop must have no upvalues.
---@param loop function
---@param f function
---@param ... any
---@return boolean
---@return any ...
local function run(loop, f, ...)
  if not ffi then return pcall(loop, f, ...) end
  copies[f] = copies[f] or {}
  copies[f][loop] = copies[f][loop] or assert(load(string.dump(loop)))
  return pcall(copies[f][loop], f, ...)
end

---Replaces each of `values`, which starts as `along`, by what `f` gives there. If that will not do,
---returns where, and what it was.
---@param f function
---@param hair table
---@param values any
---@param per_point boolean
---@return number[]?
---@return any
local function sample_each(f, hair, values, per_point)
  local offsets, positions, uvs = hair.offsets, hair.positions, hair.uvs
  local ox, oy, oz = hair.origin[1], hair.origin[2], hair.origin[3]
  local place = { 0, 0, 0 }
  for strand = 0, hair.count - 1 do
    local id, first = hair.ids[strand], offsets[strand]
    local u, v = uvs and uvs[2 * strand], uvs and uvs[2 * strand + 1]
    local shift = per_point and 0 or strand - first
    for at = first, per_point and offsets[strand + 1] - 1 or first do
      local xyz = at + at + at -- sums stay integers in LuaJIT, and products do not
      local x, y, z = ox + positions[xyz], oy + positions[xyz + 1], oz + positions[xyz + 2]
      place[1], place[2], place[3], place.x, place.y, place.z = x, y, z, x, y, z
      place.along, place.id, place.u, place.v = values[at + shift], id, u, v
      local value = f(place)
      if value == true then
        value = 1
      elseif value == false then
        value = 0
      elseif type(value) ~= "number" or not (value > -1e38 and value < 1e38) then
        return { x, y, z }, value
      end
      values[at + shift] = value + 0.0 -- only LuaJIT makes -0 from whole numbers
    end
  end
end

---The values of a `field.fn` on hair at rest, and their digest.
---@param hair any
---@param term tousle.Field
---@param place tousle.Place
---@return any
---@return string
function buffers.sample(hair, term, place)
  if term.at_once then
    local all = term.fn(hair)
    return all, core.values_digest(all)
  end
  local per_point = term.per_point
  local start = { field = per_point and along(place) or 0, option = "fn", per_point = per_point }
  local values, data = sampled(hair, start, place)
  local ok, where, wrong = run(sample_each, term.fn, arrays_of(hair, true), values, per_point)
  if not ok then errors.raise(place, "field.fn: %s", tostring(where)) end
  core.type_of(hair) -- keeps the hair, and so its arrays, alive until here
  if where then
    errors.raise(
      place,
      "field.fn: the function gave %s at (%.6g, %.6g, %.6g); it must return a finite number everywhere",
      errors.describe(wrong),
      where[1],
      where[2],
      where[3]
    )
  end
  return data, core.values_digest(data)
end

---Hands each strand to `f`, and writes its points to `out`. Returns the strand and point, from 1,
---at which `f` first left something else than a position.
---@param f function
---@param options table
---@param hair table
---@param out any
---@param fields { name: string, values: any }[]
---@param mask? any
---@return integer?
---@return integer?
local function shape_each(f, options, hair, out, fields, mask)
  local offsets, positions, points, own = hair.offsets, hair.positions, {}, {}
  local ox, oy, oz = hair.origin[1], hair.origin[2], hair.origin[3]
  for strand = 0, hair.count - 1 do
    local before = offsets[strand] - 1
    local count = offsets[strand + 1] - before - 1
    for k = #own + 1, count do
      own[k] = { x = 0, y = 0, z = 0 }
    end
    for k = #points, count + 1, -1 do
      points[k] = nil
    end
    for k = 1, count do
      local p, at = own[k], 3 * (before + k)
      p.x, p.y, p.z = ox + positions[at], oy + positions[at + 1], oz + positions[at + 2]
      points[k] = p
    end
    for index = 1, #fields do
      local name, values = fields[index].name, fields[index].values
      for k = 1, count do
        own[k][name] = values[before + k]
      end
    end
    points.id = hair.ids[strand]
    f(points, options)
    for k = 1, count do
      local p, at, weight = points[k], 3 * (before + k), mask and mask[before + k] or 1
      if type(p) ~= "table" then return strand + 1, k end
      local px, py, pz = p.x, p.y, p.z
      if type(px) ~= "number" or type(py) ~= "number" or type(pz) ~= "number" then
        return strand + 1, k
      end
      local x, y, z = positions[at], positions[at + 1], positions[at + 2]
      local dx, dy, dz = px - (ox + x), py - (oy + y), pz - (oz + z)
      local finite = dx * dx + dy * dy + dz * dz < 1e22
      if not finite then return strand + 1, k end
      out[at], out[at + 1], out[at + 2] = x + weight * dx, y + weight * dy, z + weight * dz
    end
  end
end

local TAKEN = { x = true, y = true, z = true, along = true }

---The `evaluate` of an operator that has `each_strand`.
---@param operator tousle.Operator
---@return function
function buffers.shaper(operator)
  if operator.input ~= "hair" or type(operator.each_strand) ~= "function" then
    errors.raise("op.define", "'each_strand' is a function, and needs input = \"hair\"")
  end
  local names = { "along" }
  for _, option in ipairs(operator.options or {}) do
    if option.field and TAKEN[option.name] then
      errors.raise("op.define", "each point has its own '%s'; rename that option", option.name)
    end
    names[#names + 1] = option.field and option.name or nil
  end
  return function(hair, options, node)
    local fields, kept, mask = {}, { hair }, nil
    for index, name in ipairs(names) do
      local field = index == 1 and along(node) or options[name]
      if field then
        local values, data = sampled(hair, { field = field, option = name, per_point = true }, node)
        kept[#kept + 1] = data
        if name == "mask" then
          mask = values
        else
          fields[#fields + 1] = { name = name, values = values }
        end
        if index > 1 then options[name] = nil end
      end
    end
    kept.edit = task.now(core.hair_start_edit(hair), node)
    local from, to = arrays_of(hair), arrays_of(kept.edit).positions
    local ok, strand, point = run(shape_each, operator.each_strand, options, from, to, fields, mask)
    if not ok then errors.raise(node, "%s", tostring(strand)) end
    if strand then
      errors.raise(node, "left point %d of strand %d without a finite x, y and z", point, strand)
    end
    return kept.edit
  end
end

return buffers
