-- The files that alembic_check.cpp opens. Their hair is simple enough for it to know the answers.

local tousle = require "tousle"
local out, field = tousle.arg("out", "") .. "/", tousle.field

-- A floor of 20 cm, with UVs that follow X and -Z, which slides along Z at 20 m/s.
local floor = tousle.mesh {
  points = { { 0, 0, 0 }, { 0.2, 0, 0 }, { 0.2, 0, -0.2 }, { 0, 0, -0.2 } },
  faces = { { 1, 2, 3, 4 } },
  uvs = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } },
}
local body = floor:move { translate = tousle.keys { [0] = { 0, 0, 0 }, [2] = { 0, 0, 40 } } }

-- Upright hairs of 10 cm, in group 2.
local guides = floor:scalp({}):guides { count = 10, points = 5, length = 0.1 }
local hair = guides
  :grow({ count = 200, points = 5 })
  :width({ root = 8e-5, tip = 2e-5 })
  :paint({ attribute = "color", value = { 0.5, 0.25, field.along() } })
  :paint { attribute = "group", value = 2, meaning = "index" }

local scene = { hair = hair:attach(body), guides = guides:attach(body), body = body }
for _, recipe in ipairs { "alembic", "blender", "houdini", "unity", "unreal" } do
  local shutter = recipe ~= "unreal" and { 0, 0.25 } or nil
  tousle.export(scene, {
    recipe = recipe,
    out = out .. recipe,
    frames = { 0, 48 },
    shutter = shutter,
    shares = { 0.25 },
  })
end

local helix = {}
for k = 0, 99 do
  helix[k + 1] = { 0.01 * math.cos(k / 8), k / 1000, 0.01 * math.sin(k / 8) }
end
tousle.hair({ helix }):save(out .. "cubic.abc", { cubic = 1e-4 })
