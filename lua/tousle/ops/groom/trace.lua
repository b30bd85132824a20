local core = require "tousle.native"
local op = require "tousle.graph.op"
local still = require "tousle.graph.still"

local edge_loops = op.define {
  name = "edge_loops",
  doc = "The lengthwise edge loops of a mesh.",
  input = { "mesh", "scalp" },
  output = "hair",
  hidden = true,
  options = { op.text("roots", {}) },
  evaluate = function(mesh, scalp, options)
    return core.trace(mesh, { scalp = scalp, roots = options.roots })
  end,
}

return op.define {
  name = "trace",
  doc = "Turn modelled hair into guides on a scalp: one along each lengthwise edge loop of its cards, sheets and tubes. Sets the attribute `piece`.",
  input = { "mesh", "scalp" },
  output = "hair",
  options = {
    op.choice("roots", { "scalp", "uv_top", "uv_bottom", "highest" }, {
      default = "scalp",
      doc = "Where each piece starts: at its end nearest the scalp and the top of the head, at one end of its UVs, or at its highest point, as for a sculpted shell.",
    }),
    op.integer("points", { default = 24, min = 2, max = 65536, doc = "Points in each guide." }),
    op.boolean("snap", { default = true, doc = "Moves each root onto the skin." }),
  },
  example = function(fixtures)
    return { fixtures.mesh, fixtures.scalp, roots = "highest" }
  end,
  expand = function(mesh, scalp, options)
    return edge_loops
      .call(still.mesh(mesh), scalp, { roots = options.roots })
      :resample({ points = options.points, smooth = true })
      :bind(scalp, { snap = options.snap })
  end,
}
