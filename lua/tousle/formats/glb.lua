-- glTF 2.0 in one binary file.

return require("tousle.characters.scene")("gltf")
