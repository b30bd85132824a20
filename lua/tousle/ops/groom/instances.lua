-- `instances`, `tie` and `wear`: meshes that ride on strands, such as ties, beads and feathers.

local core = require "tousle.native"
local errors = require "tousle.errors"
local field = require "tousle.field"
local graph = require "tousle.graph"
local lathe = require "tousle.ops.mesh.lathe"
local op = require "tousle.graph.op"
local still = require "tousle.graph.still"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local instances = op.define {
  name = "instances",
  doc = "Put copies of a mesh on the strands, as one mesh that moves with them. The model's Y runs along the strand, and its Z away from the body.",
  input = "hair",
  output = "mesh",
  role = "instances",
  options = {
    op.value("model", "mesh", { required = true, doc = "The mesh to copy." }),
    op.length("at", {
      default = 0,
      field = "strand",
      doc = "How far from the root the first copy is; `field.length()` is the tip.",
    }),
    op.integer("count", { default = 1, min = 1, max = 1000, doc = "Copies on each strand." }),
    op.length(
      "spacing",
      { default = 0.01, field = "strand", doc = "The distance from one copy to the next." }
    ),
    op.number("scale", { default = 1, min = 0, field = "strand", doc = "Multiplies its size." }),
    op.angle("spin", { default = 0, field = "strand", doc = "Turns it about the strand." }),
    op.boolean("bend", { default = false, doc = "Bends the model along the strand." }),
    op.text("by", {
      doc = "An index attribute, such as 'bunch' or 'clump', whose groups each get copies on their middle line.",
    }),
    op.number(
      "mask",
      { default = 1, field = "strand", doc = "Chooses the strands where it is at least 0.5." }
    ),
    op.seed,
  },
  adapt = still.option "model",
  example = function(fixtures)
    return { fixtures.guides, model = fixtures.mesh, scale = 0.02, at = 0.05 }
  end,
  prepare = function(node)
    if node.options.bend and node.options.by then
      errors.raise(node, "give 'bend' or 'by', not both")
    end
    node.scalp, node.body = nil, nil
  end,
  evaluate = function(hair, options, node, seconds)
    options.bends = options.bend
    if seconds and node.inputs[1].posed then -- every frame shares the faces of the rest pose
      options.like = graph.data(node)
    end
    return task.await(core.instances(hair, options), node)
  end,
}

-- The section of a cord round a bunch of radius 1. Three turns of it make an elastic.
local CORD = {
  { 0.98, 0.12 },
  { 1.1, 0.12 },
  { 1.19, 0.06 },
  { 1.19, -0.06 },
  { 1.1, -0.12 },
  { 0.98, -0.12 },
}

op.define {
  name = "tie",
  doc = "Make an elastic round each bunch of gathered hair, as instances.",
  input = "hair",
  output = "mesh",
  options = {
    op.length("radius", { default = 0.012, min = 1e-5, max = 1, doc = "The radius of the bunch." }),
    op.length("at", {
      field = "strand",
      doc = "How far from the root it is; where `gather` tied the hair if absent.",
    }),
    op.text("by", { default = "bunch", doc = "The index attribute whose groups each get one." }),
    op.vector("color", { default = { 0.02, 0.02, 0.02 }, min = 0, max = 1, doc = "Linear RGB." }),
  },
  example = function(fixtures)
    return { fixtures.guides:gather { tail = 0.1 } }
  end,
  expand = function(hair, options)
    local radius, tied = options.radius, field.attribute "tie"
    local cord = lathe.call { profile = CORD, scale = { radius, radius, radius } }
    return instances.call(hair, {
      model = cord:tint { color = options.color },
      by = options.by,
      at = options.at or tied + 0.25 * radius,
      count = 3,
      spacing = 0.24 * radius,
      mask = options.at and 1 or tied:above(0),
    })
  end,
}

return op.define {
  name = "wear",
  doc = "Put instances on these strands as they are on others, as in `simulated:wear(groom.props)`.",
  input = { "hair", "mesh" },
  output = "mesh",
  example = function(fixtures)
    return { fixtures.moving, fixtures.guides:instances { model = fixtures.mesh, scale = 0.02 } }
  end,
  expand = function(hair, props)
    if props._node.op.role ~= "instances" then
      errors.raise(op.place(), "takes the result of instances, not %s", tostring(props))
    end
    return instances.call(hair, util.merge(props._node.options))
  end,
}
