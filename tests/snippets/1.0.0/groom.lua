-- A groom from the basic operators, swinging on a turning head.
--   tousle render examples/groom.lua swing_##.png --frames 1-24 --draft

local tousle = require "tousle"
local cm, mm, field = tousle.cm, tousle.mm, tousle.field

local head = tousle.mannequin()
local scalp = head:scalp { hairline = "round" }

local guides = scalp
  :guides({ count = 400, points = 24, length = cm(30) })
  :comb({ parting = "left" })
  :drape { over = head }

local hair = guides
  :grow({ count = tousle.arg("count", 100000), points = 32, seed = 7 })
  :length({ scale = field.random(0.85, 1) })
  :clump({ size = cm(2), amount = field.along { 0.1, 0.9 } })
  :curl({ radius = mm(6), pitch = cm(9) })
  :scraggle({ amount = mm(1), size = cm(2), octaves = 3 })
  :color { melanin = 0.4, redness = 0.6 }

local body = head:move {
  rotate = function(t)
    return { 0, 35 * math.sin(6 * t), 0 }
  end,
}
local goal = guides:attach(body)
local sim = goal:simulate { preset = "Medium" }
local calmer = sim:blend { goal, weight = field.along { 0.5, 0 }, mode = "rotational" }

return { body = body, hair = hair:follow(calmer) }
