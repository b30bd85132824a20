-- `sculpt` and `offset`, which share one deformer. `sculpt` keeps lengths, and `offset` may
-- stretch.

local choice = require "tousle.motion.choice"
local colliders = require "tousle.motion.colliders"
local core = require "tousle.native"
local errors = require "tousle.errors"
local fix = require "tousle.motion.fix"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local EDITS = {
  choice.LEVEL,
  choice.IDS,
  op.vector("tip", {
    default = { 0, 0, 0 },
    unit = "m",
    min = -1e4,
    max = 1e4,
    animated = true,
    doc = "How far the control's tip moves.",
  }),
  op.list("move", op.vector("move", { unit = "m", min = -1e4, max = 1e4, animated = true }), {
    doc = "Shifts of evenly spaced points of the control; the last is the tip's.",
  }),
  op.number("scale", {
    default = 1,
    min = 0,
    max = 1000,
    field = true,
    doc = "Widens or narrows the group about its control.",
  }),
  op.angle(
    "roll",
    { default = 0, min = -1e5, max = 1e5, field = true, doc = "Turns the group about its control." }
  ),
  op.number("from", {
    default = 0,
    min = 0,
    max = 0.95,
    doc = "The fraction of the control, from its root, that stays still.",
  }),
  op.choice("space", { "roots", "world" }, {
    default = "roots",
    doc = "Whether the edit is given at rest and turns with the roots, or is fixed in the world.",
  }),
  op.boolean("abreast", {
    default = false,
    doc = "Move each point with the part of the control that is beside it, which suits tied "
      .. "or layered hair.",
  }),
  op.mask,
}

---@param hair any
---@param options table
---@param node tousle.Node
---@return any
local function evaluate(hair, options, node)
  options.move, options.keep_length = choice.flat(options.move), options.keep_length ~= false
  options.to_name = node.options.to and fix.name_of(node.options.to._node)
  return core.sculpt(hair, options)
end

fix.define {
  name = "offset",
  doc = "Shift, swell or roll hair through a simple average curve that follows its motion.",
  input = "hair",
  lapses = true,
  options = {
    op.integer(
      "points",
      { default = 8, min = 2, max = 1024, doc = "Points in the average curve." }
    ),
    op.boolean(
      "keep_length",
      { default = false, doc = "Bend the hair towards the offset, and never stretch it." }
    ),
    util.unpack(EDITS),
  },
  prepare = choice.prepare,
  evaluate = evaluate,
  example = function(fixtures)
    return { fixtures.moving, tip = { 0, 0.02, 0 }, scale = 1.2 }
  end,
}

-- A mesh that holds more than this share of a groom's points only carries it, and is not a body.
local BURIED = 0.2

---What sculpted hair stays out of: those given, or else its body and all else that it has met.
---@param node tousle.Node
---@param seconds? number
---@param with_body boolean
---@return tousle.Met[]
local function barriers(node, seconds, with_body)
  local given = node.options.colliders
  if given ~= nil then return colliders.at(node, given or {}, seconds) end
  local list = seconds and colliders.met(node.inputs[1], seconds) or {}
  if node.body and with_body then
    table.insert(list, 1, { shape = { mesh = node.body.value }, seconds = seconds })
  end
  return list
end

---@param node tousle.Node
---@return boolean
local function is_outside(node)
  local hair, body = node.inputs[1], node.body
  if not body or node.options.colliders ~= nil then return false end
  return graph.shared({ "buried", graph.key(hair), graph.key(body) }, function()
    local collider = colliders.data(node, { { shape = { mesh = body.value } } }, hair)[1]
    return task.await(core.inspect_inside(graph.data(hair), collider), node)
  end).amount < BURIED
end

return fix.define {
  name = "sculpt",
  doc = "Pose the control curves of a level. Strands keep their lengths and places around them, "
    .. "and stay out of the body.",
  input = "hair",
  lapses = true,
  options = {
    op.value(
      "to",
      "hair",
      { doc = "A shape for the controls to take: a sketched list of points, or edited controls." }
    ),
    colliders.list("the hair's body, and those that it has met,"),
    op.length("margin", {
      default = 0.001,
      min = 0,
      max = 0.1,
      doc = "The gap to keep from colliders, less near the root.",
    }),
    util.unpack(EDITS),
  },
  adapt = function(given, place)
    if not util.is_plain(given.to) then return given end
    local points = op.check_one(op.list("to", op.vector("to", {}), {}), given.to, "to", place)
    if #points < 2 then errors.raise(place, "'to' needs at least two points") end
    given.to = require("tousle.graph.literal").hair { points }
    return given
  end,
  prepare = choice.prepare,
  extra_key = function(node, seconds)
    return graph.key(node.inputs[1]) .. colliders.key(node, barriers(node, seconds, true))
  end,
  evaluate = function(hair, options, node, seconds)
    options.colliders =
      colliders.data(node, barriers(node, seconds, is_outside(node)), node.inputs[1])
    return evaluate(hair, options, node)
  end,
  example = function(fixtures)
    return { fixtures.moving:hierarchy {}, level = 2, tip = { 0.02, 0.02, 0 } }
  end,
}
