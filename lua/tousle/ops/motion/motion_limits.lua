-- The limits that `tousle.expect` can set on moving hair.

local core = require "tousle.native"
local curls = require "tousle.motion.curls"
local expect = require "tousle.graph.expect"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"

---@param option tousle.Option
---@param inputs fun(at: tousle.Inspection): table what the core measures the hair against
local function define(option, inputs)
  expect.define {
    option = option,
    measure = function(at)
      local against = inputs(at)
      local found = task.await(core.check_motion(at.hair, against), at)
      found.amount = found.amount * (against.scale or 1)
      return found
    end,
  }
end

define(
  op.number(
    "stretch",
    { min = 0, unit = "share", doc = "The largest allowed change in a strand's length." }
  ),
  function(at)
    -- Guides that stand for curls open and close, and the hair in those keeps its length.
    local rest = graph.data(at.node)
    local curled = core.hair_info(rest).attributes.curl_radius
    local measure = curled
      and graph.realise(at.node, (graph.sample(at.node, { give = curls.GIVE })))
    return { rest = rest, give = measure and measure.give }
  end
)

expect.define {
  option = op.length(
    "penetration",
    {
      min = 0,
      doc = "The greatest depth allowed inside the body or a collider, for any point but a root.",
    }
  ),
  measure = function(at)
    return at.worst(function(collider)
      return task.await(core.check_motion(at.hair, { collider = collider }), at)
    end)
  end,
}

define(
  op.length("pop", {
    min = 0,
    doc = "The largest allowed jump: how far a point is from midway between its places on "
      .. "the previous and next frames, relative to its root.",
  }),
  function(at)
    local frame = 1 / at.options.fps
    return {
      before = graph.data(at.node, at.seconds - frame),
      after = graph.data(at.node, at.seconds + frame),
    }
  end
)

define(
  op.number(
    "speed",
    {
      min = 0,
      unit = "m/s",
      doc = "The highest allowed speed of a point relative to its root, averaged over a frame.",
    }
  ),
  function(at)
    local before = graph.data(at.node, at.seconds - 1 / at.options.fps)
    return { before = before, after = before, scale = at.options.fps }
  end
)

return expect
