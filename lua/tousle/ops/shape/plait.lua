-- `twist`, `braid` and `bun`, which lay tied hair, or each of its clumps, about its own mean line.

local core = require "tousle.native"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
local terms = require "tousle.field.terms"
local util = require "tousle.util"

---@param name string
---@param doc string
---@param radius number
---@param own tousle.Option[]
---@return tousle.Operator
local function define(name, doc, radius, own)
  local options = {
    op.length(
      "radius",
      { default = radius, min = 0, field = true, doc = "Half the width of the result." }
    ),
    op.text(
      "by",
      { doc = "An index attribute, such as 'clump'. Each of its groups is wound separately." }
    ),
    op.length("start", {
      default = 0,
      min = 0,
      doc = "The distance past the tie, or past the root, at which the winding starts.",
    }),
    op.mask,
  }
  for index, option in ipairs(own) do
    table.insert(options, 1 + index, option)
  end
  return op.define {
    name = name,
    doc = doc,
    input = "hair",
    options = options,
    example = function(fixtures)
      return { fixtures.hair:gather {} }
    end,
    evaluate = function(hair, given, node)
      local laid = task.await(core.plait(hair, util.merge({ kind = name, pitch = 1 }, given)), node)
      -- `simulate` reads these, so that a bun stays on the head and a plait stays together.
      local held = name == "bun" and "pin" or "bond"
      local amount = type(given.mask) == "number"
          and terms.build(terms.from(given.mask), nil, nil, nil, node)
        or given.mask
      return core.paint(laid, { attribute = held, values = { amount }, mask = 1 })
    end,
  }
end

define("twist", "Wind tied hair, or each clump, into a rope.", 0.012, {
  op.length(
    "pitch",
    { default = 0.08, field = true, doc = "Length of one turn; negative winds left-handed." }
  ),
  op.integer("plies", { default = 2, min = 1, max = 3, doc = "The number of plies in the rope." }),
})

define("bun", "Coil tied hair round its tie.", 0.04, {
  op.number("turns", { default = 2, min = -8, max = 8, doc = "The number of turns in the coil." }),
})

return define("braid", "Braid tied hair, or each clump, into a three-strand plait.", 0.018, {
  op.length("pitch", { default = 0.1, field = true, doc = "Length in which the pattern repeats." }),
})
