-- Someone else's groom, set in motion: bound to its head, simulated through a few picked guides,
-- and written as Alembic.
--
--   tousle examples/imported_hair.lua hair=groom.tfx head=head.obj out=shot.abc

local tousle = require "tousle"

local hair_file, head_file = tousle.arg("hair", nil), tousle.arg("head", nil)
if not (hair_file and head_file) then
  error("give the files, as in hair=groom.tfx head=head.obj", 0)
end
local space = { unit = tousle.arg("unit", nil), up = tousle.arg("up", nil) }

local head = tousle.mesh(head_file, space)
local hair = tousle.hair(hair_file, space):repair({ over = head }):bind(head:scalp { mask = 1 })

-- A game's groom has few strands, and often no widths; these make it read as a full head.
if not table.concat(hair:stats().attributes, " "):find("width") then
  hair = hair:width { root = tousle.mm(0.35), tip = tousle.mm(0.1) }
end

local box = head:stats().bounds
local body = head:move {
  pivot = { (box.min[1] + box.max[1]) / 2, box.min[2], (box.min[3] + box.max[3]) / 2 },
  rotate = function(seconds)
    return { 0, 40 * math.sin(7 * seconds) * math.min(1, 3 * seconds), 0 }
  end,
}

local guides = hair:guides({ count = tousle.arg("guides", 300) }):attach(body):simulate()
local moving = hair:follow(guides)

moving:save(tousle.arg("out", "imported_hair.abc"), { frames = { 1, tousle.arg("frames", 48) } })
return { body = body, hair = moving }
