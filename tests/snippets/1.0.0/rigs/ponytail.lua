-- A ponytail keeps its simulated swing, but higher and fuller.

local tousle = require "tousle"

local head = tousle.mannequin()
local style = tousle.styles.ponytail(head, { count = tousle.arg("count", 60000) })
local body = head:play "walk"
local sim = style.guides:guides({ count = 150 }):attach(body):simulate {}
local hair = style.hair:follow(sim)

local fixed = tousle.rigs.ponytail(hair, {
  lift = tousle.keys { [0] = { 0, 0, 0 }, [0.5] = { 0, 0.05, -0.11 }, ease = true },
  fullness = tousle.keys { [0] = 1, [0.5] = 1.5, ease = true },
})

return { body = body, hair = tousle.arg("before", false) and hair or fixed }
