-- glTF 2.0 in one binary file.

local gltf = require "tousle.game.gltf"
local util = require "tousle.util"

return util.merge(
  require("tousle.characters.scene")("gltf"),
  { stream = { cards = gltf.write }, options = gltf.options }
)
