-- `edit` and `retier`: hand work on finished cards.

local core = require "tousle.native"
local op = require "tousle.graph.op"
local util = require "tousle.util"

local POINTS = op.list(
  "points",
  op.group("point", {
    op.vector("at", {
      required = true,
      unit = "m",
      doc = "The edit moves the vertex nearest to this point, if one is within 3 cm.",
    }),
    op.vector("offset", { required = true, unit = "m", doc = "How far to move it." }),
    op.length("radius", {
      default = 0,
      min = 0,
      doc = "The distance along the card over which other rows move with it.",
    }),
    op.boolean(
      "alone",
      { default = false, doc = "Move only this vertex, and not the rest of its row." }
    ),
  }, {}),
  { default = {}, doc = "The edits, in order. Positions are those of the rest pose." }
)

local drag = op.define {
  name = "edit",
  doc = "Drags vertices.",
  input = "cards",
  hidden = true,
  options = { POINTS, op.value("rest", "cards", {}) },
  evaluate = function(cards, options)
    local numbers = {}
    for _, point in ipairs(options.points) do
      for _, part in ipairs { point.at, point.offset, { point.radius, point.alone and 1 or 0 } } do
        for _, number in ipairs(part) do
          numbers[#numbers + 1] = number
        end
      end
    end
    return core.cards_drag(cards, { drags = numbers, rest = options.rest })
  end,
}

op.define {
  name = "retier",
  doc = "Move a layer of cards to another tier.",
  input = "cards",
  options = {
    op.text("layer", { required = true, doc = "The layer's name." }),
    op.integer(
      "tier",
      { default = 1, min = 1, max = 3, doc = "The lowest tier that includes the layer." }
    ),
  },
  evaluate = core.cards_retier,
  example = function(fixtures)
    return { fixtures.cards, layer = "base", tier = 2 }
  end,
}

return op.define {
  name = "edit",
  doc = "Move single vertices of cards. Each is found by its position, so the edit "
    .. "survives other changes.",
  input = "cards",
  options = { POINTS },
  expand = function(cards, options)
    return drag.call(
      cards,
      util.merge(options, { rest = cards._node.posed and cards:rest() or nil })
    )
  end,
  example = function(fixtures)
    local rows = fixtures.cards:card(fixtures.cards:count()).rows
    return { fixtures.cards, points = { at = rows[#rows][1].position, offset = { 0.01, 0, 0 } } }
  end,
}
