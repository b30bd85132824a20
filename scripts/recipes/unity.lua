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
    shaders = { "Hair.shader", "hair.hlsl", "HairSway.cs" },
    note = [[
In Unity: import the .glb files with glTFast or UniGLTF, and put them in an LOD Group. Give them a
material with Hair.shader and the four maps, with sRGB off for all but the colour. Add HairSway.cs.
With the character at rest, drag the hair's copy of that joint under the character's own.]],
  },
  advice = "In Unity's Alembic importer: Scale Factor 1, with Swap Handedness and Import Curves on.",
}
