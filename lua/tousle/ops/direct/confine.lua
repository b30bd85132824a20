local core = require "tousle.native"
local errors = require "tousle.errors"
local fix = require "tousle.motion.fix"
local op = require "tousle.graph.op"
local util = require "tousle.util"

local MESH = op.value("volume", "mesh", {})
local BALL = op.group("volume", {
  op.vector("center", { required = true, unit = "m", animated = true, doc = "Its middle." }),
  op.length("radius", { required = true, min = 0, animated = true, doc = "Its radius." }),
}, {})

local volume = op.type("mesh or ball", function(_, value, path, place)
  return op.check_one(util.is_plain(value) and BALL or MESH, value, path, place)
end)

return fix.define {
  name = "confine",
  doc = "Steer hair out of a volume, or into one, keeping every length. Out of its body by default.",
  input = "hair",
  options = {
    volume("outside", { doc = "A mesh, or a ball `{ center, radius }`, to stay out of." }),
    volume("inside", { doc = "The same, to go into and stay in." }),
    op.length(
      "margin",
      { default = 0.001, min = 0, field = true, doc = "The gap to leave, less near the root." }
    ),
    op.mask,
  },
  prepare = function(node)
    local options = node.options
    if options.inside and options.outside then
      errors.raise(node, "give 'inside' or 'outside', not both; chain two calls for both")
    elseif not (options.inside or options.outside) then
      if not node.body then
        errors.raise(node, "this hair has no body; pass 'outside' or 'inside'")
      end
      options.outside = node.body.value
    end
  end,
  evaluate = function(hair, options)
    local shape = options.inside or options.outside
    return core.confine(
      hair,
      util.merge(options, util.is_plain(shape) and shape or { mesh = shape })
    )
  end,
}
