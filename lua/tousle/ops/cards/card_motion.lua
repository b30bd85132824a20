-- Cards that ride a body, follow simulated guides, or move to another head.

local op = require "tousle.graph.op"
local rails = require "tousle.game.rails"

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
