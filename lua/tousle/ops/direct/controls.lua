-- `controls` and `sock`: the centre curve of each group in a hierarchy, and a tube around it.

local choice = require "tousle.motion.choice"
local core = require "tousle.native"
local op = require "tousle.graph.op"

op.define {
  name = "sock",
  doc = "A closed tube round each group, whose circles are fitted to its hair at every frame.",
  input = "hair",
  output = "mesh",
  options = {
    choice.LEVEL,
    choice.IDS,
    op.integer(
      "circles",
      { default = 12, min = 2, max = 256, doc = "The number of circles along each tube." }
    ),
    op.integer(
      "sides",
      { default = 16, min = 3, max = 256, doc = "The number of sides of each circle." }
    ),
    choice.STRANDS,
  },
  prepare = function(node)
    choice.prepare(node)
    node.body, node.scalp = nil, nil
  end,
  evaluate = core.sock,
}

return op.define {
  name = "controls",
  doc = "The centre curve of each group: the mean of its strands at every frame, with the group's id.",
  input = "hair",
  options = {
    choice.LEVEL,
    choice.IDS,
    op.integer("points", {
      min = 2,
      max = 65536,
      doc = "The number of points in each curve; as in the hair if absent.",
    }),
    choice.STRANDS,
  },
  prepare = choice.prepare,
  evaluate = core.controls,
}
