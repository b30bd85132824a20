-- Autodesk FBX, text or binary: meshes, skins, blend shapes and takes. Cards are written as binary.

local fbx = require "tousle.game.fbx"
local model = require "tousle.game.model"
local util = require "tousle.util"

return util.merge(require("tousle.characters.scene")("fbx"), model.format(fbx.encode))
