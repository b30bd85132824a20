-- The hair is expanded by the program that opens it, so a shot is little larger than one frame.
return {
  doc = "A .tousle file, for the Blender add-on, the USD plug-in or a renderer's own procedural.",
  still = { format = "tousle" },
  motion = { format = "tousle" },
}
