-- Lays out USD text: one BasisCurves or Mesh, still or streamed one time sample after another.
--
-- The text lists all the samples of one attribute together. So points go straight to the file, and
-- any other attribute goes to a spool from the moment it first changes; the rest are written once.

local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local new_arrays = require "tousle.io.writers.arrays"
local task = require "tousle.graph.task"
local util = require "tousle.util"

---@class tousle.UsdChannel
---@field type string
---@field name string
---@field values any
---@field interpolation? string
---@field sampled? boolean it shares the times of the points even if it never changes
---@field digest? string of the first sample
---@field spool? any

local LEFT_OUT = { width = true, root_triangle = true, root_coords = true }
local TAKEN = { id = true, st = true, displayColor = true, widths = true, normals = true }
local TYPES = { vector = "vector3f", point = "point3f" }

---@param type string
---@param name string
---@param values any
---@param interpolation? string
---@return tousle.UsdChannel
local function channel(type, name, values, interpolation)
  return { type = type, name = name, values = values, interpolation = interpolation }
end

---The points, and their extent with a margin.
---@param arrays tousle.Arrays
---@param margin number
---@return tousle.UsdChannel[]
local function point_channels(arrays, margin)
  local points, low, high = arrays.points, arrays.low, arrays.high
  local box = {}
  for axis = 1, 3 do
    box[axis], box[axis + 3] = low[axis] - margin, high[axis] + margin
  end
  local extent =
    channel("float3", "extent", task.now(core.values_from { numbers = box }, arrays.take.file))
  extent.sampled = true
  return { channel("point3f", "points", points), extent }
end

---@param arrays tousle.Arrays
---@param name string
---@param attribute { per: string, meaning: string, components: integer }
---@return tousle.UsdChannel
local function primvar(arrays, name, attribute)
  local per_point, size, real =
    attribute.per == "point", attribute.components, attribute.meaning ~= "index"
  local values, over =
    arrays:get { name = name, per_point = per_point }, per_point and "vertex" or "uniform"
  if name == "velocity" and size == 3 and real and per_point then
    return util.merge(channel("vector3f", "velocities", values), { sampled = true })
  elseif name == "color" and size == 3 and real then
    return channel("color3f", "primvars:displayColor", values, over)
  elseif name == "root_uv" and size == 2 and real then
    return channel("texCoord2f", "primvars:st", values, over)
  end
  local clashes = TAKEN[name] or not name:find("^[A-Za-z_]")
  local type = TYPES[attribute.meaning] or (real and "float" or "int") .. (size > 1 and size or "")
  return channel(
    type,
    "primvars:" .. (clashes and "_" or "") .. name:gsub("[^A-Za-z0-9]", "_"),
    values,
    over
  )
end

---@type table<string, fun(arrays: tousle.Arrays): tousle.UsdChannel[]>
local CHANNELS = {}

function CHANNELS.hair(arrays)
  -- Widths are per point even when they need not be, since that is what all importers read.
  local widths = arrays:get { part = "widths", per_point = true }
  local list =
    point_channels(arrays, math.max(0, util.unpack((select(2, core.values_range(widths))))) / 2)
  list[3] = channel("int", "curveVertexCounts", arrays:get { part = "counts" })
  list[4] = channel("float", "widths", widths, "vertex")
  list[5] = channel("int", "primvars:id", arrays:get { part = "ids" }, "uniform")
  local attributes = core.hair_info(arrays.data).attributes
  for _, name in ipairs(util.sorted_keys(attributes)) do
    if not LEFT_OUT[name] then list[#list + 1] = primvar(arrays, name, attributes[name]) end
  end
  return list
end

function CHANNELS.mesh(arrays)
  local list, uvs = point_channels(arrays, 0), arrays:get { part = "uvs" }
  list[3] = channel("int", "faceVertexCounts", arrays:get { part = "counts" })
  list[4] = channel("int", "faceVertexIndices", arrays:get { part = "corners" })
  list[5] = uvs and channel("texCoord2f", "primvars:st", uvs, "faceVarying")
  return list
end

---The text up to the first attribute.
---@param take tousle.Take
---@param arrays tousle.Arrays
---@return string
local function opening(take, arrays)
  local options, lines = take.options, {}
  local function add(format, ...)
    lines[#lines + 1] = format:format(...) .. "\n"
  end
  add('#usda 1.0\n(\n    defaultPrim = "Groom"\n    upAxis = "%s"', options.up:upper())
  add("    metersPerUnit = %.15g", options.unit)
  if take.moving then
    add("    framesPerSecond = %.15g\n    timeCodesPerSecond = %.15g", take.fps, take.fps)
    add("    startTimeCode = %d\n    endTimeCode = %d", options.frames[1], options.frames[2])
  end
  add(')\n\ndef Xform "Groom"\n{')
  if arrays.anchored then
    add("    double3 xformOp:translate = (%.15g, %.15g, %.15g)", util.unpack(arrays.anchor))
    add('    uniform token[] xformOpOrder = ["xformOp:translate"]\n')
  end
  if take.node.type == "mesh" then
    add('    def Mesh "mesh"\n    {\n        uniform token subdivisionScheme = "none"')
  else
    add(
      '    def BasisCurves "hair"\n    {\n        uniform token type = "%s"',
      options.cubic and "cubic" or "linear"
    )
    if options.cubic then add('        uniform token basis = "bspline"') end
  end
  if take.moving then add("        point3f[] points.timeSamples = {") end
  return table.concat(lines)
end

---@param list tousle.UsdChannel[]
---@return string
local function signature(list)
  return table.concat(util.map(list, function(one)
    return ("%s %s %s;"):format(one.type, one.name, one.interpolation or "")
  end))
end

---@param output any
---@param take tousle.Take
local function write(output, take)
  local file, arrays = take.file, new_arrays(take, true)
  local function text(to, format, ...)
    task.now(core.output_text(to, { text = format:format(...) }), file)
  end
  local function array(to, before, one, after)
    local style =
      { components = tonumber(one.type:match("%d")) or 1, whole = one.type:find("^int") }
    text(to, "%s[", before)
    task.await(core.output_values(to, one.values, style), file)
    text(to, "]%s", after)
  end
  local function timed(to, one, index)
    array(to, ("            %.15g: "):format(take.frames[index]), one, ",\n")
  end
  local firsts = {}
  take:each(function(data, index)
    arrays:turn_to(data)
    local list = CHANNELS[take.node.type](arrays)
    if index == 1 then
      firsts, list[1].spool = list, output
      text(output, "%s", opening(take, arrays))
    elseif signature(list) ~= signature(firsts) then
      errors.raise(
        file,
        "frame %g has other attributes than the first; keep them the same",
        take.frames[index]
      )
    end
    for number, one in ipairs(take.moving and list or {}) do
      local first = firsts[number]
      local digest = not first.spool and core.values_digest(one.values)
      first.digest = first.digest or digest or nil
      if digest and (one.sampled or digest ~= first.digest) then
        first.spool = task.now(core.spool_output(output), file)
        for earlier = 1, index - 1 do
          timed(first.spool, first, earlier)
        end
      end
      if first.spool then timed(first.spool, one, index) end
    end
  end)
  if take.moving then text(output, "        }\n") end
  for number = take.moving and 2 or 1, #firsts do
    local one = firsts[number]
    local declaration = ("        %s[] %s"):format(one.type, one.name)
    local ending = (
      one.interpolation and (' (interpolation = "%s")'):format(one.interpolation) or ""
    ) .. "\n"
    if take.moving and one.spool then
      text(output, "%s%s%s.timeSamples = {\n", declaration, ending, declaration)
      task.await(core.append_output(output, one.spool), file)
      text(output, "        }\n")
    else
      array(output, declaration .. " = ", one, ending)
    end
  end
  text(output, "    }\n}\n")
end

---@param file tousle.File
---@param take tousle.Take
return function(file, take)
  if take.options.up ~= "y" and take.options.up ~= "z" then
    errors.raise(file, "USD is Y up or Z up, so 'up' cannot be \"%s\"", take.options.up)
  end
  formats.output(file, function(output)
    write(output, take)
  end)
end
