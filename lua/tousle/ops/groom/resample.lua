local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"

return op.define {
  name = "resample",
  doc = "Space points evenly along each strand, keeping its ends, frames and attributes.",
  input = "hair",
  options = {
    op.integer("points", { min = 2, max = 65536, doc = "Points in each strand." }),
    op.length("spacing", { min = 1e-6, doc = "The longest segment, in place of a count." }),
    op.boolean("smooth", { default = false, doc = "Follow a spline through the points." }),
  },
  prepare = function(node)
    if (node.options.points == nil) == (node.options.spacing == nil) then
      errors.raise(node, "give either 'points' or 'spacing'")
    end
  end,
  evaluate = core.resample,
}
