-- The options that choose groups of a hierarchy, and lists of vectors.

local op = require "tousle.graph.op"
local util = require "tousle.util"

local choice = {}

choice.MOST_LEVELS = 20

---@param doc string
---@param default? integer
---@return tousle.Option
function choice.level(doc, default)
  return op.integer("level", { default = default, min = 1, max = choice.MOST_LEVELS, doc = doc })
end

---@param name string
---@param details table
---@return tousle.Option
function choice.id(name, details)
  return op.integer(name, util.merge({ min = 1, max = 2 ^ 31 - 1 }, details))
end

choice.LEVEL = choice.level(
  "The level of the hierarchy, where 1 is the coarsest. If absent, all the hair is " .. "one group."
)
choice.IDS = op.list("id", choice.id("id", {}), { doc = "The groups to take; all if absent." })
choice.STRANDS = op.number("mask", {
  default = 1,
  min = 0,
  max = 1,
  field = true,
  doc = "Chooses the strands. Each counts by the mask's greatest value along it, at rest.",
})

---An id without a level is one of the coarsest.
---@param node tousle.Node
function choice.prepare(node)
  node.options.level = node.options.level or node.options.id and 1
end

---@param vectors? number[][]
---@return number[]?
function choice.flat(vectors)
  local numbers = {}
  for index = 0, 3 * #(vectors or {}) - 1 do
    numbers[index + 1] = assert(vectors)[math.floor(index / 3) + 1][index % 3 + 1]
  end
  return vectors and numbers
end

return choice
