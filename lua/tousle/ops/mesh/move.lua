local core = require "tousle.native"
local op = require "tousle.graph.op"

return op.define {
  name = "move",
  doc = "Move a mesh rigidly: rotate it about a pivot, then translate it.",
  input = "mesh",
  role = "rigid",
  keeps = { "vertices", "pose" },
  options = {
    op.vector(
      "translate",
      { default = { 0, 0, 0 }, unit = "m", animated = true, doc = "How far to move the mesh." }
    ),
    op.vector("rotate", {
      default = { 0, 0, 0 },
      unit = "degrees",
      min = -1e7,
      max = 1e7,
      animated = true,
      doc = "Angles about the fixed X, Y and Z axes, applied in that order.",
    }),
    op.vector(
      "pivot",
      { default = { 0, 0, 0 }, unit = "m", animated = true, doc = "The centre of rotation." }
    ),
  },
  poses = true,
  quick = true,
  evaluate = core.mesh_move,
}
