return {
  doc = "Light cards for a browser, with spring bones and a module for three.js.",
  cards = {
    levels = { 6000, 1500 },
    atlas = 1024,
    bones = 48,
    springs = true,
    shaders = { "hair.mjs", "hair.glsl" },
    note = [[
In three.js: load the .glb with GLTFLoader, and call wear and shade from hair.mjs. For spring bones,
register VRMSpringBoneLoaderPlugin and update its manager 60 times a second. For sway in their place,
give shade a HairSway, and step it each frame.]],
  },
}
