-- Fur on a running animal. Made for Fox.glb, from the Khronos glTF sample models:
--
--   tousle render examples/fur.lua fox.####.png --frames 1-28 --view side file=Fox.glb
--
-- With no file, the fur grows on the mannequin.

local tousle = require "tousle"
local cm, mm, field = tousle.cm, tousle.mm, tousle.field

local file = tousle.arg("file", "")
local animal = file == "" and tousle.mannequin()
  or tousle.mesh(file, { unit = tousle.arg("unit", "0.006") })
local body = animal:play { tousle.arg("clip", file == "" and "walk" or "Run"), loop = true }

-- Places on the animal, from 0 to 1: paws to ears, and tail to nose.
local bounds = animal:stats().bounds
local function across(axis, normal)
  return field.plane { point = bounds.min, normal = normal } / (bounds.max[axis] - bounds.min[axis])
end
local up, forward = across(2, { 0, 1, 0 }), across(3, { 0, 0, 1 })

local coat = forward:ramp { { 0.2, 1.8 }, { 0.35, 1 }, { 0.72, 1.2 }, { 0.85, 0.5 }, { 1, 0.25 } }
local legs = up:ramp { { 0.1, 0.3 }, { 0.4, 1 } }:max(forward:below(0.2))
local length = coat * legs
local density = 0.3 / length:max(0.3) -- short fur needs more hairs to hide the skin
local guides = animal
  :scalp()
  :guides { count = 2500, points = 6, density = density, length = cm(3) * length }
  :comb { direction = { 0, -0.4, -1 }, angle = 42, bend = 25 }

local socks = up:ramp { { 0.15, 1 }, { 0.3, 0 } } * forward:above(0.2)
local pale = forward:ramp { { 0.04, 1 }, { 0.08, 0 } }
  + forward:ramp { { 0.72, 0 }, { 0.76, 1 } }
    * up:ramp { { 0.3, 0 }, { 0.4, 1 }, { 0.68, 1 }, { 0.73, 0 } }
local fur = guides
  :grow { count = tousle.arg("count", 200000), points = 6, density = density }
  :length { scale = field.random(0.6, 1.1) }
  :clump { size = cm(1), amount = field.along { 0, 0.45 } * length:min(1) }
  :scraggle { amount = mm(1), size = cm(1.5) }
  :push_out()
  :width { root = mm(0.35), tip = mm(0.06) }
  :color { melanin = (0.45 + 0.45 * socks) * (1 - 0.9 * pale), redness = 1 - socks }

local sim = guides:attach(body):simulate { preset = "Tight", colliders = {} }
return { body = body, fur = fur:follow(sim) }
