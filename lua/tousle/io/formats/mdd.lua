-- MDD point caches, which count in seconds.

return require("tousle.characters.caches").format("mdd")
