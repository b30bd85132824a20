-- Exports hair on four characters for Godot, and one clip as both GLB and FBX.

package.path = "tests/?.lua;" .. package.path
local json = require "tousle.io.json"
local tousle = require "tousle"
local util = require "tousle.util"
local wearer = require "support.wearer"

local out = tousle.arg("out", ".")
local data = assert(os.getenv "TOUSLE_DATA", "set TOUSLE_DATA to the folder of characters")
local recipe =
  util.merge(tousle.recipes.godot, { cards = { levels = { 3000, 1200 }, atlas = 256 } })
recipe.cards.most_bare, recipe.cards.most_cap_only = 1, 1

-- Godot's defaults report errors in the characters themselves.
local function settle_import(path)
  local text = '[remap]\nimporter="scene"\nimporter_version=1\n[params]\n'
  text = text .. "nodes/use_name_suffixes=false\nfbx/importer=0\n"
  assert(io.open(path .. ".import", "wb")):write(text):close()
  return path
end

local function character(name, options)
  local path = out .. "/" .. name:match("[^/]+$")
  assert(io.open(path, "wb")):write(assert(io.open(data .. "/" .. name, "rb")):read("*a")):close()
  return tousle.mesh(settle_import(path), options)
end

local function cards_of(groom, triangles, layer)
  return groom.hair
    :width({ root = 6e-4, tip = 4e-4 })
    :cards { triangles = triangles, layer = layer }
end

local function export(name, scene, changes)
  tousle.export(
    scene,
    { recipe = util.merge(recipe, { cards = changes }), out = out .. "/" .. name }
  )
end

-- One chain for a ponytail, fitted to a run.
local human = character "characters/mesh2motion_human.glb"
local groom = tousle.styles.ponytail(human, { count = 8000 })
local run = groom.guides
  :guides({ count = 20 })
  :resample({ points = 16 })
  :attach(human:play { "Jog_Fwd_Loop", loop = true })
  :simulate {}
local tail = cards_of(groom, 3000):bones { chains = { name = "tail" } }
export(
  "runner",
  { hair = tail:springs { fit = run, seconds = 2, center = "root" }, props = groom.props }
)

-- A bob and a beard, as two meshes, on a skeleton that is scaled.
local face = tousle.mesh(wearer.write(out .. "/face.glb"))
local bob = tousle.styles.bob(face, { count = 8000, melanin = 0.45 })
local both =
  cards_of(bob, 2200):merge { cards_of(tousle.styles.beard(face, { count = 4000 }), 800, "beard") }
export("face", { hair = both }, { separate = "beard" })
local shaken = face:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [0.3] = { 0, 70, 25 } } }
local clip =
  both:bones({ count = 24 }):follow(bob.guides:guides({ count = 20 }):attach(shaken):simulate {})
for _, format in ipairs { "glb", "fbx" } do
  clip:save(out .. "/clip." .. format, { frames = { 0, 15 }, fps = 30 })
end

-- A character from FBX; and one with props, in hair that has no bones.
local suit = character("people/quaternius_human.fbx", { facing = "x" })
export("suit", { hair = cards_of(tousle.styles.long(suit, { count = 5000 }), 3000) })
local barbarian =
  character("characters/kaykit_Barbarian.glb", { parts = { "Barbarian_Head", "Barbarian_Body" } })
export(
  "barbarian",
  { hair = cards_of(tousle.styles.bob(barbarian, { count = 5000 }), 3000) },
  { bones = 0 }
)

-- What the driver of the sway should give after running steadily.
local state =
  { linear_speed = 5, forward_speed = 4, side_speed = -3, vertical_speed = 2, turn_speed = 90 }
local facts =
  { pout = wearer.POUT, state = state, sway = both:sway({ state = state }):at(0.5):swaying() }
assert(io.open(out .. "/facts.json", "wb")):write(json.encode(facts)):close()
