-- Autodesk FBX, text or binary: meshes, skins, blend shapes and takes.

return require("tousle.characters.scene")("fbx")
