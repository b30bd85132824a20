-- Modelled hair turned into strands. The piece may be cards, sheets or tubes.
--   tousle render examples/hairpiece.lua hairpiece.png [head=FILE piece=FILE]

local tousle = require "tousle"
local field, cm, mm = tousle.field, tousle.cm, tousle.mm

local head = tousle.arg("head", "") == "" and tousle.mannequin() or tousle.mesh(tousle.arg "head")
local scalp, file = head:scalp { hairline = "round" }, tousle.arg("piece", "")
local skull = scalp:landmarks()

-- Without a file, a pageboy's outline is turned about the head, and left open at the face.
local outline =
  { { 0.1, 1.02 }, { 0.6, 0.9 }, { 1, 0.45 }, { 1.12, -0.2 }, { 1.15, -0.9 }, { 1, -1.3 } }
local size = { skull.width * skull.radius * 1.08, skull.radius, skull.radius }
local piece = file ~= "" and tousle.mesh(file)
  or tousle.lathe { profile = outline, scale = size, from = 50, to = 310, center = skull.center }

local guides = piece:trace(scalp)
local hair = guides
  :duplicate({ count = math.ceil(tousle.arg("count", 60000) / guides:count()), radius = cm(1.2) })
  :clump({ size = mm(4), amount = field.along { 0.1, 0.7 } * field.random(0.4, 1) })
  :scraggle({ amount = mm(3), size = cm(5), per = "clump" })
  :length({ scale = 1 - 0.2 * field.random() ^ 3 })
  :width({ root = mm(0.09), tip = mm(0.04), taper = 0.3 })
  :color({ melanin = 0.7, redness = 0.7 })
  :push_out {}

return { head = head, hair = hair }
