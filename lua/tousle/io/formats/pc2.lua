-- PC2 point caches, which count in frames.

return require("tousle.characters.caches").format("pc2")
