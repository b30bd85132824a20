-- Keeping a scalp: its faces under a name, and its soft weight as a map.

local core = require "tousle.native"
local op = require "tousle.op"

op.define {
  name = "store",
  doc = "Keep a scalp's faces as a named group of the mesh, for `scalp { faces = name }`.",
  input = { "mesh", "scalp" },
  options = {
    op.text("as", { required = true, doc = "The name: one word. It replaces a group so named." }),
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
  name = "weight_map",
  doc = "The scalp's weight in UV space, which `mask = field.map(...)` reads back.",
  input = "scalp",
  output = "image",
  options = {
    op.integer("size", { default = 1024, min = 16, max = 4096, doc = "Pixels along a side." }),
    op.integer(
      "tile",
      { min = 1001, max = 1999, doc = "The UDIM tile to draw, if the scalp lies on several." }
    ),
  },
  evaluate = core.weight_map,
}

return {}
