-- Tube grooming. A tube is a bundle of curves over one patch of scalp, and a group of a hierarchy:
-- so every operator shapes tubes, every file keeps them, and a patch may have any outline.

local choice = require "tousle.motion.choice"
local comb = require "tousle.ops.shape.comb"
local core = require "tousle.native"
local grow = require "tousle.ops.groom.grow"
local hierarchy = require "tousle.ops.direct.hierarchy"
local op = require "tousle.graph.op"
local util = require "tousle.util"

op.define {
  name = "tubes",
  doc = "Divide the scalp among a few tubes, which stand straight out of it unless combed.",
  input = "scalp",
  output = "hair",
  options = {
    op.integer("count", { default = 8, min = 1, max = 256, doc = "Number of tubes." }),
    hierarchy.AT,
    hierarchy.MAP,
    op.length(
      "length",
      { default = 0.25, min = 1e-6, max = 1000, field = "strand", doc = "The length of the tubes." }
    ),
    op.integer("points", { default = 24, min = 2, max = 65536, doc = "Points in each curve." }),
    op.integer("curves", {
      default = 3000,
      min = 1,
      max = 1e7,
      doc = "The total number of curves in the tubes. Each of the finest tubes needs at least "
        .. "one.",
    }),
    op.group(
      "comb",
      comb.options,
      { doc = "Comb the curves first, so that no tube spans the parting." }
    ),
    op.seed,
  },
  expand = function(scalp, o)
    local curves =
      scalp:guides { count = o.curves, length = o.length, points = o.points, seed = o.seed }
    return (o.comb and curves:comb(o.comb) or curves):hierarchy {
      levels = 1,
      count = o.count,
      at = o.at,
      map = o.map,
      shape = o.comb and 2 or 0,
      by = not o.at and not o.map and scalp._node.layout.regions and "region" or nil,
    }
  end,
}

local name_tubes = op.define {
  name = "name_tubes",
  doc = "Marks the finest groups.",
  input = "hair",
  hidden = true,
  evaluate = core.name_tubes,
}

local FILLING = {}
for _, option in ipairs(grow.options) do
  if option.name ~= "by" then FILLING[#FILLING + 1] = option end
end

---@param fixtures table
---@return table
local function on_tubes(fixtures)
  return { fixtures.guides:hierarchy { levels = 2 } }
end

op.define {
  name = "fill",
  doc = "Grow dense hair inside each finest tube. It carries the tubes' hierarchy.",
  input = "hair",
  options = FILLING,
  expand = function(tubes, options)
    return name_tubes.call(tubes):grow(util.merge(options, { by = "tube" }))
  end,
  example = function(fixtures)
    return util.merge(on_tubes(fixtures), { count = 500 })
  end,
}

op.define {
  name = "clump_map",
  doc = "The scalp in UV space, with one flat colour for each group. `map` options read it back.",
  input = "hair",
  output = "image",
  options = {
    choice.level("The level to draw; the finest if absent."),
    op.integer(
      "size",
      { default = 1024, min = 16, max = 4096, doc = "Width and height of the map, in pixels." }
    ),
  },
  evaluate = core.clump_map,
  example = function(fixtures)
    return util.merge(on_tubes(fixtures), { size = 256 })
  end,
}

return {}
