-- `scalp`: where hair grows. A hairline takes three steps, each cached: measuring the head, drawing
-- the outline round it, and choosing the triangles.

local characters = require "tousle.characters"
local core = require "tousle.native"
local drawing = require "tousle.groom.drawing"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local hairlines = require "tousle.groom.hairlines"
local head = require "tousle.groom.head"
local math = require "tousle.math"
local op = require "tousle.graph.op"
local readings = require "tousle.graph.readings"
local space = require "tousle.io.space"
local still = require "tousle.graph.still"
local task = require "tousle.graph.task"
local terms = require "tousle.field.terms"
local util = require "tousle.util"

-- Cranium radii in metres: a usual one, the range taken for a head, and the most for any scalp in
-- a file that does not give its unit.
local USUAL, SMALLEST, LARGEST, LARGEST_UNDECLARED = 0.095, 0.025, 0.6, 2.5
local UNITS = space.UNITS

---The node that read the mesh, if it came from a file.
---@param node tousle.Node
---@return tousle.Node?
local function source_of(node)
  while node.inputs[1] do
    node = node.inputs[1]
  end
  return node.file and node or nil
end

---What the file says of its space, overridden by the options that it was read with.
---@param source? tousle.Node
---@return tousle.Convention
local function convention_of(source)
  return source and util.merge(characters.stated(source), source.options) or {}
end

---@param node tousle.Node
---@param radius number
local function refuse_size(node, radius)
  local source = source_of(node)
  local raw = radius / (convention_of(source).unit or 1)
  local best, least = nil, math.huge
  for _, unit in ipairs(util.sorted_keys(UNITS)) do
    local miss = math.abs(math.log(raw * UNITS[unit] / USUAL))
    if miss < least then
      best, least = unit, miss
    end
  end
  errors.raise(
    node,
    "this head is %.3g m long; load %s with unit = %s%s",
    2 * radius,
    source and source.options.path or "it",
    least < 0.6 and ('"%s"'):format(best) or ("%.3g"):format(USUAL / raw),
    node.options.head and ", or give its true size as landmarks = { radius = ... }"
      or ', or with unit = "m" if it really is so large'
  )
end

local DOUBTS = {
  shape = "found nothing shaped like a head; if Y is not up, load it with 'up' or unit = \"auto\"; "
    .. "otherwise give landmarks = { center = ..., radius = ... }",
  place = "took what is at (%.3g, %.3g, %.3g) for the head, but it is not on top; if Y is not up, "
    .. "load it with 'up' or unit = \"auto\"; otherwise give landmarks = { center = ... }",
  rival = "took what is at (%.3g, %.3g, %.3g) for the head, but something else is as like one; "
    .. "point at the head with landmarks = { center = ... }",
  joint = "took what is at (%.3g, %.3g, %.3g) for the head, but the head joint does not move it; "
    .. "point at the head with landmarks = { center = ... }",
  face = "found no face on the head at (%.3g, %.3g, %.3g); if it does not face +Z with Y up, load it "
    .. "with 'facing' and 'up'; if it is stylised, give 'landmarks'",
}

---Says so if the head may be wrong, or faces a way that styles do not comb for.
---@param node tousle.Node
---@param found table
local function warn_of(node, found)
  if found.doubt then
    errors.warn(node, DOUBTS[found.doubt]:format(util.unpack(found.centre)))
  elseif found.way[3] ~= 1 then
    local source = source_of(node)
    errors.warn(
      node,
      ('this head faces %s, and hair is combed for +Z; load it with facing = "%s"'):format(
        (space.axis_in_file(nil, found.way):upper():gsub("^%a", "+%0")),
        space.axis_in_file(space.matrix(convention_of(source), node), found.way)
      )
    )
  end
end

-- What a scalp that was not found by its hairline is taken to have.
local AVERAGE = {
  width = 0.8,
  brow = -0.065,
  bridge = -0.15,
  nose = -0.58,
  mouth = -0.9,
  chin = -1.35,
  ear_top = -0.1,
  ear_bottom = -0.65,
  ear_front = 0.05,
  ear_back = -0.25,
}

local OUTLINE = {
  op.choice(
    "hairline",
    hairlines.shapes,
    { doc = "Finds the head, and grows within a hairline of this shape." }
  ),
  op.number(
    "forehead",
    { default = 0, min = -0.5, max = 0.5, doc = "Raises the front hairline, in cranium radii." }
  ),
  op.number(
    "sideburns",
    { default = 0.5, min = 0, max = 1.5, doc = "How far down the ear the hairline reaches." }
  ),
  op.list(
    "features",
    op.choice("feature", util.sorted_keys(hairlines.features), {}),
    { doc = "Facial hair: beard, eyebrows, moustache or sideburns." }
  ),
}

local outline = op.define {
  name = "outline",
  doc = "Metres inside a region of the head.",
  input = "head",
  output = "panorama",
  hidden = true,
  options = OUTLINE,
  evaluate = function(found, options)
    local drawn = options.hairline
        and hairlines.scalp(found, options.hairline, options.forehead, options.sideburns)
      or hairlines.features[options.features[1]](found)
    local points = {}
    for index, point in ipairs(drawn) do
      points[2 * index - 1], points[2 * index] = math.max(0, math.min(point[1], 180)), point[2]
    end
    points[#points + 1], points[#points + 2] = -1, 0
    return core.outline(util.merge(found, { points = points }))
  end,
}

local choose = op.define {
  name = "faces",
  doc = "The triangles that may bear hair.",
  input = "mesh",
  output = "scalp",
  hidden = true,
  options = { head.faces, op.value("head", "head", {}) },
  prepare = function(node)
    node.body = node.inputs[1]
  end,
  evaluate = function(mesh, options, node)
    local found = options.head or {}
    local scalp = task.await(
      core.scalp(mesh, {
        faces = options.faces,
        weight = 1,
        within = found.skin,
        centre = found.centre,
        radius = found.radius,
      }),
      node
    )
    -- A head is taken at its word if its size is given.
    local measured = options.head and not found.has_size
    if measured and (found.radius < SMALLEST or found.radius > LARGEST) then
      -- The size of something that may not be the head says nothing of the unit.
      if found.doubt == "place" or found.doubt == "shape" then
        errors.raise(node, DOUBTS[found.doubt], util.unpack(found.centre))
      end
      refuse_size(node, found.radius)
    elseif options.head then
      warn_of(node, found)
    end
    local source, radius = source_of(node), core.scalp_info(scalp).radius
    if source and not options.head and not source.options.unit and radius > LARGEST_UNDECLARED then
      refuse_size(node, radius)
    end
    return scalp
  end,
}

local MASK =
  op.number("mask", { min = 0, field = "strand", doc = "How densely hair grows, from 0 to 1." })

local mask = op.define {
  name = "mask",
  doc = "Weights a scalp.",
  input = "scalp",
  hidden = true,
  options = { MASK, op.boolean("refit", {}) },
  evaluate = core.scalp_mask,
}

---The weight of a hairline and of facial hair: 0 outside them, rising to 1 inside a wavering edge.
---@param found tousle.Value
---@param options table
---@return tousle.Field? all
---@return tousle.Field? features
local function soft_edges(found, options)
  local weight, features
  local function add(drawn, softness)
    local inside = terms.new { kind = "panorama", image = outline.call(found, drawn) }
    local own = drawing.soft_edge(inside, softness)
    weight = weight and weight:max(own) or own
    if drawn.features then features = features and features:max(own) or own end
  end
  if options.hairline then
    add(
      { hairline = options.hairline, forehead = options.forehead, sideburns = options.sideburns },
      options.softness
    )
  end
  for _, feature in ipairs(options.features or {}) do
    add({ features = feature }, options.softness * (feature == "beard" and 0.8 or 0.3))
  end
  return weight, features
end

readings.define(
  "scalp",
  "landmarks()",
  "`{ center, radius, tilt, width, brow, bridge, nose, mouth, chin, ear_top, ear_bottom, ear_front, ear_back }` of the head: metres, degrees, then cranium radii from the centre.",
  function(data, _, scalp)
    local found = scalp._node.layout.head and graph.data(scalp._node.layout.head)
    if not found then
      local cranium = core.scalp_info(data)
      found = util.merge(AVERAGE, { centre = cranium.center, radius = cranium.radius })
    end
    local result = { center = util.merge(found.centre), radius = found.radius, width = found.width }
    result.tilt = util.merge(found.tilt or { 0, 0, 0 })
    for _, landmark in ipairs(head.landmarks) do
      result[landmark.name] = found[landmark.name]
    end
    return result
  end
)

return op.define {
  name = "scalp",
  doc = "Choose where hair grows: within a hairline, on named faces, by a mask, or else everywhere.",
  input = "mesh",
  output = "scalp",
  options = {
    OUTLINE[1],
    head.faces,
    MASK,
    OUTLINE[4],
    OUTLINE[2],
    OUTLINE[3],
    op.length(
      "softness",
      { default = 0.012, min = 1e-4, max = 0.1, doc = "Width over which a hairline fades." }
    ),
    op.number("regions", {
      min = 0,
      max = 1e6,
      field = "strand",
      doc = "A whole number for each region. Hair never blends, clumps or moves with that of "
        .. "another region, but region 0 mixes with all.",
    }),
    head.tilt,
    head.overrides,
  },
  expand = function(mesh, options)
    mesh = still.mesh(mesh)
    local on_head = options.hairline or #(options.features or {}) > 0
    local found = on_head and head.measure(mesh, options) or nil
    local scalp = choose.call(mesh, { faces = options.faces, head = found })
    local faces, weights = scalp._node, { mask = options.mask }
    if found then
      weights.edges, weights.features = soft_edges(found, options)
    end
    local weight = weights.edges
    if options.mask then weight = weight and weight * options.mask or options.mask end
    if weight then scalp = mask.call(scalp, { mask = weight, refit = not found }) end
    local node, drawn = scalp._node, { softness = options.softness }
    for _, option in ipairs(OUTLINE) do
      drawn[option.name] = options[option.name]
    end
    node.scalp = node
    node.layout = { head = found and found._node, regions = options.regions, outline = drawn }
    node.layout.faces, node.layout.weights = faces, weights
    node.layout.bare = found and head.bare(mesh, found)._node
    return scalp
  end,
}
