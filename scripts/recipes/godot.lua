return {
  doc = "Cards for Godot 4, with a shader and a script that drives its sway.",
  cards = {
    levels = { 12000, 5000, 1500 },
    atlas = 2048,
    bones = 48,
    springs = true,
    shaders = { "hair.gdshader", "hair_sway.gd" },
    note = [[
In Godot: copy this folder into the project, and put the .glb under the character. Turn off the
importer's Generate LODs, and give each level a visibility range. For highlights and sway, give the
mesh a ShaderMaterial with hair.gdshader and the four maps, and drive it with hair_sway.gd.]],
  },
}
