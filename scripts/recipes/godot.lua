return {
  doc = "A scene for Godot 4, with cards, their material, levels of detail and spring bones.",
  cards = {
    levels = { 12000, 5000, 1500 },
    atlas = 2048,
    bones = 48,
    springs = true,
    godot = true,
    shaders = { "hair.gdshader", "hair_sway.gd", "hair_wear.gd" },
    note = [[
In Godot 4.5 or later: copy this folder into the project, and make the .tscn a child of the character.]],
  },
}
