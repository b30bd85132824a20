-- The files that usd_check.py opens with OpenUSD.

local tousle = require "tousle"
local out, origin = tousle.arg("out", ""), { 0, 0, 0 }

local hair = tousle
  .hair({
    { origin, { 0.1, 0, 0 } },
    { origin, { 0, 0.1, 0 }, { 0, 0.2, 0 } },
    { origin, { 0, 0, 0.3 } },
  })
  :paint({ attribute = "width", value = tousle.field.along { 8e-5, 2e-5 }, meaning = "length" })
  :paint({ attribute = "color", value = { 0.5, 0.25, 0.125 } })
  :paint({ attribute = "root_uv", value = { 0.25, 0.75 } })
  :paint { attribute = "lock", value = 7, meaning = "index" }
local body = tousle
  .mesh({
    points = { origin, { 1, 0, 0 }, { 1, 0, -1 }, { 0, 0, -1 } },
    faces = { { 1, 2, 3, 4 } },
    uvs = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } },
  })
  :move {
    translate = function(seconds)
      return { 2 * seconds, 0, 0 }
    end,
  }

hair:save(out .. "/still.usda"):save(out .. "/binary.usdc")
hair:save(out .. "/centimetres.usda", { unit = "cm", up = "z" })
hair
  :attach(body)
  :save(out .. "/moving.usda", { frames = { 1, 3 }, fps = 30, shutter = { -0.25, 0, 0.25 } })
body:save(out .. "/body.usda", { frames = { 1, 3 } })
tousle.hair({ { { 1e4, 0, 0 }, { 1e4 + 0.012345, 0.1, 0 } } }):save(out .. "/far.usda")
local helix = {}
for k = 0, 99 do
  helix[k + 1] = { 0.01 * math.cos(k / 8), k / 1000, 0.01 * math.sin(k / 8) }
end
tousle.hair({ helix }):save(out .. "/cubic.usda", { cubic = 1e-4 })
tousle.export(hair, { recipe = "blender", out = out .. "/blender" })
