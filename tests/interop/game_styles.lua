-- Exports every stock style on three rigged characters, for game_check.mjs to validate.

local json = require "tousle.io.json"
local tousle = require "tousle"
local util = require "tousle.util"

local out, files = tousle.arg("out", "."), {}
local data = assert(os.getenv "TOUSLE_DATA", "set TOUSLE_DATA to the folder of characters")
local characters = {
  human = tousle.mesh(data .. "/characters/mesh2motion_human.glb"),
  barbarian = tousle.mesh(
    data .. "/characters/kaykit_Barbarian.glb",
    { parts = { "Barbarian_Head", "Barbarian_Body" } }
  ),
  rocketbox = tousle.mesh(data .. "/people/rocketbox_male01.fbx"),
}
local recipe = {
  cards = {
    levels = { 2000 },
    atlas = 128,
    bones = 24,
    springs = true,
    most_bare = 1,
    most_cap_only = 1,
  },
}

local wanted = util.words(tousle.arg("styles", ""))
for _, name in ipairs(util.sorted_keys(characters)) do
  for _, style in ipairs(wanted[1] and wanted or util.sorted_keys(tousle.styles)) do
    local groom = tousle.styles[style](characters[name], { count = 3000 })
    local folder = ("%s/%s_%s"):format(out, name, style)
    for _, file in ipairs((tousle.export(groom, { recipe = recipe, out = folder }))) do
      table.insert(files, { path = file.path, triangles = file.faces })
    end
  end
end
assert(io.open(out .. "/expected.json", "wb")):write(json.encode { files = files }):close()
