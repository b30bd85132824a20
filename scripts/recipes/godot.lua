return {
  doc = "Cards for Godot 4, with a shader and a script that drives its sway.",
  cards = {
    levels = { 12000, 5000, 1500 },
    atlas = 2048,
    bones = 48,
    springs = true,
    shaders = { "hair.gdshader", "hair_sway.gd", "hair_wear.gd" },
    note = [[
In Godot: copy this folder into the project, make the .glb a child of the character, and give it the
script hair_wear.gd. Turn off the importer's Generate LODs, and give each level a visibility range.
For highlights and sway, give the mesh a ShaderMaterial with hair.gdshader and the four maps, and
drive it with hair_sway.gd. Godot itself does not read the spring bones: that takes a VRM importer.]],
  },
}
