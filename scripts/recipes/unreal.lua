-- Unreal's groom importer converts nothing unless told, so the file is in the engine's own space.
-- It reads only the first sample of a transform.
local groom =
  { format = "abc", unit = "cm", up = "z", facing = "y", handed = "left", one_anchor = true }

return {
  doc = "An Alembic groom for Unreal Engine, in centimetres with Z up, left-handed; and cards.",
  still = groom,
  motion = groom,
  rest = true,
  guides = true,
  linear = true,
  whole_frames = true,
  cards = {
    levels = { 12000, 5000, 1500 },
    atlas = 2048,
    bones = 64,
    fbx = true,
    shaders = { "hair.json", "hair.ush", "hair_sway.h", "import_hair.py" },
    note = [[
In Unreal 5: run import_hair.py with Tools > Execute Python Script. It imports the FBX files as one
skeletal mesh with its LODs, and builds the material. Add the mesh to the character, with Copy Pose
From Mesh in its Animation Blueprint. For sway, give the material's Push and Wave from hair_sway.h.]],
  },
  most_points = 255, -- the importer cuts off the rest
  most_strands = 4000000,
  most_total_points = 16000000,
  advice = "In Unreal: enable the Groom and Alembic Groom Importer plugins, and import with no "
    .. "rotation and a scale of 1.",
}
