return {
  doc = "Cards for today's cinematics: tier 2, finer detail and flyaways, with bones for baked clips.",
  cards = {
    tiers = { 1700, 4000, 9000 },
    tier = 3,
    levels = { 9000, 4000 },
    atlas = 2048,
    bones = 96,
    loop = false,
    shaders = { "hair.glsl", "hair.hlsl", "hair_sway.h" },
  },
}
