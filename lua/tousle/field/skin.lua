-- The fields that read curves on the skin, directions and colours. A direction or a colour is a
-- list of three fields.

local errors = require "tousle.errors"
local field = require "tousle.field"
local math = require "tousle.math"
local op = require "tousle.graph.schema"
local terms = require "tousle.field.terms"
local util = require "tousle.util"

local READINGS = { distance = 0, nearest = 1, along_curve = 2, section = 3, flow = 4, aside = 7 }

---@param name string
---@param curves any
---@param axis? integer
---@param per_point? boolean
---@return tousle.Field
local function read(name, curves, axis, per_point)
  op.check_one(op.value("curves", "hair", {}), curves, "curves", errors.here("field." .. name))
  local numbers = { READINGS[name] + (axis or 1) - 1 }
  return terms.new { kind = "curves", image = curves, numbers = numbers, per_point = per_point }
end

---The strand's whole length, in metres.
---@return tousle.Field
function field.length()
  return terms.new { kind = "length" }
end

---Metres from the root to the nearest of some curves, such as those of `scalp:curves`.
---@param curves tousle.Value
---@return tousle.Field
function field.distance(curves)
  return read("distance", curves)
end

---Metres from the root to the nearest curve: positive on its left as seen from outside, and else negative.
---@param curves tousle.Value
---@return tousle.Field
function field.aside(curves)
  return read("aside", curves)
end

---The number of the curve that is nearest to the root, from 1.
---@param curves tousle.Value
---@return tousle.Field
function field.nearest(curves)
  return read("nearest", curves)
end

---How far along the nearest curve the root is, from 0 to 1.
---@param curves tousle.Value
---@return tousle.Field
function field.along_curve(curves)
  return read("along_curve", curves)
end

---Cuts the scalp into numbered sections along curves that run side by side, all the same way, and
---are listed in order. Section 1 is before the first curve; a lone curve has 2 on its left, seen
---from outside. A second set, across the first, cuts those rows into boxes, numbered in thousands.
---@param curves tousle.Value
---@param across? tousle.Value
---@return tousle.Field
function field.section(curves, across)
  local rows = read("section", curves)
  return across and rows + 1000 * read("section", across) or rows
end

---The direction of the nearest curves, for `comb { flow = ... }`.
---@param curves tousle.Value
---@param opts? { reach?: number } the flow fades out by `reach` metres from the curves
---@return tousle.Field[]
function field.flow(curves, opts)
  opts = op.check(errors.here("field.flow"), {
    op.length("reach", { min = 1e-6, doc = "Where it has faded out; it never does if absent." }),
  }, opts)
  local share = opts.reach
      and field.distance(curves):ramp { { opts.reach / 3, 1 }, { opts.reach, 0 }, ease = true }
    or 1
  return util.map({ 1, 2, 3 }, function(axis)
    return read("flow", curves, axis) * share
  end)
end

---The direction in a flow map, for `comb { flow = ... }`. Red runs along U and green along V, with
---mid grey for no flow.
---@param source string|tousle.Value a path or an image
---@param opts? { green?: string } "down" for a map whose green grows as V falls
---@return tousle.Field[]
function field.flow_map(source, opts)
  opts = op.check(errors.here("field.flow_map"), {
    op.choice("green", { "up", "down" }, { default = "up", doc = "Which way green points." }),
  }, opts)
  local u = 2 * field.map(source, { channel = "red", default = 0.5 }) - 1
  local v = 2 * field.map(source, { channel = "green", default = 0.5 }) - 1
  return util.map({ 0, 1, 2 }, function(axis)
    return u * terms.new { kind = "tangent", numbers = { 0, axis } }
      + (opts.green == "up" and v or -v) * terms.new { kind = "tangent", numbers = { 1, axis } }
  end)
end

---A spiral about the start of a curve, for `comb { flow = ... }`.
---@param curve tousle.Value of which one point is enough
---@param opts? { turn?: number, reach?: number } `turn` is degrees from straight out, anticlockwise
---@return tousle.Field[]
function field.whorl(curve, opts)
  local place = errors.here("field.whorl")
  op.check_one(op.value("curve", "hair", {}), curve, "curve", place)
  opts = op.check(place, {
    op.angle("turn", { default = -55, doc = "From straight out; negative is clockwise." }),
    op.length("reach", { default = 0.05, min = 1e-6, doc = "Where it has faded out." }),
  }, opts)
  local start = curve:strand(1)
  local normal = start.attributes.skin_normal and start.attributes.skin_normal[1] --[[@as number[] ]]
    or errors.raise(place, "takes a curve from scalp:curves")
  local centre = start.points[1]
  local out = util.map({ { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }, function(axis)
    return field.plane { point = centre, normal = axis }
  end)
  local distance = (out[1] * out[1] + out[2] * out[2] + out[3] * out[3] + 1e-12) ^ 0.5
  local share = distance:ramp { { opts.reach / 3, 1 }, { opts.reach, 0 }, ease = true } / distance
  local sin, cos = math.sin(math.rad(opts.turn)), math.cos(math.rad(opts.turn))
  return util.map(out, function(own, axis)
    local a, b = axis % 3 + 1, (axis + 1) % 3 + 1
    return (own * cos + (normal[a] * out[b] - normal[b] * out[a]) * sin) * share
  end)
end

---The colour of a picture at each root's UV, in linear RGB, for `color { dye = ... }`.
---@param source string|tousle.Value a path or an image
---@param opts? { space?: string } "srgb", as nearly all colour maps are, or "linear"
---@return tousle.Field[]
function field.color_map(source, opts)
  opts = op.check(errors.here("field.color_map"), {
    op.choice(
      "space",
      { "srgb", "linear" },
      { default = "srgb", doc = "How the file is encoded." }
    ),
  }, opts)
  return util.map({ "red", "green", "blue" }, function(channel)
    local stored = field.map(source, { channel = channel }):max(0)
    if opts.space == "linear" then return stored end
    -- The power curve of sRGB lies above its straight foot, and meets it at 0.04045.
    local foot = stored:min(0.04045) / 12.92
    return ((stored:max(0.04045) + 0.055) / 1.055) ^ 2.4 - 0.04045 / 12.92 + foot
  end)
end

return field
