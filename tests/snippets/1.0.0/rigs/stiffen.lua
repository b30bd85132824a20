-- Loose hair flies too far in a shake, so it is blended back towards its goal.

local tousle = require "tousle"

local head = tousle.mannequin()
local style = tousle.styles.long(head, { count = tousle.arg("count", 60000) })
local body = head:play "shake"
local goal = style.guides:guides({ count = 300 }):attach(body)
local sim = goal:simulate { preset = "Loose" }

local stiffer = tousle.rigs.stiffen(sim, goal, { amount = tousle.field.along { 0.9, 0.6 } })

return { body = body, hair = style.hair:follow(tousle.arg("before", false) and sim or stiffer) }
