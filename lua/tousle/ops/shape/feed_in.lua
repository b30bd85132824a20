local body = require "tousle.graph.body"
local core = require "tousle.native"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"

local BODY, prepare = body.option("body", "The mesh to lie over")

return op.define {
  name = "feed_in",
  doc = "Plait the hair along paths on the scalp, as cornrows and French braids are. Each strand joins the nearest. Sets `region` to the path's number, and `tie` to the length that lies on the head.",
  input = "hair",
  options = {
    op.value("along", "hair", { required = true, doc = "The paths, from `scalp:curves`." }),
    op.length(
      "radius",
      { default = 0.007, min = 1e-5, max = 1, doc = "Half the plait's greatest width." }
    ),
    op.length("pitch", {
      min = 1e-4,
      max = 10,
      doc = "Length in which the pattern repeats there; 4.5 times the radius if absent.",
    }),
    op.length(
      "tail",
      { default = 0.05, min = 0, max = 10, doc = "How far it hangs past its path." }
    ),
    op.boolean("over", {
      default = false,
      doc = "Plies cross over the middle, as in a French braid, and not under it.",
    }),
    op.length("length", {
      default = 10,
      min = 0,
      field = "strand",
      doc = "How far a strand goes in the plait before it ends. Shorter strands need fewer points.",
    }),
    op.length("volume", {
      default = 0.002,
      min = 0,
      field = "strand",
      doc = "How far hair stands off the scalp on its way to the plait.",
    }),
    BODY,
    op.seed,
  },
  example = function(fixtures)
    return { fixtures.hair, along = fixtures.scalp:curves { { "forehead", "top", "back" } } }
  end,
  prepare = function(node)
    body.need_rest(node)
    prepare(node)
    node.options.pitch = node.options.pitch or (4.5 * node.options.radius)
  end,
  evaluate = function(hair, options, node)
    local laid = task.await(core.feed_in(hair, options), node)
    -- `simulate` reads this, so that the tail stays together.
    local whole = task.now(core.field { kind = "constant", numbers = { 1, 0, 0, 0, 0, 0 } }, node)
    return core.paint(laid, { attribute = "bond", values = { whole }, mask = 1 })
  end,
}
