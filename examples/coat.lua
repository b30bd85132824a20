-- An animal's coat, from its colour map and a flow map, with whiskers. It suits Keenan Crane's Spot.
--   tousle render examples/coat.lua coat.png mesh=spot.obj color=spot_texture.png flow=flow.png

local tousle = require "tousle"
local field, cm, mm = tousle.field, tousle.cm, tousle.mm

local body = tousle.mesh(tousle.arg("mesh", "spot.obj"), { unit = 0.3, facing = "-z" })
local skin = body:scalp {}
local pads = skin:curves { { { around = 9, up = 7 }, { around = 19, up = 9 } }, mirror = true }
local length = field.distance(pads):ramp { { cm(3), mm(4) }, { cm(22), mm(18) } }

local coat = skin
  :guides({ count = 4000, points = 5, length = length })
  :comb({ flow = field.flow_map(tousle.arg("flow", "flow.png")), angle = 32, bend = 25 })
  :grow({ count = tousle.arg("count", 250000), points = 6, split = false })
  :clump({ size = 0.35 * length, amount = field.along { 0, 0.6 } * field.random() })
  :scraggle({ amount = 0.15 * field.arc(), size = cm(1), per = "strand" })
  :width({ root = mm(0.35), tip = mm(0.05) })
  :color { dye = field.color_map(tousle.arg("color", "spot_texture.png")) }

local side = 1 - 2 * field.plane({ normal = { 1, 0, 0 } }):below(0)
local whiskers = pads
  :grow_along({ count = 28, length = cm(field.random(5, 10)), width = cm(1.5) })
  :comb({ flow = { side, field.random(-0.6, 0.4), 0 }, angle = 45, bend = 30 })
  :width({ root = mm(0.7), tip = mm(0.1) })
  :color { melanin = 0.9 }

return { body = body, coat = coat, whiskers = whiskers }
