-- Fields: numbers that vary over the hair. Here they are expression trees; the core evaluates them.

local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local op = require "tousle.graph.schema"
local terms = require "tousle.field.terms"
local udim = require "tousle.io.udim"
local util = require "tousle.util"

local field = {}

local PER = op.choice(
  "per",
  { "strand", "point" },
  { default = "strand", doc = "Sample at each root, or at every point." }
)

---Calls a constructor with checked options.
---@param name string
---@param declared tousle.Option[]
---@param given any
---@return table
local function options(name, declared, given)
  return op.check(errors.here("field." .. name), declared, given)
end

---A value for each place along the strand, by arc length. The values are spread evenly from root
---to tip, or placed by pairs: `{ { 0, 0.1 }, { 0.3, 1 } }`.
---@param stops? table with `ease = true` for smooth steps; `{ 0, 1 }` if absent
---@return tousle.Field
function field.along(stops)
  return terms.ramp(terms.new { kind = "along", along = true }, stops or { 0, 1 }, "field.along")
end

---Metres from the root, along the strand.
---@return tousle.Field
function field.arc()
  return terms.new { kind = "arc", along = true }
end

---A random number for each strand. Each use draws its own numbers, unless `seed` is given.
---@param low? number|tousle.Field 0 if absent
---@param high? number|tousle.Field 1 if absent
---@param opts? { per?: string, seed?: integer } `per = "clump"` gives one number to each clump
---@return tousle.Field
function field.random(low, high, opts)
  opts = options("random", {
    op.text(
      "per",
      { default = "strand", doc = "'strand', or an index attribute such as 'clump'." }
    ),
    op.integer("seed", { min = 0, max = 2 ^ 32 - 1, doc = "Fixes the numbers for every use." }),
  }, opts)
  local unit =
    terms.new { kind = "random", seed = opts.seed, name = opts.per ~= "strand" and opts.per or nil }
  low, high = terms.from(low or 0, "field.random"), terms.from(high or 1, "field.random")
  return low + (high - low) * unit
end

---Smooth noise through space, from `min` to `max`.
---@param opts? { size?: number, octaves?: integer, min?: number, max?: number, per?: string, seed?: integer }
---@return tousle.Field
function field.noise(opts)
  opts = options("noise", {
    op.length("size", { default = 0.02, min = 1e-6, doc = "Width of a feature." }),
    op.integer("octaves", {
      default = 1,
      min = 1,
      max = 8,
      doc = "The number of layers of noise, each finer than the last.",
    }),
    op.number("min", { default = 0, doc = "Lowest value." }),
    op.number("max", { default = 1, doc = "Highest value." }),
    PER,
    op.integer("seed", { min = 0, max = 2 ^ 32 - 1, doc = "Fixes the pattern for every use." }),
  }, opts)
  local noise = terms.new {
    kind = "noise",
    numbers = { opts.size, opts.octaves },
    per_point = opts.per == "point",
    seed = opts.seed,
  }
  return noise * ((opts.max - opts.min) / 2) + (opts.max + opts.min) / 2
end

local CHANNELS = { red = 0, green = 1, blue = 2, alpha = 3, value = 4 }

---A picture, read at each root's UV. `<UDIM>` in a path stands for tiles, with `default` between them.
---@param source string|tousle.Value a path or an image
---@param opts? { channel?: string, default?: number } "value" (the mean of the colours), "red", "green", "blue" or "alpha"
---@return tousle.Field
function field.map(source, opts)
  opts = options("map", {
    op.choice("channel", util.sorted_keys(CHANNELS), { default = "value", doc = "What to read." }),
    op.number("default", { default = 0, doc = "The value where a UDIM tile is missing." }),
  }, opts)
  if udim.is_pattern(source) then
    local sum = terms.from(opts.default)
    for _, tile in
      ipairs(udim.tiles(source --[[@as string]]))
    do
      local numbers = { CHANNELS[opts.channel], tile.number, opts.default }
      local image = formats.image(tile.path)
      sum = sum + terms.new { kind = "map", image = image, numbers = numbers }
    end
    return sum
  end
  local image = type(source) == "string" and formats.image(source) or source
  options(
    "map",
    { op.value("image", "image", { required = true, doc = "The map." }) },
    { image = image }
  )
  return terms.new { kind = "map", image = image, numbers = { CHANNELS[opts.channel], 0 } }
end

local MESH = op.value("mesh", "mesh", { required = true, doc = "The painted mesh." })

---A mesh's vertex colours as its file stores them, read under each root.
---@param mesh tousle.Value
---@param opts? { channel?: string } "value" (the mean of the colours), "red", "green", "blue" or "alpha"
---@return tousle.Field
function field.vertex_color(mesh, opts)
  options("vertex_color", { MESH }, { mesh = mesh })
  opts = options("vertex_color", {
    op.choice("channel", util.sorted_keys(CHANNELS), { default = "value", doc = "What to read." }),
  }, opts)
  local place = errors.here("field.vertex_color")
  return terms.painted.color(mesh, opts.channel, place)
end

---How much of the skin under each root goes with a joint, or with any of several: from 0 to 1.
---@param mesh tousle.Value a rigged character
---@param joints string|string[]
---@param opts? { children?: boolean } whether the joints below those count too
---@return tousle.Field
function field.skin_weight(mesh, joints, opts)
  local names = op.list("joints", op.text("joint", {}), { required = true, doc = "Their names." })
  local given = options("skin_weight", { MESH, names }, { mesh = mesh, joints = joints })
  opts = options("skin_weight", {
    op.boolean("children", { default = false, doc = "The joints below those count too." }),
  }, opts)
  local place = errors.here("field.skin_weight")
  return terms.painted.weight(mesh, given.joints, opts.children, place)
end

---1 at the centre of a ball, easing to 0 at its radius and beyond.
---@param opts { center: any, radius: any, per?: string } the centre and radius may vary in time
---@return tousle.Field
function field.ball(opts)
  opts = options("ball", {
    op.vector("center", { required = true, animated = true, doc = "Its middle." }),
    op.length(
      "radius",
      { required = true, animated = true, min = 1e-9, doc = "Where it reaches 0." }
    ),
    op.choice("per", { "strand", "point" }, { default = "point", doc = PER.doc }),
  }, opts)
  return terms.new {
    kind = "ball",
    numbers = { opts.center, opts.radius },
    per_point = opts.per == "point",
  }
end

local STROKE = op.group("stroke", {
  op.list("path", op.vector("point", { unit = "m" }), { required = true, doc = "Its points." }),
  op.length("radius", { default = 0.02, min = 1e-5, doc = "The radius of the brush." }),
  op.number("value", { default = 0, doc = "What it paints." }),
  op.number("strength", { default = 1, min = 0, max = 1, doc = "Its opacity." }),
}, {})

---Paint on the scalp, read at each root: 1, or else the list's `from`, with strokes laid over it in order.
---@param strokes { path: number[][], radius?: number, value?: number, strength?: number }[]
---@return tousle.Field
function field.strokes(strokes)
  local from = 1
  if util.is_plain(strokes) and strokes.from ~= nil then
    from = options("strokes", { op.number("from", {}) }, { from = strokes.from }).from
    strokes = util.merge(strokes)
    strokes.from = nil
  end
  local declared = op.list("strokes", STROKE, { required = true, doc = "A list of strokes." })
  local origin, dabs = nil, {}
  for _, stroke in ipairs(options("strokes", { declared }, { strokes = strokes }).strokes) do
    for index, point in ipairs(stroke.path) do
      origin = origin or point
      local x, y, z = point[1] - origin[1], point[2] - origin[2], point[3] - origin[3]
      local last = index == #stroke.path and 1 or 0
      for _, number in ipairs { x, y, z, stroke.radius, stroke.value, stroke.strength, last } do
        dabs[#dabs + 1] = number
      end
    end
  end
  if not origin then return terms.from(from) end
  return terms.new { kind = "strokes", numbers = { origin, from }, stops = dabs }
end

---Metres in front of a plane: with the defaults, the height of the root.
---@param opts? { point?: number[], normal?: number[], per?: string }
---@return tousle.Field
function field.plane(opts)
  opts = options("plane", {
    op.vector("point", { default = { 0, 0, 0 }, animated = true, doc = "A point where it is 0." }),
    op.vector(
      "normal",
      { default = { 0, 1, 0 }, unit_length = true, animated = true, doc = "The way it grows." }
    ),
    PER,
  }, opts)
  return terms.new {
    kind = "plane",
    numbers = { opts.point, opts.normal },
    per_point = opts.per == "point",
  }
end

---An attribute of the hair, such as "scalp", "width" or one made by `paint`.
---@param name string
---@param opts? { component?: integer, default?: number } without a default it must exist
---@return tousle.Field
function field.attribute(name, opts)
  options("attribute", { op.text("name", { required = true, doc = "Its name." }) }, { name = name })
  opts = options("attribute", {
    op.integer("component", { default = 1, min = 1, max = 4, doc = "Which of its numbers." }),
    op.number("default", { doc = "The value on hair that lacks it." }),
  }, opts)
  return terms.new {
    kind = "attribute",
    name = name,
    numbers = { opts.component - 1, opts.default or (0 / 0) },
  }
end

---1 on the strands of a named layer, and 0 elsewhere.
---@param name string
---@param default? number the value on hair without that layer, which is otherwise an error
---@return tousle.Field
function field.layer(name, default)
  options("layer", { op.text("name", { required = true, doc = "Its name." }) }, { name = name })
  return field.attribute("layer_" .. name, { default = default })
end

---A Lua function of place. It is given `{ x, y, z }` at rest, which also has `x`, `y`, `z`, `id`,
---`along`, and the root's `u` and `v`. That table is reused. It may return a boolean for 1 or 0.
---@param f fun(place: table): number|boolean
---@param opts? { per?: string }
---@return tousle.Field
function field.fn(f, opts)
  if type(f) ~= "function" then
    errors.raise("field.fn", "takes a function, not %s", errors.describe(f))
  end
  return terms.new {
    kind = "values",
    fn = f,
    per_point = options("fn", { PER }, opts).per == "point",
  }
end

return errors.namespace(field, "field")
