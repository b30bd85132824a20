-- `guides` and `grow`. Roots are a step of their own, so that editing the guides keeps them.

local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"

local MOST = 2 ^ 31 - 1

local PER_CM2 = op.number(
  "per_cm2",
  { min = 1e-9, max = 1e6, doc = "Strands per square centimetre, in place of a count." }
)
local DENSITY = op.number(
  "density",
  { default = 1, min = 0, field = "strand", doc = "The relative density of the roots." }
)
local LENGTH = op.length(
  "length",
  { default = 0.25, min = 1e-6, max = 1000, field = "strand", doc = "Length of each strand." }
)
local WEIGHTS = op.choice("weights", { "nearest", "natural" }, {
  default = "nearest",
  doc = "Which guides each hair blends: the nearest, or its natural neighbours, which "
    .. "suit unevenly spaced guides.",
})
local NEIGHBOURS = op.integer("neighbours", {
  default = 4,
  min = 1,
  max = 8,
  doc = "The number of guides that each hair blends: 1 is lumpy, and 8 very smooth.",
})
local SPLIT = op.length("split", {
  default = 0.06,
  min = 1e-6,
  optional = true,
  doc = "Guides that diverge by more than this are not blended together; false blends all.",
})
local REGIONS = op.number("regions", {
  min = 0,
  max = 1e6,
  field = "strand",
  doc = "Sections that are never blended, such as `field.section`, in place of the scalp's. Give guides and hair the same.",
})
local BY =
  op.text("by", { doc = "An index attribute, such as 'level2', whose groups are never blended." })

---@param default? integer
---@return tousle.Option
local function points_option(default)
  return op.integer(
    "points",
    { default = default, min = 2, max = 65536, doc = "Points in each strand." }
  )
end

---@param usual integer
---@return tousle.Option
local function count_option(usual)
  return op.integer(
    "count",
    { min = 0, max = 1e12, doc = ("Number of strands; %d if absent."):format(usual) }
  )
end

local scatter = op.define {
  name = "roots",
  doc = "Poisson-disk roots.",
  input = "scalp",
  output = "hair",
  hidden = true,
  role = "roots",
  options = { count_option(0), op.number("per_area", { max = MOST * 1e3 }), DENSITY, op.seed },
  evaluate = function(scalp, options, node)
    options.points = node.points
    return core.scatter(scalp, options)
  end,
}

---@param scalp tousle.Value
---@param options table
---@param usual integer the count if none is given
---@return tousle.Value
local function roots(scalp, options, usual)
  if options.count and options.per_cm2 then
    errors.raise(op.place(), "give 'count' or 'per_cm2', not both")
  end
  local made = scatter.call(scalp, {
    count = not options.per_cm2 and (options.count or usual) or nil,
    per_area = options.per_cm2 and options.per_cm2 * 1e4,
    density = options.density,
    seed = options.seed,
  })
  made._node.points = options.points
  local regions = options.regions or scalp._node.layout.regions
  if not regions then return made end
  -- A function of place is sampled on the roots here, and not at the scalp's coarser probes.
  return made:paint { attribute = "region", meaning = "index", value = regions }
end

local sprout = op.define {
  name = "sprout",
  doc = "Straight strands from roots.",
  input = "hair",
  hidden = true,
  options = { points_option(), LENGTH },
  evaluate = core.sprout,
}

op.define {
  name = "guides",
  doc = "Grow evenly spaced guides, straight out of the scalp.",
  input = "scalp",
  output = "hair",
  options = { count_option(500), PER_CM2, points_option(24), LENGTH, DENSITY, REGIONS, op.seed },
  expand = function(scalp, options)
    return sprout.call(
      roots(scalp, options, 500),
      { points = options.points, length = options.length }
    )
  end,
}

local interpolate = op.define {
  name = "interpolate",
  doc = "Strands from roots, along guides.",
  input = { "hair", "hair" },
  hidden = true,
  role = "interpolate",
  options = { points_option(), WEIGHTS, NEIGHBOURS, SPLIT, BY },
  evaluate = function(at, guides, options, node)
    -- Under a brush the guides' roots stay, so each step of a stroke can use the same weights.
    local first = node.inputs[2]
    while first.op.kept.roots do
      first = first.inputs[1]
    end
    if first ~= node.inputs[2] then
      local key = { "weights", graph.key(node.inputs[1]), graph.key(first), options.weights }
      key[5], key[6] = options.neighbours, options.by
      options.found = graph.shared(key, function()
        return task.await(core.weigh_guides(at, guides, options), node)
      end)
    end
    return core.interpolate(at, guides, options)
  end,
}

return op.define {
  name = "grow",
  doc = "Grow dense hair along the guides, never blending across a parting or region.",
  input = "hair",
  options = {
    count_option(100000),
    PER_CM2,
    points_option(32),
    DENSITY,
    WEIGHTS,
    NEIGHBOURS,
    SPLIT,
    BY,
    REGIONS,
    op.value("on", "scalp", { doc = "The scalp to grow on, if not the guides' own." }),
    op.seed,
  },
  expand = function(guides, options)
    local node = guides._node
    local scalp = options.on or node.scalp and node.scalp.value
    if not scalp then
      errors.raise(op.place(), "these guides have no scalp; pass on = mesh:scalp { ... }")
    end
    if not (node.scalp or node.posed) then guides = guides:bind(scalp) end -- which checks the fit
    local hair =
      interpolate.call(roots(scalp, options, 100000), node.posed and guides:rest() or guides, {
        points = options.points,
        weights = options.weights,
        neighbours = options.neighbours,
        split = options.split,
        by = options.by,
      })
    return node.posed and hair:follow(guides) or hair
  end,
}
