local colliders = require "tousle.motion.colliders"
local core = require "tousle.native"
local errors = require "tousle.errors"
local fix = require "tousle.motion.fix"
local op = require "tousle.graph.op"
local util = require "tousle.util"

return fix.define {
  name = "confine",
  doc = "Steer hair out of a volume, or into one, keeping every length. Out of its body by default.",
  input = "hair",
  options = {
    colliders.option(
      "outside",
      { includes = "mesh or ball", doc = "A mesh, ball, capsule or plane to stay out of." }
    ),
    colliders.option("inside", {
      includes = "mesh or ball",
      doc = "A mesh, ball, capsule or plane to move into and stay in.",
    }),
    op.length("margin", {
      default = 0.001,
      min = 0,
      field = true,
      doc = "The gap to leave. It narrows near the root.",
    }),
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
      options.outside = { mesh = node.body.value }
    end
    local side = options.inside and "inside" or "outside"
    options[side] = colliders.with_rest({ options[side] })[1]
  end,
  evaluate = function(hair, options, node)
    local collider = colliders.build(options.inside or options.outside, node)
    return core.confine(hair, util.merge(options, { collider = collider }))
  end,
}
