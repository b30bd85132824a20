local core = require "tousle.native"
local fix = require "tousle.motion.fix"
local op = require "tousle.graph.op"

return fix.define {
  name = "super_hair",
  doc = "Give strands the shape and motion of a controller curve, or of the nearest of several.",
  input = { "hair", "hair" },
  options = {
    op.number("weight", {
      default = 1,
      min = 0,
      max = 1,
      field = true,
      doc = "How fully strands take the controller's shape. Use `field.ball` to keep the "
        .. "effect local.",
    }),
    op.number("converge", {
      default = 0,
      min = 0,
      max = 1,
      field = true,
      doc = "0 repeats the shape at each root, and 1 draws strands onto the controller itself.",
    }),
    op.boolean("keep_length", {
      default = true,
      doc = "With false, strands take the controller's length as well as its shape.",
    }),
    fix.MODE,
  },
  evaluate = core.super_hair,
  example = function(fixtures)
    return { fixtures.moving, fixtures.moving:controls {}, weight = 0.5 }
  end,
}
