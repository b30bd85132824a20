-- The limits that `tousle.expect` can set on moving hair.

local checks = require "tousle.motion.checks"
local expect = require "tousle.graph.expect"
local op = require "tousle.graph.op"

for _, option in ipairs {
  op.number(
    "stretch",
    { min = 0, unit = "share", doc = "The largest allowed change in a strand's length." }
  ),
  op.length("penetration", {
    min = 0,
    doc = "The greatest depth allowed inside the body or a collider, for any point but a root.",
  }),
  op.length("pop", {
    min = 0,
    doc = "The largest allowed jump: how far a point is from midway between its places on "
      .. "the previous and next frames, relative to its root.",
  }),
  op.number("speed", {
    min = 0,
    unit = "m/s",
    doc = "The highest allowed speed of a point relative to its root, averaged over a frame.",
  }),
  op.length("stuck", {
    min = 0,
    doc = "How far a tip may stay above where it would hang, for half a second in which it "
      .. "hardly moves and the head is upright.",
  }),
  op.number(
    "eyes",
    { min = 0, unit = "share", doc = "How much of an eye the hair may hide from the `camera`." }
  ),
} do
  expect.define {
    option = option,
    measure = function(at)
      return (select(2, checks.measure(option.name, at)))
    end,
  }
end

return expect
