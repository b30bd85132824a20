return {
  doc = "Light cards for a browser, with spring bones and a module for three.js.",
  cards = {
    levels = { 6000, 1500 },
    atlas = 1024,
    bones = 48,
    springs = true,
    shaders = { "hair.mjs", "hair.glsl" },
    note = [[
In three.js: import { addHair } from "./hair.mjs", and call await addHair(character), where character
is the loaded scene. It adds the levels, the material and the spring bones, and then moves by itself.]],
  },
}
