-- A plain start for the viewer's tools. docs/viewer.md takes it from here to a finished style.

local tousle = require "tousle"
local cm, mm, field = tousle.cm, tousle.mm, tousle.field

local head = tousle.mannequin()
local guides = head
  :scalp({ hairline = "round" })
  :guides({ count = 500, points = 20, length = cm(30) })
  :comb({ parting = "left" })
  :drape {}

local hair = guides
  :grow({ count = tousle.arg("count", 60000), points = 32 })
  :clump({ size = cm(1), amount = field.along { 0.2, 0.8 } })
  :curl({ radius = mm(3), pitch = cm(10) })
  :scraggle({ amount = mm(0.6), per = "strand" })
  :width({ root = mm(0.12), tip = mm(0.05) })
  :color { melanin = 0.55, redness = 0.6 }

local body = head:play "shake"
local sim = guides:attach(body):simulate { preset = "Medium" }

return { body = body, hair = hair:follow(sim) }
