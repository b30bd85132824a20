local core = require "tousle.native"
local errors = require "tousle.errors"
local field = require "tousle.field"
local op = require "tousle.graph.op"
local terms = require "tousle.field.terms"

local WHERE = op.number(
  "where",
  { field = true, doc = "Cuts each strand where this field first rises above 0." }
)
local SHAPE = op.value("shape", "mesh", { doc = "Cuts where hair first leaves this closed mesh." })
local LEAST = op.length(
  "least",
  { default = 0.001, min = 0, field = "strand", doc = "The shortest that a strand may be cut." }
)
local MASK =
  op.number("mask", { default = 1, min = 0, max = 1, field = "strand", doc = op.mask.doc })

local shorten = op.define {
  name = "shorten",
  doc = "Cuts by a field and a shape.",
  input = "hair",
  hidden = true,
  options = { WHERE, SHAPE, LEAST, MASK },
  strandwise = true,
  evaluate = core.cut,
}

return op.define {
  name = "cut",
  doc = "Cut strands by a plane, a shape or a field, keeping their number of points.",
  input = "hair",
  options = {
    op.length("below", { field = "strand", doc = "Cuts at this height." }),
    op.group("plane", {
      op.vector("point", { required = true, unit = "m", doc = "A point on the plane." }),
      op.vector(
        "normal",
        { required = true, unit_length = true, doc = "Points to the side that is cut off." }
      ),
    }, { doc = "Cuts at a plane." }),
    SHAPE,
    WHERE,
    LEAST,
    MASK,
    op.seed,
  },
  example = function(fixtures)
    return { fixtures.hair, below = 0 }
  end,
  expand = function(hair, options)
    local where = options.where and terms.from(options.where)
    local function add(other)
      where = where and where:max(other) or other
    end
    if options.below then add(options.below - field.plane { per = "point" }) end
    if options.plane then
      add(field.plane { point = options.plane.point, normal = options.plane.normal, per = "point" })
    end
    if not (where or options.shape) then
      errors.raise(op.place(), "needs one of 'below', 'plane', 'shape' or 'where'")
    end
    return shorten.call(
      hair,
      { where = where or -1e6, shape = options.shape, least = options.least, mask = options.mask }
    )
  end,
}
