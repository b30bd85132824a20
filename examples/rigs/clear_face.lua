-- A wind from behind blows long hair across the face. The locks that cross it are drawn back.

local tousle = require "tousle"

local head = tousle.mannequin()
local long =
  tousle.styles.long(head:scalp { hairline = "round" }, { count = tousle.arg("count", 60000) })

local goal = long.guides:guides({ count = 200 }):attach(head)
local wind = { velocity = { 4, 0, 2.5 }, gust = 0.4, turbulence = 1.5 }
local sim = goal:simulate { preset = "Loose", wind = wind }
local clear = tousle.rigs.clear_face(sim, goal)

return { body = head, hair = long.hair:follow(tousle.arg("before", false) and sim or clear) }
