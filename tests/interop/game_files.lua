-- Exports one groom by every game recipe, and notes what other programs should find in the files.

package.path = "tests/?.lua;" .. package.path
local json = require "tousle.io.json"
local tousle = require "tousle"
local util = require "tousle.util"

local out, expected = tousle.arg("out", "."), {}
local head = tousle.mannequin()
local style = tousle.styles.bob(head:scalp { hairline = "round" }, { count = 20000 })
local cards = style.hair:cards { tiers = { 1700, 4000, 9000 } }

local function note(path, value)
  local stats = value:stats()
  local joints = stats.bones > 0 and stats.bones + #head:joints() or 0
  table.insert(
    expected,
    { path = path, triangles = stats.triangles, joints = joints, bounds = stats.bounds }
  )
end

for name in tousle.arg("recipes", "tier1 tier2 tier3 godot unity unreal web"):gmatch("%w+") do
  for _, written in
    ipairs(tousle.export({ hair = cards }, { recipe = name, out = out .. "/" .. name }))
  do
    if written.path:find("glb$") then note(written.path, written.value) end
  end
end

-- The options that no recipe uses, and a clip.
local small = cards:select({ tier = 1 }):texture(tousle.atlas { size = 256 })
local nodding =
  style.guides:guides({ count = 20 }):resample({ points = 8 }):attach(head:play "nod"):simulate {}
small:save(out .. "/painted.glb", { vertex_color = "sway", alpha = "blend" })
note(out .. "/painted.glb", small)
small = small:bones { count = 20 }
small
  :follow(nodding)
  :save(out .. "/clip.glb", { frames = { 1, 13 }, loop = true, vertex_color = "hair" })
note(out .. "/clip.glb", small)
expected[#expected].clips = 1
head:save(out .. "/head.obj")

-- A bob and a beard for three.js, on a character with a jaw, a morph target and a scaled skeleton.
local face = tousle.mesh(require("support.wearer").write(out .. "/face.glb"))
local worn = tousle.styles
  .bob(face, { count = 8000 }).hair
  :width({ root = 6e-4 })
  :cards({ triangles = 2200 })
  :merge {
    tousle.styles.beard(face, { count = 4000 }).hair:cards { triangles = 800, layer = "beard" },
  }
local light =
  { levels = { 3000, 1500 }, atlas = 256, separate = "beard", most_bare = 1, most_cap_only = 1 }
local sprung =
  worn:bones({ count = 32 }):springs { center = "Root", stiffness = 0.4, drag = 0.3, gravity = 0.1 }
local recipe, unlisted = util.merge(tousle.recipes.web, { cards = light }), {}
for index, written in
  ipairs((tousle.export({ hair = sprung }, { recipe = recipe, out = out .. "/worn" })))
do
  unlisted[index] = { path = written.path, triangles = written.faces }
end

-- What each driver should give after running steadily, at any frame rate.
local state =
  { linear_speed = 5, forward_speed = 4, side_speed = -3, vertical_speed = 2, turn_speed = 90 }
local sway = cards:sway({ state = state }):at(0.5):swaying()
local text = json.encode {
  files = expected,
  others = unlisted,
  sway = util.merge(sway, { state = state, seconds = 0.5 }),
}
assert(io.open(out .. "/expected.json", "wb")):write(text):close()
