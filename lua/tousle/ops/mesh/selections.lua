-- Named groups of a mesh's faces, from a scalp or picked by hand; and a scalp's weight as a map.

local choice = require "tousle.motion.choice"
local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"

op.define {
  name = "store",
  doc = "Keep a scalp's faces as a named group of the mesh, for `scalp { faces = name }`.",
  input = { "mesh", "scalp" },
  keeps = { "vertices" },
  options = {
    op.text("as", {
      required = true,
      doc = "The group's name, as one word. It replaces any group of that name.",
    }),
    op.number("above", {
      default = 0.5,
      min = 0,
      max = 0.99,
      doc = "A face counts if its mean weight is above this; 0 takes all that bear any hair.",
    }),
  },
  evaluate = core.scalp_store,
  example = function(fixtures)
    return { fixtures.mesh, fixtures.scalp, as = "hair" }
  end,
}

op.define {
  name = "pick",
  doc = "Pick faces with strokes, as a named group of the mesh, for `scalp { faces = name }`.",
  input = "mesh",
  keeps = { "vertices" },
  options = {
    op.text("as", {
      default = "picked",
      doc = "The group's name, as one word. If the group exists, the faces are added to it.",
    }),
    op.list(
      "strokes",
      op.group("stroke", {
        op.list(
          "path",
          op.vector("point", { unit = "m" }),
          { required = true, doc = "Points on the mesh. The face under each is picked." }
        ),
        op.length("radius", {
          default = 0,
          min = 0,
          doc = "Faces whose centres are this near the path are picked too.",
        }),
        op.boolean("remove", { default = false, doc = "Remove the faces from the group instead." }),
        op.boolean(
          "mirror",
          { default = false, doc = "Repeat the stroke on the other side of the mesh." }
        ),
      }, {}),
      { default = {}, doc = "The strokes, in order." }
    ),
  },
  prepare = function(node)
    if node.posed then
      errors.raise(node, "works on a mesh at rest; call it before the mesh is moved or played")
    end
  end,
  evaluate = function(mesh, options)
    local dabs = {}
    for _, stroke in ipairs(options.strokes) do
      local style = { stroke.radius, stroke.remove and 1 or 0, stroke.mirror and 1 or 0 }
      for index, point in ipairs(stroke.path) do
        dabs[#dabs + 1] = stroke.path[index - 1] or point
        dabs[#dabs + 1] = point
        dabs[#dabs + 1] = style
      end
    end
    return core.pick_faces(mesh, { as = options.as, dabs = choice.flat(dabs) })
  end,
  example = function(fixtures)
    return { fixtures.mesh, strokes = { path = { { 0, 0.1, 0 } }, radius = 1 } }
  end,
}

op.define {
  name = "weight_map",
  doc = "The scalp's weight in UV space, which `mask = field.map(...)` reads back.",
  input = "scalp",
  output = "image",
  options = {
    op.integer(
      "size",
      { default = 1024, min = 16, max = 4096, doc = "Width and height of the map, in pixels." }
    ),
    op.integer(
      "udim",
      { min = 1001, max = 1999, doc = "The UDIM tile to draw, if the scalp lies on several." }
    ),
  },
  evaluate = core.weight_map,
}

return {}
