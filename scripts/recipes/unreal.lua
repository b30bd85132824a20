-- Unreal's groom importer converts nothing unless told, so the file is in the engine's own space.
local groom = { format = "abc", unit = "cm", up = "z", facing = "y", handed = "left" }

return {
  doc = "An Alembic groom for Unreal Engine, in centimetres with Z up, left-handed.",
  still = groom,
  motion = groom,
  rest = true,
  guides = true,
  most_points = 255, -- the importer cuts off the rest
  most_strands = 4000000,
  most_total_points = 16000000,
  advice = "In Unreal: enable the Groom and Alembic Groom Importer plugins, and import with no "
    .. "rotation and a scale of 1.",
}
