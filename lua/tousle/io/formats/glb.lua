-- glTF 2.0 in one binary file.

local gltf = require "tousle.game.gltf"
local model = require "tousle.game.model"
local util = require "tousle.util"

return util.merge(require("tousle.characters.scene")("gltf"), model.format(gltf.encode))
