local choice = require "tousle.motion.choice"
local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"

local SPLIT = 0.06 -- neighbours that part by this much are not blended

return op.define {
  name = "add_guides",
  doc = "Add guides at chosen places on the scalp, shaped like their neighbours.",
  input = "hair",
  options = {
    op.list(
      "at",
      op.vector("at", { unit = "m" }),
      { default = {}, doc = "Where to add guides: points on or near the scalp." }
    ),
  },
  prepare = function(node)
    if node.posed then
      errors.raise(node, "works on guides at rest; add them before they are attached")
    end
  end,
  example = function(fixtures)
    return { fixtures.guides, at = { fixtures.guides:strand(1).points[2] } }
  end,
  evaluate = function(guides, options)
    return core.add_guides(guides, { at = choice.flat(options.at), split = SPLIT })
  end,
}
