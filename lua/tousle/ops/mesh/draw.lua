-- `draw`: partings, hairlines, sections and flow lines on a scalp, which the operators that grow and
-- comb hair there then obey.

local core = require "tousle.native"
local drawing = require "tousle.groom.drawing"
local errors = require "tousle.errors"
local literal = require "tousle.graph.literal"
local op = require "tousle.graph.op"
local places = require "tousle.groom.places"
local readings = require "tousle.graph.readings"
local util = require "tousle.util"

local LINES = { "parting", "hairline", "section", "flow" }
local MOST, POINTS = drawing.MOST, 48

local METRES, PLACE = op.vector("point", { unit = "m" }), places.option("place", {})

local point = op.type("vector or place", function(_, value, path, place)
  local is_vector = util.is_plain(value) and type(value[1]) == "number"
  return op.check_one(is_vector and METRES or PLACE, value, path, place)
end)

local weighted = op.define {
  name = "drawn_on",
  doc = "A scalp with another weight, or else with the same.",
  input = "scalp",
  hidden = true,
  options = { op.number("mask", { min = 0, field = "strand" }), op.boolean("refit", {}) },
  passes = function(node)
    return not node.options.mask and node.inputs[1] or nil
  end,
  evaluate = core.scalp_mask,
}

---@param scalp tousle.Value
---@param paths number[][][]
---@return tousle.Value
local function on_skin(scalp, paths)
  return scalp:curves { from = literal.hair(paths), points = POINTS }
end

---@param scalp tousle.Value
---@param stroke table
---@param index integer
---@return number[][] in metres
local function path_of(scalp, stroke, index)
  local path, vectors = stroke.path, 0
  for _, own in ipairs(path) do
    vectors = vectors + (type(own[1]) == "number" and 1 or 0)
  end
  if #path < ((stroke.tool == "add" or stroke.tool == "shave") and 1 or 2) then
    errors.raise(op.place(), "stroke %d has too few points; a line needs two", index)
  elseif vectors > 0 and vectors < #path then
    errors.raise(op.place(), "stroke %d mixes points and places; use one kind", index)
  end
  return vectors > 0 and path or scalp:curves({ path }):strand(1).points
end

---The part of a path that is on the side of the head where most of it is.
---@param path number[][]
---@param middle number
---@return number[][]
local function one_side(path, middle)
  local left, right = {}, {}
  for _, at in ipairs(path) do
    left[#left + 1] = at[1] > middle - 0.002 and at or nil
    right[#right + 1] = at[1] < middle + 0.002 and at or nil
  end
  local most = #left >= #right and left or right
  return most[2] and most or path
end

---@param plain tousle.Value
---@param strokes table[]
---@return tousle.Drawing
local function drawing_of(plain, strokes)
  local head, middle = plain:landmarks(), places.middle(plain)
  local drawn = { head = head, lines = {}, curves = {}, plain = plain._node, strokes = strokes }
  for index, stroke in ipairs(strokes) do
    local path, tool = path_of(plain, stroke, index), stroke.tool
    local kind = tool == "shave" and "add" or tool
    -- A hairline that crossed the middle would cross its own reflection.
    if tool == "hairline" and stroke.mirror then path = one_side(path, middle) end
    drawn.lines[kind] = drawn.lines[kind] or {}
    for side = 1, stroke.mirror and 2 or 1 do
      local own = side == 1 and path
        or util.map(path, function(at)
          return { 2 * middle - at[1], at[2], at[3] }
        end)
      own = drawing.oriented(tool, own, head)
      local curve = MOST[tool] and on_skin(plain, { own })
      table.insert(
        drawn.lines[kind],
        { tool = tool, path = own, radius = stroke.radius, curve = curve }
      )
    end
    if #drawn.lines[kind] > (MOST[kind] or math.huge) then
      errors.raise(op.place(), "a scalp takes up to %d %ss; delete some", MOST[kind], kind)
    end
  end
  for _, tool in ipairs(LINES) do
    local paths = util.map(drawn.lines[tool] or {}, function(line)
      return line.path
    end)
    drawn.curves[tool] = paths[1] and on_skin(plain, paths)
  end
  return drawn
end

readings.define(
  "scalp",
  "drawn(tool)",
  'The curves that `draw` has put on it with one tool, such as "section"; nil if there are none.',
  function(_, place, scalp, tool)
    tool = op.check_one(op.choice("tool", LINES, {}), tool, "tool", place)
    local drawn = scalp._node.layout.drawing
    return drawn and drawn.curves[tool]
  end
)

return op.define {
  name = "draw",
  doc = "Draw partings, hairlines, sections and flow lines on a scalp, or add hair to it and shave it. Whatever is grown and combed there obeys them.",
  input = "scalp",
  options = {
    op.list(
      "strokes",
      op.group("stroke", {
        op.choice("tool", { "parting", "hairline", "section", "flow", "add", "shave" }, {
          default = "parting",
          doc = "A parting replaces that of `comb`; a hairline replaces the scalp's own beside it; hair never blends across a section; flow turns hair along the path; add and shave paint the scalp.",
        }),
        op.list("path", point("point", {}), {
          required = true,
          doc = "Points on or near the skin, or places as `curves` takes them.",
        }),
        op.length(
          "radius",
          { default = 0.03, min = 1e-5, doc = "How far flow, add and shave reach from the path." }
        ),
        op.boolean(
          "mirror",
          { default = false, doc = "Repeat the stroke on the other side of the head." }
        ),
      }, {}),
      {
        default = {},
        doc = "The list, in order. Its items may also be listed directly in the call's table.",
      }
    ),
  },
  adapt = op.listed_as("strokes"),
  example = function(fixtures)
    return { fixtures.scalp, strokes = { path = { "forehead", "top", "crown" } } }
  end,
  expand = function(scalp, options)
    local before, strokes = scalp._node.layout.drawing, {}
    for _, list in ipairs { before and before.strokes or {}, options.strokes } do
      for _, stroke in ipairs(list) do
        strokes[#strokes + 1] = stroke
      end
    end
    local plain = before and before.plain or scalp._node
    local drawn, layout = drawing_of(plain.value, strokes), plain.layout
    local weight = drawing.weight(drawn)
    local made = weighted.call((weight and layout.faces or plain).value, {
      mask = weight,
      refit = not layout.head and (layout.weights or {}).mask ~= nil,
    })
    local node = made._node
    node.scalp, node.layout = node, util.merge(layout)
    node.layout.drawing, node.layout.regions = drawn, drawing.regions(drawn)
    return made
  end,
}
