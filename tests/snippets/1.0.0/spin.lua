-- Long hair on a game character in a spin. Made for Barbarian.glb, from the KayKit Adventurers pack:
--
--   tousle render examples/spin.lua spin.####.png --frames 1-48 --all file=Barbarian.glb
--
-- With no file, the mannequin shakes its head.

local tousle = require "tousle"
local cm, mm, field = tousle.cm, tousle.mm, tousle.field

local file = tousle.arg("file", "")
local character, scalp, clip = tousle.mannequin(), { hairline = "round" }, "shake"
if file ~= "" then
  -- Leaves out the hat, the cape and the weapons.
  local parts = {}
  for part in ("Head Body ArmLeft ArmRight LegLeft LegRight"):gmatch("%S+") do
    parts[#parts + 1] = "Barbarian_" .. part
  end
  character = tousle.mesh(file, { unit = 0.3, parts = parts })
  -- A cartoon face cannot be measured, so its landmarks are given.
  scalp.faces, scalp.landmarks = "Barbarian_Head", { bridge = -0.15, chin = -1.3 }
  clip = "2H_Melee_Attack_Spin"
end

local guides = character
  :scalp(scalp)
  :guides { count = 400, points = 24, length = cm(36) }
  :comb { parting = "center" }
  :drape { front = 0 }

local hair = guides
  :grow { count = tousle.arg("count", 80000), points = 32 }
  :clump { size = cm(2), amount = field.along { 0.2, 0.75 } }
  :scraggle { amount = mm(3), size = cm(6), per = "clump" }
  :length { scale = field.random(0.8, 1) }
  :width { root = mm(0.14), tip = mm(0.04), taper = 0.3 }
  :color { melanin = 0.55, redness = 0.7 }

local body = character:play(tousle.arg("clip", clip))
local sim = guides:attach(body):simulate { preset = "Medium" }
return { body = body, hair = hair:follow(sim) }
