-- The three tiers are made from the same layers, and each adds to the one before.
return {
  doc = "Cards for last-generation gameplay: the base layer and the cap, moved by the vertex shader.",
  cards = {
    tiers = { 1700, 4000, 9000 },
    tier = 1,
    levels = { 1700, 900 },
    atlas = 512,
    shaders = { "hair.glsl", "hair.hlsl", "hair_sway.h" },
  },
}
