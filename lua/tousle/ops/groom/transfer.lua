local core = require "tousle.native"
local errors = require "tousle.errors"
local literal = require "tousle.graph.literal"
local op = require "tousle.graph.op"
local transfer = require "tousle.groom.transfer"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local carry = op.define {
  name = "carry",
  doc = "Hair at rest, carried through a warp.",
  input = { "hair", "warp" },
  hidden = true,
  prepare = function(node)
    local scalp = node.inputs[2].inputs[2]
    node.scalp, node.body, node.animated, node.posed = scalp.scalp, scalp.body, false, false
  end,
  evaluate = core.transfer,
}

---A scalp with the lines that are drawn on another, carried as its hair would be.
---@param from tousle.Value
---@param to tousle.Value
---@param options table
---@return tousle.Value
local function with_lines(from, to, options)
  local lines, strokes, paths = from._node.layout.drawing.lines, {}, {}
  for _, kind in ipairs(util.sorted_keys(lines)) do
    for _, line in ipairs(lines[kind]) do
      strokes[#strokes + 1] = { tool = line.tool, radius = line.radius }
      paths[#paths + 1] = line.path[2] and line.path or { line.path[1], line.path[1] }
    end
  end
  if not paths[1] then return to end
  local curves = carry.call(literal.hair(paths):bind(from), transfer.warp(from, to, options))
  local scale = to:landmarks().radius / from:landmarks().radius
  for index, stroke in ipairs(strokes) do
    stroke.path, stroke.radius = curves:strand(index).points, stroke.radius * scale
  end
  return to:draw { strokes = strokes }
end

local body = op.type("mesh or scalp", function(_, value, path, place)
  local kind = values.is_value(value) and value._node.type
  if kind ~= "mesh" and kind ~= "scalp" then
    errors.raise(place, "'%s' must be a mesh or a scalp, not %s", path, errors.describe(value))
  end
  return transfer.scalp_of(value)
end)

return op.define {
  name = "transfer",
  doc = "Fit a whole groom to a changed or different mesh or scalp, and bind it there.",
  input = { "hair", "any" },
  options = {
    body("from", { doc = "The mesh or scalp that the hair fits now. Give it for imported hair." }),
    util.unpack(transfer.options),
  },
  expand = function(hair, onto, options)
    if options.from then hair = hair:bind(options.from) end
    local from = hair._node.scalp
    if not from then
      errors.raise(op.place(), "this hair has no scalp; pass from = the mesh that it fits")
    end
    local to = transfer.scalp_of(onto, from)
    if from.layout.drawing and to ~= onto then to = with_lines(from.value, to, options) end
    return carry.call(hair, transfer.warp(from.value, to, options))
  end,
  example = function(fixtures)
    return { fixtures.hair, fixtures.mesh:move { translate = { 0.5, 0, 0 } } }
  end,
}
