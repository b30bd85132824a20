-- glTF 2.0 as JSON: meshes, skins, morph targets and clips.

return require("tousle.characters.scene")("gltf")
