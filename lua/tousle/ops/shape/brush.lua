-- `brush` and `edit`: hand work as data that can be replayed.

local cache = require "tousle.graph.cache"
local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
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

---A checked stroke as the core takes it.
---@param stroke table
---@return number[]
local function numbers_of(stroke)
  local ids, code = stroke.ids or {}, 0
  while TOOLS[code + 1] ~= stroke.tool do
    code = code + 1
  end
  table.sort(ids)
  local numbers = { code, stroke.radius, stroke.strength, stroke.scale, stroke.mirror and 1 or 0 }
  append(numbers, { #stroke.path, stroke.ids and #ids or -1 })
  append(numbers, stroke.through or { 0, 0, 0 })
  for _, point in ipairs(stroke.path) do
    append(numbers, point)
  end
  append(numbers, ids)
  return numbers
end

---Strokes from a side file never change, so each is checked and hashed once for all reloads.
local known = setmetatable({}, { __mode = "k" })

---The strokes as one digest, which is all that a key needs. They are in its metatable, each with
---the digest of the list up to it, so that a new stroke can start from the result before it.
---@param option tousle.Option
---@param given any
---@param path string
---@param place tousle.Place
---@return { digest: string }
local function check_strokes(option, given, path, place)
  if not util.is_plain(given) or (#given == 0 and next(given)) then given = { given } end
  local strokes, digest = {}, ""
  for index = 1, #given do
    local written = given[index]
    local stroke = known[written]
    if not stroke then
      local checked = op.check_one(option.item, written, ("%s[%d]"):format(path, index), place)
      if #checked.path == 0 then
        errors.raise(place, "stroke %d has an empty path; give it a point", index)
      end
      stroke = { numbers = numbers_of(checked) }
      stroke.text = select(2, graph.sample(place --[[@as tousle.Node]], stroke.numbers))
      known[written] = util.frozen[written] and stroke
    end
    if stroke.after ~= digest then
      stroke.after, stroke.digest = digest, core.digest(digest .. stroke.text)
    end
    strokes[index], digest = stroke, stroke.digest
  end
  return setmetatable({ digest = digest }, { strokes = strokes })
end

---@param hair any
---@param options table
---@param node tousle.Node
---@return any
local function brush(hair, options, node)
  local list, done, so_far = getmetatable(node.options.strokes), 0, nil
  local function brush_to(last)
    local numbers = {}
    for index = done + 1, last do
      append(numbers, list.strokes[index].numbers)
    end
    return core.brush(hair, { strokes = numbers, so_far = so_far, mask = options.mask })
  end
  local count = #list.strokes
  if node.posed or node.animated or count == 0 then return brush_to(count) end
  -- A drag changes only the last stroke, so the results before and after that are kept.
  local stem = graph.key(node.inputs[1]) .. select(2, graph.sample(node, { node.options.mask }))
  for last = math.max(count - 1, 1), count do
    local key = stem .. list.strokes[last].digest
    so_far, done = cache.get(key) or task.await(brush_to(last), node), last
    cache.put(key, so_far, { node.address .. " so far" })
  end
  return so_far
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
        op.length("radius", { default = 0.03, min = 1e-5, doc = "The radius of the brush." }),
        op.number(
          "strength",
          { default = 1, min = 0, max = 1, doc = "The strength of the brush at its centre." }
        ),
        op.number(
          "scale",
          { default = 1.2, min = 0, max = 100, doc = "What the scale tool multiplies length by." }
        ),
        op.boolean(
          "mirror",
          { default = false, doc = "Repeat the stroke on the other side of the head." }
        ),
        op.vector("through", {
          unit_length = true,
          doc = "Extends the brush into an endless cylinder along this direction.",
        }),
        op.list("ids", ID, { doc = "The ids of the strands that it is limited to." }),
      }, {}),
      {
        default = {},
        check = check_strokes,
        doc = "The list, in the order of applying it. Its items may also be listed directly in "
          .. "the call's table.",
      }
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
  evaluate = brush,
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
        op.integer("point", {
          default = -1,
          min = -65536,
          max = 65536,
          doc = "The point's number, counting from 1 at the root or from -1 at the tip.",
        }),
        op.vector("offset", { required = true, unit = "m", doc = "How far to move it." }),
      }, {}),
      {
        default = {},
        doc = "The list, in the order of applying it. Its items may also be listed directly in "
          .. "the call's table.",
      }
    ),
    op.boolean("keep_length", {
      default = true,
      doc = "With true the rest of the strand follows like a chain; with false only the point "
        .. "moves.",
    }),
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
