-- Unity is left-handed, but its Alembic importer mirrors X itself, so the file is not mirrored.
-- The package com.unity.demoteam.hair takes widths as centimetres, and looks UVs up by point.
local groom = { format = "abc", width_unit = "cm", uvs = "point" }

return {
  doc = "Alembic curves and cards for Unity, in metres with Y up.",
  still = groom,
  motion = groom,
  rest = true,
  linear = true,
  cards = {
    levels = { 12000, 5000, 1500 },
    atlas = 2048,
    bones = 48,
    springs = true,
    fbx = true,
    shaders = {
      "hair.json",
      "hair.hlsl",
      "Hair.shader",
      "HairURP.shader",
      "HairPrefab.cs",
      "HairSprings.cs",
      "HairSway.cs",
      "HairWear.cs",
    },
    note = [[
In Unity 6: copy this folder into Assets. HairPrefab.cs then builds a prefab beside hair.json, for URP
or the built-in pipeline. Make the prefab a child of the character. A project needs the .cs and .shader
files once, so leave them out when you copy in a second hairstyle.]],
  },
  advice = "In Unity's Alembic importer: Scale Factor 1, with Swap Handedness and Import Curves on.",
}
