-- Writes the shot that play.c plays.

local tousle = require "tousle"

local head = tousle.mannequin()
local guides = head:scalp({ hairline = "round" }):guides { count = 40, points = 8, length = 0.2 }
local hair = guides:grow { count = 2000, points = 12 }
local moving = guides:attach(head:play "walk"):simulate {}
hair:follow(moving):save("été/shot.tousle", { frames = { 1, 6 } })
