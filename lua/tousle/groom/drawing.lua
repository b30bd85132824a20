-- What lines drawn on a scalp do to its hair, as fields: where it grows, which regions it keeps to,
-- and which way it is combed.

local field = require "tousle.field.skin"
local math = require "tousle.math"
local op = require "tousle.graph.op"
local places = require "tousle.groom.places"
local terms = require "tousle.field.terms"
local util = require "tousle.util"
local vector = require "tousle.vector"

local drawing = {}

---@class tousle.Line
---@field tool string
---@field path number[][] a parting's runs from front to back; any other but flow has the crown on its left
---@field radius number
---@field curve tousle.Value the path, on the skin

---@class tousle.Drawing
---@field head table the scalp's landmarks
---@field lines table<string, tousle.Line[]> by tool; "add" has those of "shave" too
---@field curves table<string, tousle.Value> all the lines of a tool together
---@field plain tousle.Node the scalp before anything was drawn on it
---@field strokes table[] as `draw` was given them

---@class tousle.Layout
---@field drawing? tousle.Drawing
---@field faces? tousle.Node the scalp before it was weighted
---@field weights? { edges?: tousle.Field, features?: tousle.Field, mask?: any }

drawing.MOST = { parting = 4, hairline = 12, section = 12 } -- each lengthens a field, and fields are limited

local CROWN = { 0, 0.743, -0.669 } -- where `comb` puts it, in cranium radii
local END_FADE = 0.1 -- cranium radii past its ends over which a hairline rejoins the scalp's own

---A weight that is 0 outside an edge, and rises to 1 inside it. The edge wavers a little.
---@param inside tousle.Field metres
---@param softness number
---@return tousle.Field
function drawing.soft_edge(inside, softness)
  local waver = field.noise { size = softness, octaves = 2, min = -0.25, max = 0.25, seed = 1 }
  return (inside / softness + waver):ramp { { -0.2, 0 }, { 0.8, 1 }, ease = true }
end

---A path, turned round if need be, so that it runs as `tousle.Line` says.
---@param tool string
---@param path number[][]
---@param head table
---@return number[][]
function drawing.oriented(tool, path, head)
  local crown, sum = vector.add(head.center, places.turned(head, CROWN), head.radius), 0
  for index = 2, #path do
    local step, out = vector.sub(path[index], path[index - 1]), vector.sub(path[index], head.center)
    if tool == "parting" then
      sum = sum - vector.dot(step, places.turned(head, { 0, 0.2, 1 }))
    elseif tool == "hairline" or tool == "section" then
      sum = sum + vector.dot(vector.cross(out, step), vector.sub(crown, path[index]))
    end
  end
  return util.map(path, function(point, index)
    return sum < 0 and path[#path + 1 - index] or point
  end)
end

---1 beside a line, falling to 0 a little way past either end.
---@param line tousle.Line
---@param radius number
---@return tousle.Field
local function alongside(line, radius)
  local path, along = line.path, field.along_curve(line.curve)
  local function past(last, before, stops)
    local way = vector.unit(vector.sub(last, before))
    return field.plane { point = last, normal = way } * along:ramp(stops)
  end
  local step = math.min(2, #path - 1)
  local beyond = past(path[1], path[1 + step], { { 0, 1 }, { 1e-3, 0 } })
    + past(path[#path], path[#path - step], { { 1 - 1e-3, 0 }, { 1, 1 } })
  return beyond:ramp { { 0, 1 }, { END_FADE * radius, 0 }, ease = true }
end

---The scalp's weight, if the drawing changes it.
---@param drawn tousle.Drawing
---@return tousle.Field?
function drawing.weight(drawn)
  local layout, radius = drawn.plain.layout, drawn.head.radius
  if not (drawn.lines.hairline or drawn.lines.add) then return nil end
  local own = layout.weights or {}
  local weight = terms.from(own.edges or 1)
  for _, line in ipairs(drawn.lines.hairline or {}) do
    local inside = field.aside(line.curve)
    local near = (inside / radius):ramp { { -1, 0 }, { -0.9, 1 }, { 0.55, 1 }, { 0.65, 0 } }
    local share = near * alongside(line, radius)
    local edge = drawing.soft_edge(inside, (layout.outline or {}).softness or 0.012)
    weight = weight * (1 - share) + edge * share
  end
  if drawn.lines.hairline and own.features then weight = weight:max(own.features) end
  if own.mask then weight = weight * own.mask end
  if not drawn.lines.add then return weight end
  local dabs = util.map(drawn.lines.add, function(line)
    return { path = line.path, radius = line.radius, value = line.tool == "add" and 1 or 0 }
  end)
  local over_bare = field.strokes(util.merge(dabs, { from = 0 }))
  return over_bare + (field.strokes(dabs) - over_bare) * weight
end

---@param drawn tousle.Drawing
---@return tousle.Field count of the partings that a root is on the left of, with a ragged edge
---@return tousle.Field parted 1, falling to 0 at their back ends
local function parting_of(drawn)
  local size, count = 0.012 * drawn.head.radius, 0 ---@type number, any
  local astray = field.noise { size = 10 * size, min = -1.5, max = 1.5, seed = 3 }
    + field.random(-0.7, 0.7, { seed = 4 })
  for _, line in ipairs(drawn.lines.parting) do
    count = count + field.aside(line.curve):above(astray * size)
  end
  local along = field.along_curve(drawn.curves.parting)
  return count, along:ramp { { 0.88, 1 }, { 1, 0 }, ease = true }
end

---The scalp's regions, cut further along its partings and sections.
---@param drawn tousle.Drawing
---@return any
function drawing.regions(drawn)
  local regions, sections = drawn.plain.layout.regions, drawn.lines.section
  if drawn.lines.parting then
    local count, parted = parting_of(drawn)
    -- Behind a parting, hair blends with both sides, unless it is in a region already.
    if not (regions or sections) then return (1 + count) * parted:above(0) end
    regions = (#drawn.lines.parting + 1) * (regions or 1) + count
  end
  for _, line in ipairs(sections or {}) do
    regions = 2 * (regions or 1) + field.aside(line.curve):above(0)
  end
  return regions
end

---@param under? tousle.Field[]
---@param over tousle.Field[]
---@param share tousle.Field
---@return tousle.Field[]
local function laid_over(under, over, share)
  return util.map(over, function(part, axis)
    return under and under[axis] * (1 - share) + part * share or part * share
  end)
end

---Moves `comb`'s crown to the nearest point of a parting. Its whorl fades if that is far.
---@param options table
---@param drawn tousle.Drawing
local function move_crown(options, drawn)
  local crown, nearness = CROWN, -math.huge
  for _, point in ipairs(drawn.lines.parting[1].path) do
    local way = vector.unit(vector.sub(point, drawn.head.center))
    if vector.dot(way, CROWN) > nearness then
      crown, nearness = way, vector.dot(way, CROWN)
    end
  end
  options.crown = math.deg(math.asin(math.max(-1, math.min(-crown[3], 1))))
  options.whorl_side = math.deg(math.atan(crown[1] / math.max(crown[2], 1e-3)))
  options.whorl = options.whorl * math.max(0, (nearness - 0.8) / 0.2)
end

drawing.OBEYS = op.boolean("drawn", {
  doc = "Follow the partings and flow lines of the scalp's `draw`. If absent, it does unless it has a mask.",
})

---The drawing that a node is to follow, if there is one.
---@param node tousle.Node
---@return tousle.Drawing?
function drawing.obeyed(node)
  local obeys = node.options.drawn
  if obeys == nil then obeys = node.options.mask == 1 end
  node.options.drawn = nil
  return obeys and node.scalp and node.scalp.layout.drawing or nil
end

---Changes the checked options of `comb` or `gather`, so that it follows drawn partings and flow lines.
---@param options table
---@param drawn tousle.Drawing
function drawing.steer(options, drawn)
  local head, sweep = drawn.head, nil
  if drawn.lines.parting then
    local most, count, share = #drawn.lines.parting, parting_of(drawn)
    local side = count:ramp { { 0, -1 }, { 0.5, 0 }, { most - 0.5, 0 }, { most, 1 } }
    local between = count:ramp { { 0, 0 }, { 0.5, 1 }, { most - 0.5, 1 }, { most, 0 } }
    local along = field.flow(drawn.curves.parting)
    local far = field.distance(drawn.curves.parting) / head.radius
    local out = util.map({ { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }, function(axis)
      return field.plane { point = head.center, normal = axis } / head.radius
    end)
    -- Straight out from the parting on top, and downwards at the sides. Between two, straight back.
    local away = util.map(out, function(_, axis)
      local a, b = axis % 3 + 1, (axis + 1) % 3 + 1
      local own = (out[a] * along[b] - out[b] * along[a]) * (side * 1.5)
      if axis == 2 then own = own - 2 * far end
      return most > 1 and own * (1 - between) + along[axis] * between or own
    end)
    if options.direction or not options.sweep then -- its own flow holds, a little way from the line
      share = share * far:ramp { { 0.2, 1 }, { 0.6, 0 }, ease = true }
    else
      local front = out[3]:ramp { { -0.29, 0.4 }, { 0.54, 1 }, ease = true }
      sweep = -side * front * share * options.sweep
      if most == 1 then move_crown(options, drawn) end
    end
    options.parting, options.flow = false, laid_over(options.flow, away, share)
  end
  if drawn.lines.flow then
    local dabs = util.map(drawn.lines.flow, function(line)
      return { path = line.path, radius = line.radius, value = 1 }
    end)
    local share = field.strokes(util.merge(dabs, { from = 0 }))
    options.flow = laid_over(options.flow, field.flow(drawn.curves.flow), share)
    sweep = sweep and sweep * (1 - share)
  end
  if sweep then options.turn = sweep + options.turn end
end

return drawing
