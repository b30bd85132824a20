-- Long layers with curtain bangs, and a balayage: locks painted lighter from mid-length down.
--   tousle render examples/balayage.lua balayage.png [head=FILE unit=cm]

local tousle = require "tousle"
local field, cm = tousle.field, tousle.cm

local file = tousle.arg("head", "")
local head = file == "" and tousle.mannequin() or tousle.mesh(file, { unit = tousle.arg("unit") })
local scalp = head:scalp { hairline = "round" }

-- Each lock is painted from its own height, and those round the face from nearer the root.
local framing = scalp:zone("fringe"):max(scalp:zone "temples")
local start = cm(field.random(5, 17, { per = "clump" }) + field.random(-3, 3)) * (1 - 0.8 * framing)
local painted = field.random(0.35, 1, { per = "clump" }):max(0.9 * framing)
local light = (field.arc() - start):ramp { { 0, 0 }, { cm(9), 1 }, ease = true } * painted

local groom = tousle.styles.layered(scalp, {
  fringe = "curtain",
  count = tousle.arg("count", 100000),
  melanin = 0.8 - 0.52 * light,
  redness = 0.2 + 0.1 * light,
})

return { head = head, hair = groom.hair }
