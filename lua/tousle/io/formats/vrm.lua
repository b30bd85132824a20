-- VRM 0 and 1 avatars: GLB with a map of humanoid joints. Version 0 faces -Z.

return require("tousle.characters.scene")("vrm")
