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
    shaders = { "hair.ush", "hair_sway.h" },
    note = [[
In Unreal: import the .glb as a skeletal mesh, and the others as its LODs; the importer converts
glTF's units and axes. Make a masked, two-sided material, and flip the normal map's green channel.
hair.ush gives the World Position Offset, and hair_sway.h its two parameters. Add the mesh to the
character, with Copy Pose From Mesh in its Animation Blueprint.]],
  },
  most_points = 255, -- the importer cuts off the rest
  most_strands = 4000000,
  most_total_points = 16000000,
  advice = "In Unreal: enable the Groom and Alembic Groom Importer plugins, and import with no "
    .. "rotation and a scale of 1.",
}
