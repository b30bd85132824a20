-- Exports styles for both Godot and three.js, and draws their strands and cards from the same cameras.

package.path = "tests/?.lua;" .. package.path
local json = require "tousle.io.json"
local tousle = require "tousle"
local util = require "tousle.util"

local out = tousle.arg("out", ".")
local face = tousle.mesh(require("support.wearer").write(out .. "/face.glb"))
local styles = util.words(tousle.arg("styles", "bob locs long ponytail braid afro ringlets"))

-- The hairline, the parting, and the crown with the back.
local VIEWS = {
  { position = { 0.3, 0.3, 0.55 }, target = { 0.015, 0.23, 0.04 }, fov = 20 },
  { position = { 0.05, 0.75, 0.4 }, target = { 0, 0.26, 0 }, fov = 20 },
  { position = { -0.35, 0.55, -0.6 }, target = { 0, 0.19, -0.06 }, fov = 26 },
}
local SIZE = 400

local shaders = { "hair.mjs", util.unpack(tousle.recipes.godot.cards.shaders) }
local recipe =
  util.merge(tousle.recipes.godot, { cards = { levels = { 12000 }, shaders = shaders } })
for _, style in ipairs(styles) do
  local groom, folder = tousle.styles[style](face), out .. "/" .. style
  local cards = tousle.export(groom, { recipe = recipe, out = folder })[1].value
  for index, camera in ipairs(VIEWS) do
    for kind, hair in pairs { strands = groom.hair, cards = cards } do
      local path = ("%s/.drawn/%s_%s_%d.png"):format(out, style, kind, index) -- hidden from Godot
      tousle.render({ face, hair, groom.props }, path, { camera = camera, size = { SIZE, SIZE } })
    end
  end
end

-- Near to the renderer's own lamps, which go with the camera.
local lamps = {
  { toward = { -0.47, 0.53, 0.7 }, power = 0.95 },
  { toward = { 0.51, 0.47, -0.72 }, power = 0.85 },
}
local shots =
  { styles = styles, views = VIEWS, size = SIZE, lamps = lamps, ambient = 0.5, exposure = 1.8 }
assert(io.open(out .. "/shots.json", "wb")):write(json.encode(shots)):close()
