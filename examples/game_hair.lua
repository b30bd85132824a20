-- Game hair from a groom. Look at it with `tousle view`, or write a folder for an engine:
--   tousle export examples/game_hair.lua --recipe godot --out hair

local tousle = require "tousle"

local head = tousle.mannequin()
local style = tousle.styles[tousle.arg("style", "bob")](head:scalp { hairline = "round" })

-- A base layer with a cap, an over-layer, and then detail and flyaways.
local cards = style.hair:cards { tiers = { 1700, 4000, 9000 } }

-- The character breaks into a run, jumps, and stops.
local state = {
  linear_speed = tousle.keys { [0] = 0, [0.3] = 5, [2.5] = 5, [2.7] = 0 },
  vertical_speed = tousle.keys { [1] = 0, [1.05] = 4, [1.85] = -4, [1.9] = 0 },
  airborne = function(t)
    return t > 1 and t < 1.9 and 1 or 0
  end,
}

return { body = head, cards = cards:sway { state = state } }
