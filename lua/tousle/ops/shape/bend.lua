-- The operators that bend strands without changing their length.

local core = require "tousle.native"
local field = require "tousle.field"
local op = require "tousle.graph.op"

---@param name string
---@param doc string
---@param options tousle.Option[]
---@param example? function
---@return tousle.Operator
local function define(name, doc, options, example)
  table.insert(options, op.mask)
  table.insert(options, op.seed)
  return op.define {
    name = name,
    doc = doc,
    input = "hair",
    options = options,
    example = example,
    strandwise = true,
    evaluate = core[name],
  }
end

define("smooth", "Iron out small bends, keeping length.", {
  op.length(
    "size",
    { default = 0.03, min = 0, field = true, doc = "Bends shorter than this are removed." }
  ),
})

define(
  "straighten",
  "Turn each strand towards the line from its root to its tip, keeping length.",
  {
    op.number("amount", {
      default = 1,
      min = -1,
      max = 1,
      field = true,
      doc = "How much to straighten: 1 is fully straight, and a negative amount deepens the "
        .. "bends.",
    }),
  }
)

define("relax", "Make each strand more like its neighbours, keeping length.", {
  op.number("amount", {
    default = 1,
    min = 0,
    max = 1,
    field = true,
    doc = "How far each strand moves towards the shape of its neighbours.",
  }),
})

define("roll", "Turn the ends under, or flick them out, keeping length.", {
  op.angle(
    "angle",
    { default = 60, field = "strand", doc = "How far the tip turns under; negative is outward." }
  ),
  op.length(
    "length",
    { default = 0.05, min = 0, field = "strand", doc = "Length of the end that turns." }
  ),
})

define("rotate", "Turn each strand about its root.", {
  op.angle("angle", { default = 20, field = true, doc = "The angle to turn by." }),
  op.vector(
    "axis",
    { unit_length = true, doc = "The axis to turn about; the scalp's normal if absent." }
  ),
})

define("displace", "Move points in one direction. Roots stay.", {
  op.length("amount", {
    default = field.along { 0, 0.01 },
    field = true,
    doc = "How far points move; if absent, it rises to 1 cm at the tip.",
  }),
  op.vector(
    "direction",
    { unit_length = true, doc = "The direction to move in; the scalp's normal if absent." }
  ),
  op.boolean("keep_length", { default = true, doc = "False lets strands stretch." }),
})

return define("restore_length", "Give each segment the length that it had at an earlier stage.", {
  op.value("from", "hair", { required = true, doc = "The same hair at the earlier stage." }),
}, function(fixtures)
  return { fixtures.hair:scraggle {}, from = fixtures.hair }
end)
