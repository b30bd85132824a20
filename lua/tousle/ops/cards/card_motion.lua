-- Cards that ride a body, follow simulated guides, or have bones and springs of their own.

local core = require "tousle.native"
local errors = require "tousle.errors"
local takes = require "tousle.game.takes"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local rails = require "tousle.game.rails"
local readings = require "tousle.graph.readings"
local util = require "tousle.util"

op.define {
  name = "attach",
  doc = "Carry cards on a moving or deforming body.",
  input = { "cards", "mesh" },
  expand = function(cards, body)
    return rails.pose(cards, function(hair)
      return hair:attach(body)
    end)
  end,
}

op.define {
  name = "follow",
  doc = "Move cards with nearby moving guides, such as a simulation.",
  input = { "cards", "hair" },
  example = function(fixtures)
    return { fixtures.cards, fixtures.moving }
  end,
  expand = function(cards, guides)
    -- The edges of a card must not part, as strands may.
    return rails.pose(cards, function(hair)
      return hair:follow { guides, split = false }
    end)
  end,
}

op.define {
  name = "transfer",
  doc = "Fit finished cards, with their sway and bones, to another head or scalp.",
  input = { "cards", "any" },
  options = require("tousle.ops.groom.transfer").options,
  expand = function(cards, onto, options)
    return rails.refit(cards, function(hair)
      return hair:transfer(onto, options)
    end)
  end,
  example = function(fixtures)
    return { fixtures.cards, fixtures.mesh:move { translate = { 0.5, 0, 0 } } }
  end,
}

---@param node tousle.Node
local function at_rest(node)
  if node.inputs[1].posed then
    errors.raise(node, "these cards are moving; do this before they are made to move")
  end
end

local bones = op.define {
  name = "bones",
  doc = "Give cards chains of bones and skin weights, under the character's own skeleton.",
  input = "cards",
  options = {
    op.integer("count", {
      default = 48,
      min = 2,
      max = 1000,
      doc = "The most bones to make, counting the joints at the tips.",
    }),
    op.text("joint", {
      doc = "The character's joint that the chains hang from; if absent, the one that moves "
        .. "the crown of the head.",
    }),
  },
  prepare = at_rest,
  evaluate = core.cards_bones,
}

op.define {
  name = "springs",
  doc = "Turn the cards' bones into spring bones, fitted to a simulation or set by hand.",
  example = function(fixtures)
    return { fixtures.cards:bones { count = 6 }, fit = fixtures.moving, seconds = 0.2 }
  end,
  input = "cards",
  options = {
    takes.FIT,
    takes.SECONDS,
    op.number("stiffness", {
      default = 1,
      min = 0,
      max = 1000,
      doc = "The pull towards the rest pose, when there is no `fit`.",
    }),
    op.number("drag", {
      default = 0.5,
      min = 0,
      max = 1,
      doc = "The share of speed lost in each frame, when there is no `fit`.",
    }),
    op.number(
      "gravity",
      { default = 0, min = 0, max = 1000, doc = "The pull downwards, when there is no `fit`." }
    ),
  },
  prepare = function(node)
    at_rest(node)
    node.shoots = takes.plan(node)
  end,
  extra_key = function(node)
    return takes.key(node.shoots)
  end,
  evaluate = function(cards, options, node)
    local fits = #node.shoots > 0 and core.cards_info(cards).bones > 0
    local job = fits and takes.take(node.shoots, node) or {}
    job.spring = { options.stiffness, options.drag, options.gravity, 0 }
    return core.cards_springs(cards, job)
  end,
}

readings.define(
  "cards",
  "rig()",
  "`{ chains, capsules, joint, error, default_error }` at rest. A chain lists its joints, each "
    .. "`{ position, stiffness, drag, gravity, radius }`; the errors are those of fitted springs.",
  function(_, _, value)
    local rig = core.cards_rig(graph.data(value._node))
    local node = graph.upstream(value._node, function(other)
      return other.op == bones
    end)
    return util.merge(rig, { joint = node and node.options.joint })
  end
)
