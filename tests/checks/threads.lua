-- A job that is just large enough for its kernels to be shared between threads, for the thread
-- sanitizer: grooming, the solver with contact and wind, art direction, cards, pictures and files.

package.path = "tests/?.lua;tests/?/init.lua;" .. package.path

local support = require "support"
local tousle = require "tousle"

assert(tousle.configure().threads > 1, "give --threads")
require("tousle.errors").on_warning = function() end

local folder, head = support.folder(), support.sphere(0.1, 48)
local scalp = head:scalp { mask = tousle.field.plane():above(0.01) }
local guides = scalp:guides({ count = 300, points = 8, length = 0.15 }):comb({}):drape {}
local hair = guides
  :grow({ count = 6000, points = 12 })
  :clump({})
  :curl({ pitch = 0.1 })
  :scraggle({})
  :flyaways({})
  :color({})
  :push_out {}

local body = head:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 0, 300, 0 } } }
local goal = guides:attach(body)
local sim = goal:simulate { wind = { velocity = { 2, 0, 0 } } }
local fixed = sim
  :blend({ goal, weight = 0.5 })
  :hierarchy({ levels = 2 })
  :offset({ tip = { 0, 0.01, 0 } })
  :confine {}
local moving = hair:follow(fixed)

for _, name in ipairs { "shot.tousle", "shot.abc", "shot.usda" } do
  moving:save(folder .. "/" .. name, { frames = { 1, 1 } })
  tousle.hair(folder .. "/" .. name):hash()
end

hair:cards({ triangles = 400, atlas = tousle.atlas { size = 128 } }):evaluate()
local cards = hair:cards { triangles = 400, resolution = 128 }
cards:decimate({ triangles = 300 }):bones({}):save(folder .. "/cards.glb")
tousle.render({ body, moving, cards }, folder .. "/hair.png", { size = 128, quality = "draft" })
print("ran on several threads")
