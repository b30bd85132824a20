-- `brush` and `edit`: hand work as data that can be replayed.

local cache = require "tousle.graph.cache"
local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local TOOLS =
  { "comb", "push", "pull", "cut", "scale", "relax", "recomb", "curve", "clump", "frizz", "smooth" }

---The tools that draw hair towards what an operator makes of it: that, and their usual size.
---@type table<string, { size: number, restyle: fun(hair: any, size: number): any }>
local RESTYLING = {
  clump = {
    size = 0.02,
    restyle = function(hair, size)
      return core.clump(hair, { size = size, amount = 0.85, mask = 1 })
    end,
  },
  frizz = {
    size = 0.006,
    restyle = function(hair, size)
      local options = { amount = size, size = 6 * size, per = "strand", octaves = 1, seed = 71 }
      return core.scraggle(hair, util.merge(options, { lift = 0, mask = 1 }))
    end,
  },
  smooth = {
    size = 0.06,
    restyle = function(hair, size)
      return core.smooth(hair, { size = size, mask = 1 })
    end,
  },
}
local ID =
  op.integer("id", { required = true, min = 0, max = 2 ^ 31 - 1, doc = "The strand's id." })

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
      stroke.restyling = RESTYLING[checked.tool]
      stroke.size = stroke.restyling and (checked.size or stroke.restyling.size)
      stroke.text = select(2, graph.sample(place --[[@as tousle.Node]], stroke.numbers))
        .. (stroke.size or "")
      known[written] = util.frozen[written] and stroke
    end
    if stroke.after ~= digest then
      stroke.after, stroke.digest = digest, core.digest(digest .. stroke.text)
    end
    strokes[index], digest = stroke, stroke.digest
  end
  return setmetatable({ digest = digest }, { strokes = strokes })
end

---Strokes in a row that one call of the kernel can make: `first` to `last` of a list.
---@param strokes table[]
---@param last integer
---@return integer first
local function run_ending(strokes, last)
  local first, own = last, strokes[last]
  while
    first > 1
    and strokes[first - 1].restyling == own.restyling
    and strokes[first - 1].size == own.size
  do
    first = first - 1
  end
  return first
end

---@param hair any
---@param options table
---@param node tousle.Node
---@return any
local function brush(hair, options, node)
  local strokes = getmetatable(node.options.strokes).strokes
  local count, moves = #strokes, node.posed or node.animated
  local function brush_on(from, first, last, more)
    local numbers = {}
    for index = first, last do
      append(numbers, strokes[index].numbers)
    end
    return core.brush(from, util.merge({ strokes = numbers, mask = options.mask }, more))
  end
  if count == 0 or moves then return brush_on(hair, 1, count) end
  local stem = graph.key(node.inputs[1]) .. select(2, graph.sample(node, { node.options.mask }))
  local function kept(key, family, make)
    local data = cache.get(stem .. key) or make()
    cache.put(stem .. key, data, { node.address .. family })
    return data
  end
  -- A drag changes only the last stroke, so the results before and after that are kept.
  local function after(last)
    if last == 0 then return hair end
    local function make()
      local own, start = strokes[last], run_ending(strokes, last)
      local first = last == count and last or start
      local more = { so_far = first > 1 and after(first - 1) or nil }
      if not own.restyling then return task.await(brush_on(hair, first, last, more), node) end
      local from = first == start and (more.so_far or hair) or after(start - 1)
      local key = ("%s %s %s"):format((strokes[start - 1] or {}).digest, own.numbers[1], own.size)
      more.target = kept(key, " target", function()
        return task.await(own.restyling.restyle(from, own.size), node)
      end)
      return task.await(brush_on(from, first, last, more), node)
    end
    local key, family = strokes[last].digest, last >= count - 1 and " so far" or " run"
    return kept(key, family, make)
  end
  return after(count)
end

op.define {
  name = "brush",
  doc = "Replay brush strokes, given in rest space. Only cut and scale change length.",
  input = "hair",
  keeps = { "roots" },
  options = {
    op.list(
      "strokes",
      op.group("stroke", {
        op.choice("tool", TOOLS, {
          default = "comb",
          includes = table.concat(TOOLS, "|", 1, 8),
          doc = "comb drags; push and pull move hair to and from the head; relax smooths; recomb undoes earlier strokes; curve lays hair along the path; clump, frizz and smooth do what `clump`, `scraggle` and `smooth` do, and are for dense hair.",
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
        op.length("size", {
          min = 1e-5,
          max = 1000,
          doc = "The width of a clump, how far frizz strays, or the longest bend that smooth removes; 20, 6 and 60 mm if absent.",
        }),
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
  adapt = op.listed_as("strokes"),
  prepare = function(node)
    for _, stroke in
      ipairs((node.posed or node.animated) and getmetatable(node.options.strokes).strokes or {})
    do
      if stroke.restyling then
        errors.raise(node, "clump, frizz and smooth work on hair at rest; brush it before it moves")
      end
    end
  end,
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
  adapt = op.listed_as("points"),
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
