-- A fringe is swept out of the eyes, through a hierarchy that lasts for this one edit.

local tousle = require "tousle"
local field = tousle.field

local head = tousle.mannequin()
local scalp = head:scalp { hairline = "round" }
local bob =
  tousle.styles.bob(scalp, { count = tousle.arg("count", 60000), fringe = true, melanin = 0.55 })
local body = head:play "turn"
local hair = bob.hair:attach(body)

local skull = scalp:landmarks()
local forward = field.plane { point = skull.center, normal = { 0, 0, 1 } } / skull.radius
local across = field.plane { point = skull.center, normal = { 1, 0, 0 } } / skull.radius

local posed = tousle.rigs.bangs(hair, {
  mask = (forward - 1.1 * across * across):above(0.2),
  tip = tousle.keys { [0] = { 0, 0, 0 }, [0.25] = { -0.03, 0.015, 0.005 }, ease = true },
})

return { body = body, hair = tousle.arg("before", false) and hair or posed:confine {} }
