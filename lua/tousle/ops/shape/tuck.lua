local body = require "tousle.graph.body"
local core = require "tousle.native"
local op = require "tousle.graph.op"
local still = require "tousle.graph.still"

local BODY, prepare = body.option("body", "The head")

return op.define {
  name = "tuck",
  doc = "Press hair under a hat or helmet, which may be an open shell. Hair flares out at its rim, and what hangs below is left as it is.",
  input = "hair",
  options = {
    op.value("under", "mesh", { required = true, doc = "The hat, in its place on the head." }),
    op.length("margin", { default = 0.002, min = 0, field = true, doc = "The gap to leave." }),
    BODY,
    op.mask,
  },
  adapt = still.option "under",
  example = function(fixtures)
    return { fixtures.hair, under = fixtures.mesh:move { translate = { 0, 0.01, 0 } } }
  end,
  prepare = function(node)
    body.need_rest(node)
    prepare(node)
  end,
  evaluate = core.tuck,
}
