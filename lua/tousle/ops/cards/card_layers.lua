-- Operators on finished cards, such as `merge` and `decimate`, and the readings of cards.

local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local policy = require "tousle.game.policy"
local readings = require "tousle.graph.readings"
local task = require "tousle.graph.task"
local util = require "tousle.util"

---These choose among triangles, which must be the same in every frame.
---@param node tousle.Node
local function before_motion(node)
  if node.posed then
    errors.raise(node, "these cards are moving; do this before they are made to move")
  end
end

op.define {
  name = "decimate",
  doc = "Simplify cards by removing folds, rows and the least visible cards, by "
    .. "thresholds or to a triangle budget.",
  input = "cards",
  options = {
    op.integer("triangles", { min = 2, max = 1e9, doc = "The most triangles to keep." }),
    op.number("fold", {
      default = 0,
      min = 0,
      max = 100,
      doc = "Flattens a card if that moves it by less than this share of its width.",
    }),
    op.number("curvature", {
      default = 0,
      min = 0,
      max = 100,
      doc = "Removes rows while a card moves by less than this percentage of its length.",
    }),
  },
  prepare = before_motion,
  evaluate = function(cards, options)
    options.elevations, options.keeps_outline = policy.ELEVATIONS, true
    return core.cards_decimate(cards, options)
  end,
  example = function(fixtures)
    return { fixtures.cards, curvature = 1 }
  end,
}

op.define {
  name = "merge",
  doc = "Join layers of cards, as in `base:merge { over, flyaways }`.",
  example = function(fixtures)
    return { fixtures.cards, with = fixtures.cards }
  end,
  input = "cards",
  options = {
    op.list("with", op.value("cards", "cards", {}), { default = {}, doc = "The other cards." }),
  },
  adapt = function(given)
    local others = {}
    for _, key in ipairs(util.sorted_keys(given)) do
      if type(key) == "number" then
        others[#others + 1], given[key] = given[key], nil
      end
    end
    given.with = given.with or others
    return given
  end,
  prepare = before_motion,
  evaluate = function(cards, options)
    return core.cards_merge(cards, { with = options.with, resolution = policy.RESOLUTION })
  end,
}

op.define {
  name = "select",
  doc = "Keep the cards of a tier and those below it, or of some layers.",
  input = "cards",
  options = {
    op.integer("tier", {
      default = 3,
      min = 1,
      max = 3,
      doc = "The highest tier to keep: 1 is the cheapest, and 3 keeps every card.",
    }),
    op.list("layer", op.text("layer", {}), { doc = "A layer's name, or several." }),
  },
  evaluate = function(cards, options, node)
    local known = core.cards_info(cards).layers
    for _, name in ipairs(options.layer or {}) do
      if not known[name] then
        errors.raise(node, "no layer '%s'; %s", name, errors.suggest(name, util.sorted_keys(known)))
      end
    end
    return core.cards_select(
      cards,
      { tier = options.tier, layers = options.layer, elevations = policy.ELEVATIONS }
    )
  end,
}

op.define {
  name = "texture",
  doc = "Draw the cards with another atlas.",
  input = { "cards", "atlas" },
  evaluate = core.cards_retexture,
}

op.define {
  name = "atlas",
  doc = "The atlas that the cards are drawn with.",
  input = "cards",
  output = "atlas",
  evaluate = core.cards_atlas,
}

op.define {
  name = "mesh",
  doc = "The cards as a plain mesh with UVs, whose groups are the layers.",
  input = "cards",
  output = "mesh",
  evaluate = core.cards_mesh,
}

readings.define("cards", "count()", "The number of cards, counting a cap.", function(cards)
  local info = core.cards_info(cards)
  return info.cards + info.caps
end)

readings.define(
  "cards",
  "card(i)",
  "`{ id, layer, tier, cap, form, rows }`. A row lists its vertices, each `{ position, normal, "
    .. "tangent, uv, color, strength, timing, along, bones, weights }`. Cards count from inner to outer.",
  function(cards, place, value, index)
    if not util.is_finite(index) or index % 1 ~= 0 or index < 1 or index > value:count() then
      errors.raise(
        place,
        "there is no card %s; there are 1 to %d",
        errors.describe(index),
        value:count()
      )
    end
    return core.cards_card(cards, math.floor(index))
  end
)

readings.define(
  "cards",
  "stats()",
  "`{ positions, faces, triangles, area, bounds, cards, caps, layers, tiers, bones, atlas, bare, "
    .. "cap_only }`. Layers and tiers hold triangles; the last two are shares of the scalp.",
  function(cards, place)
    local size = task.await(core.cards_measure(cards), place)
    local stats = util.merge(core.cards_info(cards), task.await(core.cards_exposure(cards), place))
    stats.area, stats.bounds = size.area, { min = size.min, max = size.max }
    return stats
  end
)

readings.define("cards", "hash()", "A hash of the evaluated data.", function(cards, place)
  return task.await(core.cards_digest(cards), place).digest
end)
