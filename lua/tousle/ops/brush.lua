-- `brush` and `edit`: hand work as data that can be replayed.

local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.op"
local util = require "tousle.util"

local TOOLS = { "comb", "push", "pull", "cut", "scale", "relax", "recomb", "curve" }
local ID =
  op.integer("id", { required = true, min = 0, max = 2 ^ 31 - 1, doc = "The strand's id." })

---Lets the items of a list option be given by position.
---@param name string
---@return fun(given: table): table
local function listed_as(name)
  return function(given)
    if given[name] ~= nil or given[1] == nil then return given end
    local adapted = { [name] = {} }
    for _, key in ipairs(util.sorted_keys(given)) do
      if type(key) == "number" then
        table.insert(adapted[name], given[key])
      else
        adapted[key] = given[key]
      end
    end
    return adapted
  end
end

---@param numbers number[]
---@param more number[]
local function append(numbers, more)
  for _, number in ipairs(more) do
    numbers[#numbers + 1] = number
  end
end

op.define {
  name = "brush",
  doc = "Replay brush strokes, given in rest space. Only cut and scale change length.",
  input = "hair",
  options = {
    op.list(
      "strokes",
      op.group("stroke", {
        op.choice("tool", TOOLS, {
          default = "comb",
          doc = "comb drags; push and pull move hair to and from the head; relax smooths; recomb undoes earlier strokes; curve lays hair along the path.",
        }),
        op.list(
          "path",
          op.vector("point", { unit = "m" }),
          { required = true, doc = "The points that the brush goes through." }
        ),
        op.length("radius", { default = 0.03, min = 1e-5, doc = "Its reach." }),
        op.number("strength", { default = 1, min = 0, max = 1, doc = "Its effect at its middle." }),
        op.number(
          "scale",
          { default = 1.2, min = 0, max = 100, doc = "What the scale tool multiplies length by." }
        ),
        op.boolean(
          "mirror",
          { default = false, doc = "Repeats it on the other side of the head." }
        ),
        op.list("ids", ID, { doc = "Only these strands." }),
      }, {}),
      { default = {}, doc = "In order. They may also be given by position." }
    ),
    op.number("mask", { default = 1, min = 0, max = 1, field = "strand", doc = op.mask.doc }),
  },
  adapt = listed_as("strokes"),
  example = function(fixtures)
    return {
      fixtures.hair,
      strokes = { { path = { { 0, 0.1, 0 }, { 0.05, 0.1, 0 } }, radius = 0.1 } },
    }
  end,
  prepare = function(node)
    for index, stroke in ipairs(node.options.strokes) do
      if #stroke.path == 0 then
        errors.raise(node, "stroke %d has an empty path; give it a point", index)
      end
    end
  end,
  evaluate = function(hair, options)
    local numbers, codes = {}, {}
    for index, tool in ipairs(TOOLS) do
      codes[tool] = index - 1
    end
    for _, stroke in ipairs(options.strokes) do
      local ids = stroke.ids or {}
      table.sort(ids)
      append(
        numbers,
        {
          codes[stroke.tool],
          stroke.radius,
          stroke.strength,
          stroke.scale,
          stroke.mirror and 1 or 0,
        }
      )
      append(numbers, { #stroke.path, stroke.ids and #ids or -1 })
      for _, point in ipairs(stroke.path) do
        append(numbers, point)
      end
      append(numbers, ids)
    end
    return core.brush(hair, { strokes = numbers, mask = options.mask })
  end,
}

return op.define {
  name = "edit",
  doc = "Move single points of strands, named by id, so that the edit survives other changes.",
  input = "hair",
  options = {
    op.list(
      "points",
      op.group("point", {
        ID,
        op.integer(
          "point",
          {
            default = -1,
            min = -65536,
            max = 65536,
            doc = "From 1 at the root, or from -1 at the tip.",
          }
        ),
        op.vector("offset", { required = true, unit = "m", doc = "How far it moves." }),
      }, {}),
      { default = {}, doc = "In order. They may also be given by position." }
    ),
    op.boolean(
      "keep_length",
      { default = true, doc = "The strand follows like a chain; false moves the point alone." }
    ),
  },
  adapt = listed_as("points"),
  example = function(fixtures)
    return {
      fixtures.hair,
      points = { { id = fixtures.hair:strand(1).id, offset = { 0.01, 0, 0 } } },
    }
  end,
  evaluate = function(hair, options)
    local numbers = {}
    for _, edit in ipairs(options.points) do
      append(numbers, { edit.id, edit.point, util.unpack(edit.offset) })
    end
    return core.edit(hair, { edits = numbers, keep_length = options.keep_length })
  end,
}
