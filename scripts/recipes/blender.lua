-- Tousle's add-on plays the .tousle file in any Blender. The other file needs no add-on, but not
-- every build of Blender can import it. USD text records its own axes. Motion is too large for text,
-- and goes as Alembic, which Blender takes as Y up and turns by itself.
return {
  doc = "Curves for Blender, in metres: for Tousle's add-on, and for Blender's own importers.",
  still = { format = "usda", up = "z" },
  motion = { format = "abc" },
  also = "tousle",
  advice = "In Blender with Tousle's add-on: drop the .tousle file on the window. Without it: import "
    .. "the other file, with a scale of 1. The recipe 'player' writes the .tousle file alone.",
}
