return {
  doc = "Cards for last-generation cinematics and today's gameplay: tier 1 and an over-layer.",
  cards = {
    tiers = { 1700, 4000, 9000 },
    tier = 2,
    levels = { 4000, 1500 },
    atlas = 1024,
    bones = 32,
    springs = true,
    shaders = { "hair.glsl", "hair.hlsl", "hair_sway.h" },
  },
}
