-- `lathe` and `tint`: simple props, such as ties, beads and hats.

local core = require "tousle.native"
local errors = require "tousle.errors"
local math = require "tousle.math"
local op = require "tousle.graph.op"
local util = require "tousle.util"

op.define {
  name = "tint",
  doc = "Give a mesh, and instances of it, a colour in pictures and in glTF.",
  input = "mesh",
  keeps = { "data", "vertices", "pose" },
  options = {
    op.vector("color", { default = { 0.02, 0.02, 0.02 }, min = 0, max = 1, doc = "Linear RGB." }),
  },
  prepare = function(node)
    node.color = node.options.color
  end,
  passes = function(node, seconds)
    return node.inputs[1], seconds
  end,
}

return op.define {
  name = "lathe",
  doc = "A mesh made by turning a profile about Y, for a tie, a bead or a hat.",
  output = "mesh",
  options = {
    op.list("profile", op.list("pair", op.number("number", {}), {}), {
      default = { { 0, 1 }, { 0.7, 0.7 }, { 1, 0 }, { 0.7, -0.7 }, { 0, -1 } },
      doc = "Pairs of radius and height, going down the outside; a ball if absent.",
    }),
    op.vector("scale", { default = { 1, 1, 1 }, unit = "m", doc = "Multiplies X, Y and Z." }),
    op.vector("center", { default = { 0, 0, 0 }, unit = "m", doc = "Where its origin stands." }),
    op.angle("from", { default = -180, doc = "Where the turn starts, from +Z towards +X." }),
    op.angle("to", { default = 180, doc = "The time at which the repeated part ends." }),
    op.integer("sides", { default = 24, min = 1, max = 1024, doc = "Faces in each ring." }),
  },
  prepare = function(node)
    local profile = node.options.profile
    for index = 1, math.max(#profile, 2) do
      if #(profile[index] or {}) ~= 2 then
        errors.raise(node, "'profile' needs two or more pairs, like { { 1, 1 }, { 1, 0 } }")
      end
    end
  end,
  evaluate = function(options)
    local points, faces, uvs, scale, sides = {}, {}, {}, options.scale, options.sides
    for row, pair in ipairs(options.profile) do
      for side = 0, sides do
        local angle = math.rad((options.from + (options.to - options.from) * side / sides) % 360)
        local x, z = pair[1] * math.sin(angle), pair[1] * math.cos(angle)
        local at = #points + 1
        points[at] = util.map({ x, pair[2], z }, function(part, axis)
          return options.center[axis] + part * scale[axis]
        end)
        uvs[at] = { side / sides, 1 - (row - 1) / (#options.profile - 1) }
        if row > 1 and side > 0 then
          local face = { at - sides - 2, at - 1, at, at - sides - 1 }
          if pair[1] == 0 then
            table.remove(face, 3)
          elseif options.profile[row - 1][1] == 0 then
            table.remove(face, 4)
          end
          faces[#faces + 1] = face
        end
      end
    end
    return core.mesh_from(points, faces, uvs)
  end,
}
