-- A hairstyle built coarse to fine from tubes. `level=1` to `level=3` shows the tubes themselves.
--   tousle render examples/tubes.lua tubes.png level=2

local tousle = require "tousle"
local cm, mm, field = tousle.cm, tousle.mm, tousle.field

local head = tousle.mannequin()
local scalp = head:scalp { hairline = "round" }

-- Every grooming operator shapes tubes, and `sculpt` poses them a level at a time.
local tubes = scalp
  :tubes { count = 12, length = cm(30), comb = { parting = "left" } }
  :drape { front = 0 }
  :subdivide { count = 4 }
  :length { scale = field.random(0.8, 1, { per = "level2" }) }
  :sculpt { level = 2, from = 0.3, scale = field.along { 1, 1, 0.7, 0.35 } }
  :sculpt { level = 2, from = 0.35, roll = field.along { 0, 0, 260 } * field.random(0.5, 1) }
  :subdivide { count = 4 }
  :sculpt { level = 3, scale = field.along { 1, 0.8, 0.6, 0.15 } }

local level, count = tousle.arg("level", 0), tousle.arg("count", 100000)
if level > 0 then return { head = head, tubes = tubes:sock { level = level }, curves = tubes } end

local hair = tubes
  :fill { count = count }
  :clump { size = mm(4), amount = field.along { 0.2, 0.6 } }
  :length { scale = 1 - 0.2 * field.random() ^ 3 }
  :scraggle { amount = mm(0.4), size = cm(2), per = "strand" }
  :width { root = mm(0.08), tip = mm(0.025) }
  :color { melanin = field.random(0.4, 0.55, { per = "level2" }), redness = 0.7 }
  :push_out {}

return { head = head, hair = hair }
