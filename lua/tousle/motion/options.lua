-- The solver's options. Their defaults are the bare rod's; presets lay the rest over them.

local colliders = require "tousle.motion.colliders"
local errors = require "tousle.errors"
local field = require "tousle.field"
local op = require "tousle.graph.op"
local util = require "tousle.util"
local winds = require "tousle.motion.winds"

local options = {}

-- The hair from the root to just past the tie that `gather` leaves.
local TIED = field.arc():below(field.attribute("tie", { default = -1 }) + 0.01)

-- A tail is bonded softly, so that it swings and lands as one.
local TAIL = 0.03 * field.attribute("tie", { default = -1 }):above(-0.5) * (1 - TIED)

---@param name string
---@param default any
---@param range number[] least and most
---@param unit? string
---@param doc string
---@return tousle.Option
local function varying(name, default, range, unit, doc)
  return op.number(
    name,
    { default = default, min = range[1], max = range[2], unit = unit, field = true, doc = doc }
  )
end

---@param name string
---@param default any false if it is off unless given
---@param range number[]
---@param unit? string
---@param doc string
---@return tousle.Option
local function uniform(name, default, range, unit, doc)
  local option = varying(name, default, range, unit, doc)
  option.field, option.animated, option.optional = nil, true, default == false or nil
  return option
end

---@param name string
---@param members tousle.Option[]
---@param doc string
---@return tousle.Option
local function switch(name, members, doc)
  return op.group(name, members, { default = false, optional = true, doc = doc })
end

local GRAB = {
  op.list("during", op.seconds("time", {}), {
    required = true,
    doc = "When it closes, and when it has let go, as in { 1, 2.5 }.",
  }),
  op.seconds("ramp", { default = 0.1, min = 0, doc = "Time to take hold, and to let go." }),
  uniform("frequency", 12, { 0, 1000 }, "Hz", "How tightly the hair follows."),
  uniform("limit", 100, { 0, 1e6 }, nil, "The most force, in weights of the hair that it holds."),
}

local grab = op.type("grab", function(_, value, path, where)
  local kind =
    colliders.kind { [util.is_plain(value) and value.from and "from" or "center"] = true }
  local declared = { util.unpack(assert(kind).options) }
  for _, option in ipairs(GRAB) do
    declared[#declared + 1] = option
  end
  local checked = op.check(where, declared, value, path .. ".")
  local during = checked.during
  if #during < 1 or #during > 2 or during[1] >= (during[2] or math.huge) then
    errors.raise(where, "'%s.during' must be a time and a later one, like { 1, 2.5 }", path)
  end
  return checked
end)

local TELEPORT = {
  op.seconds("at", { required = true, doc = "Its time." }),
  op.boolean("reset", { default = false, doc = "Start again from the groom." }),
}

local teleport = op.type("teleport", function(_, value, path, where)
  return op.check(where, TELEPORT, util.is_plain(value) and value or { at = value }, path .. ".")
end)

-- Presets and groups are resolved before the options are checked.
local resolved = op.type("table", function(_, value)
  return value
end)

---What the hair is like and what acts on it: all that a preset or a group may set.
---@type tousle.Option[]
options.PHYSICS = {
  op.group("material", {
    varying("radius", 4e-5, { 1e-7, 1 }, "m", "The radius of one fibre, not of the clump."),
    varying("density", 1300, { 1, 1e5 }, "kg/m3", "The density of the fibre."),
    varying(
      "young",
      4e9,
      { 1e3, 1e13 },
      "Pa",
      "Young's modulus, which resists bending and stretching."
    ),
    varying("shear", 1e9, { 1e3, 1e13 }, "Pa", "The shear modulus, which resists twisting."),
  }, { default = true, doc = "The physical properties of a hair fibre." }),
  varying(
    "stiffness",
    1,
    { 1e-4, 1e7 },
    nil,
    "Multiplies the stiffness in bending and twisting, as gel does."
  ),
  varying(
    "bend_radius",
    0,
    { 0, 10 },
    "m",
    "Hair resists bends tighter than this strongly, so that it does not kink."
  ),
  varying(
    "springiness",
    1,
    { 0, 1000 },
    nil,
    "Multiplies the stretch of guides that have `curl_radius` and `curl_pitch` attributes."
  ),
  varying("damping", 0, { 0, 1e4 }, "1/s", "Slows motion relative to the root."),
  varying("viscosity", 0, { 0, 10 }, "s", "Damps bending and twisting, but not swinging."),
  varying(
    "rubbing",
    0,
    { 0, 100 },
    nil,
    "Dry friction within a lock, as a multiple of the hair's weight. It stops small "
      .. "motions and hardly affects large ones."
  ),
  op.vector("gravity", {
    default = { 0, -9.81, 0 },
    unit = "m/s2",
    min = -1e5,
    max = 1e5,
    animated = true,
    doc = "The acceleration of gravity.",
  }),
  op.number("hold_shape", {
    default = 0,
    min = 0,
    max = 1,
    field = "strand",
    doc = "True keeps the groom from sagging; a number from 0 to 1 supports that share of "
      .. "its weight.",
  }),
  switch("goal", {
    varying("frequency", 2, { 0, 1000 }, "Hz", "Strength of the spring."),
    uniform(
      "damping",
      0.5,
      { 0, 100 },
      nil,
      "The spring's damping ratio; at 1 it does not overshoot."
    ),
    uniform(
      "limit",
      100,
      { 0, 1e6 },
      nil,
      "The spring's greatest force, as a multiple of the hair's weight."
    ),
    op.value("target", "hair", { doc = "The hair to pull towards, if not the input." }),
  }, "A spring from each point to the input's shape."),
  varying(
    "pin",
    field.attribute("pin", { default = 0 }):max(TIED),
    { 0, 1 },
    nil,
    "Where this is 1, a point stays where the input has it. If absent, the `pin` "
      .. "attribute is used, and hair before its `tie` is pinned."
  ),
  varying(
    "bond",
    field.attribute("bond", { default = 0 }):max(TAIL),
    { 0, 1 },
    nil,
    "Binds nearby strands to each other for good. If absent, the `bond` attribute, and a soft bond past a `tie`."
  ),
  varying(
    "cohesion",
    0,
    { 0, 100 },
    nil,
    "The pull that keeps a lock together, in weights of the hair."
  ),
  varying(
    "wetness",
    0,
    { 0, 1 },
    nil,
    "At 1 the hair is soaked: it lies flat, ropes together, clings and darkens."
  ),
  switch("air", {
    uniform("density", 1.2, { 0, 2e4 }, "kg/m3", "Sets drag and buoyancy; water is 1000."),
    varying("drag", 1.2, { 0, 100 }, nil, "The drag coefficient; less for hair in a clump."),
  }, "The fluid around the hair."),
  op.list("wind", op.group("wind", winds.OPTIONS, {}), {
    default = {},
    optional = true,
    doc = "A wind, or a list of winds that add up.",
  }),
  uniform(
    "wind_shadow",
    0,
    { 0, 100 },
    nil,
    "Lets hair and colliders shelter the hair behind them from wind. Give true, or "
      .. "the hair's opacity."
  ),
  switch("collision", {
    varying(
      "margin",
      0.002,
      { 0, 1 },
      "m",
      "The gap to keep from colliders. It narrows near the root."
    ),
    varying(
      "thickness",
      nil,
      { 0, 1 },
      "m",
      "The radius of the lock that a guide stands for, added to the gap. If absent, the `thickness` attribute, or else a quarter of the guides' spacing."
    ),
    varying(
      "cling",
      0,
      { 0, 100 },
      nil,
      "The pull of a collider on hair that touches it, in weights of the hair."
    ),
    varying("friction", 0.3, { 0, 10 }, nil, "The coefficient of friction."),
  }, "How hair meets colliders."),
  colliders.list("the hair's body"),
  op.list("against", op.value("hair", "hair", {}), {
    default = {},
    doc = "Other moving hair of the same character, which this hair keeps out of and does not move.",
  }),
  switch("contact", {
    varying(
      "radius",
      nil,
      { 0, 1 },
      "m",
      "The radius of the clump that a guide represents; if absent, it follows the "
        .. "roots' spacing."
    ),
    uniform(
      "frequency",
      11,
      { 0, 1000 },
      "Hz",
      "The firmness of a contact spring, as a frequency. The time step limits it."
    ),
    uniform("friction", 0.3, { 0, 10 }, nil, "The coefficient of friction."),
    varying(
      "stiction",
      0.1,
      { 0, 1000 },
      nil,
      "The pull that a contact withstands, as a multiple of the hair's weight."
    ),
    varying("break_distance", 0.003, { 0, 1 }, "m", "How far clumps part before a link breaks."),
    uniform(
      "break_speed",
      1,
      { 1e-3, 1000 },
      "m/s",
      "The relative speed above which clumps do not stick."
    ),
    uniform(
      "fade_speed",
      false,
      { 1e-3, 1000 },
      "m/s",
      "The speed relative to the head at which contact is half as strong."
    ),
    uniform(
      "stick_time",
      0.1,
      { 0, 1e4 },
      "s",
      "How long clumps must touch before they stick fully."
    ),
    uniform("lifetime", false, { 1e-3, 1e6 }, "s", "Age at which a link stops sticking."),
  }, "Hair-on-hair contact, as springs between guides that repel, stick and break."),
  op.group("sleep", {
    op.seconds(
      "after",
      { default = 2, min = 0, max = 1e6, doc = "The undisturbed time before it starts." }
    ),
    op.seconds(
      "ramp",
      { default = 2, min = 1e-3, max = 1e6, doc = "The time that falling asleep takes." }
    ),
  }, {
    default = true,
    optional = true,
    doc = "Holds slow hair still once nothing has disturbed it for a while; false keeps it awake.",
  }),
  op.list("grabs", grab("grab", {}), {
    default = {},
    doc = "Moving balls or capsules that catch the hair inside them, carry it, and let go.",
  }),
  op.seconds("step", { default = 1 / 240, min = 1e-5, max = 1, doc = "The solver's time step." }),
}

options.PRESET = resolved("preset", {
  doc = "A preset's name, or a table of these options. The other options override it. It "
    .. "is Medium if absent, and false uses none.",
})
options.GROUPS = resolved("groups", {
  doc = 'Presets or options by the number in the `group` attribute, as in { [2] = "Tight" }.',
})

---When a simulation starts, and from what.
---@type tousle.Option[]
options.SHOT = {
  op.seconds("start", {
    min = -1e6,
    max = 1e6,
    doc = "The start time. If absent it is 0, or the time at which `from` ended.",
  }),
  op.seconds("preroll", {
    default = 0,
    min = 0,
    max = 1000,
    doc = "Time before the start to ease from the groom pose, or from that of `from`.",
  }),
  op.list("teleports", teleport("teleport", {}), {
    default = {},
    doc = "Times at which the body jumps, as at a cut. The hair jumps with it; { at = 2, "
      .. "reset = true } also resets the hair.",
  }),
  op.value("from", "state", { doc = "A state to continue from, or the path of a saved one." }),
}

return options
