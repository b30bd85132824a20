-- USD text records its own axes. Motion is too large for text, and goes as Alembic, which Blender
-- takes as Y up and turns by itself.
return {
  doc = "Curves for Blender, in metres.",
  still = { format = "usda", up = "z" },
  motion = { format = "abc" },
  advice = "In Blender: File > Import, with a scale of 1.",
}
