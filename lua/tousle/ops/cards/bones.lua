-- `bones` and `springs`: a rig for cards, under the character's own skeleton.

local chains = require "tousle.game.chains"
local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local readings = require "tousle.graph.readings"
local skeleton = require "tousle.game.skeleton"
local skin = require "tousle.game.skin"
local takes = require "tousle.game.takes"
local util = require "tousle.util"

local MOST_JOINTS, MOST_COLLIDERS, FITTED_COLLIDERS = 32, 32, 4
local HUMAN_HEAD = 0.09 -- metres of radius, for which the hit radii below are right
local HIT_RADIUS, MOST_FITTED_RADIUS = 0.01, 0.05

---@param node tousle.Node
local function at_rest(node)
  if node.inputs[1].posed then
    errors.raise(node, "these cards are moving; do this before they are made to move")
  end
end

---@param place tousle.Place
---@param kind string
---@param name string
---@param known table<string, any>
local function check_name(place, kind, name, known)
  if known[name] then return end
  local hint = next(known) and errors.suggest(name, util.sorted_keys(known)) or "none has a name"
  errors.raise(place, "no %s '%s'; %s", kind, name, hint)
end

local CHAIN = op.group("chain", {
  op.text("name", { doc = "Names its bones, as in hair_NAME_1, and lets `springs` find it." }),
  op.list("layer", op.text("layer", {}), {
    doc = "The layers whose cards it holds; if absent, any long cards on the scalp.",
  }),
  op.number("mask", {
    min = 0,
    max = 1,
    field = "strand",
    doc = "It holds only the cards at whose tips this is over a half.",
  }),
  op.list("points", op.vector("point", { unit = "m" }), {
    doc = "Its joints at rest, from root to tip; if absent, it runs down the middle of its cards.",
  }),
  op.integer(
    "count",
    { default = 1, min = 1, max = 500, doc = "How many chains share the cards." }
  ),
  op.integer("joints", {
    min = 2,
    max = MOST_JOINTS,
    doc = "The joints in each, counting its tip; chosen by its length if absent.",
  }),
  op.length("reach", {
    min = 0,
    doc = "Cards that are further from it stay on the head; chosen by their spread if absent.",
  }),
  op.text("joint", { doc = "The character's joint that it hangs from, if not the usual one." }),
}, {})

---@param node tousle.Node
local function check_chains(node)
  local seen = {}
  for _, group in ipairs(node.options.chains or {}) do
    local name, points = group.name, group.points
    if name and (seen[name] or not name:find("^%a[%w_]*$") or #name > 40) then
      errors.raise(node, "a chain cannot be named '%s'; give each its own short word", name)
    elseif points and (#points < 2 or #points > MOST_JOINTS or group.count > 1) then
      errors.raise(node, "'points' makes one chain, of 2 to %d points", MOST_JOINTS)
    end
    seen[name or false] = true
  end
end

op.define {
  name = "bones",
  doc = "Give cards skin weights, and chains of bones under the character's own skeleton.",
  input = "cards",
  role = "bones",
  version = 2,
  options = {
    op.integer("count", {
      default = 48,
      min = 0,
      max = 1000,
      doc = "The most bones to make, counting the joints at the tips. With 0, all the cards ride "
        .. "on the character's own joints.",
    }),
    op.text("joint", {
      doc = "The character's joint that the chains hang from; if absent, the one that moves "
        .. "the crown of the head.",
    }),
    op.list("chains", CHAIN, {
      doc = "The chains to make, or their number. If absent, as many as `count` allows.",
    }),
    op.list("skin", op.text("layer", {}), {
      doc = "More layers that take only the skin's weights, as beards, brows and fur do.",
    }),
  },
  adapt = function(given)
    if type(given.chains) == "number" then given.chains = { count = given.chains } end
    return given
  end,
  prepare = function(node)
    at_rest(node)
    check_chains(node)
  end,
  evaluate = function(cards, options, node)
    local known, rig, spines =
      core.cards_info(cards).layers, core.cards_rig(cards), core.cards_spines(cards)
    for _, group in ipairs { { layer = options.skin }, util.unpack(options.chains or {}) } do
      for _, name in ipairs(group.layer or {}) do
        check_name(node, "layer", name, known)
      end
    end
    local riders = skin.wearer(node.body, node):riders(spines, rig, options.skin)
    return core.cards_bones(cards, chains.lay(spines, riders, options, rig.radius, node))
  end,
}

local end_point = op.type("vector or joint", function(_, value, path, place)
  return op.check_one(
    type(value) == "string" and op.text(path, {}) or op.vector(path, {}),
    value,
    path,
    place
  )
end, "m")

local COLLIDER = op.group("collider", {
  end_point("center", { doc = "The middle of a ball: a point at rest, or a joint." }),
  end_point("from", { doc = "One end of a capsule, likewise." }),
  end_point("to", { doc = "Its other end." }),
  op.length("radius", { required = true, min = 0, max = 1e4, doc = "Its radius." }),
  op.text("joint", {
    doc = "The joint that carries it; if absent, the one that `center` or `from` names, or that "
      .. "moves the nearest skin.",
  }),
}, {})

local collide = op.define {
  name = "colliders",
  doc = "Cards with an artist's own capsules.",
  input = "cards",
  hidden = true,
  options = { op.list("given", op.number("number", {}), {}), op.integer("fitted", {}) },
  prepare = at_rest,
  evaluate = core.cards_capsules,
}

---@param cards tousle.Value
---@param name string
---@return number[]
local function joint_at(cards, name)
  local body = cards._node.body
  if not body then errors.raise(op.place(), "these cards have no body with a joint '%s'", name) end
  return assert(body).value:joint(name).pivot
end

---@param cards tousle.Value
---@param options table
---@return tousle.Value
local function with_colliders(cards, options)
  if #options.colliders > MOST_COLLIDERS then
    errors.raise(op.place(), "takes up to %d colliders, not %d", MOST_COLLIDERS, #options.colliders)
  end
  local given = {}
  for _, shape in ipairs(options.colliders) do
    local from, to = shape.center or shape.from, shape.center or shape.to
    if not (from and to) or shape.center and (shape.from or shape.to) then
      errors.raise(op.place(), "a collider is { center, radius } or { from, to, radius }")
    end
    shape.joint = shape.joint or type(from) == "string" and from or nil
    for _, point in ipairs { from, to, { shape.radius } } do
      for _, number in ipairs(type(point) == "string" and joint_at(cards, point) or point) do
        given[#given + 1] = number
      end
    end
  end
  return collide.call(cards, { given = given, fitted = options.body and FITTED_COLLIDERS or 0 })
end

---@param defaults table<string, number>
---@param when string
---@return tousle.Option[]
local function settings(defaults, when)
  local function setting(make, name, max, doc)
    return make(name, { default = defaults[name], min = 0, max = max, doc = doc .. when })
  end
  return {
    setting(op.number, "stiffness", 1000, "The pull towards the rest pose"),
    setting(op.number, "drag", 1, "The share of speed lost in each frame"),
    setting(op.number, "gravity", 1000, "The pull downwards"),
  }
end

local RADIUS = op.length("radius", {
  min = 0,
  max = 100,
  doc = "The most by which joints keep clear of colliders; in proportion to the head if absent.",
})

local SPRINGS = {
  takes.FIT,
  takes.SECONDS,
  op.list(
    "chains",
    op.group("chain", {
      op.text("name", { required = true, doc = "The name that `bones` gave it." }),
      RADIUS,
      util.unpack(settings({}, ".")),
    }, {}),
    { default = {}, doc = "Chains that have settings of their own, and are not fitted." }
  ),
  op.list("colliders", COLLIDER, { doc = "Your own balls and capsules, in place of fitted ones." }),
  op.boolean("body", {
    default = false,
    doc = "Whether to fit capsules to the body as well as having `colliders`.",
  }),
  op.text("center", {
    doc = "A joint above the chains, such as the root, whose own motion does not swing them.",
  }),
  RADIUS,
  util.unpack(settings({ stiffness = 1, drag = 0.5, gravity = 0 }, ", when there is no `fit`.")),
}

---The numbers of `core.cards_springs` for each chain.
---@param rig table
---@param options table
---@param node tousle.Node
---@return number[]
local function chain_settings(rig, options, node)
  local numbers, names, own = {}, {}, {}
  for _, chain in ipairs(rig.chains) do
    if chain.name then names[chain.name] = true end
  end
  for _, chain in ipairs(options.chains) do
    check_name(node, "chain", chain.name, names)
    own[chain.name] = chain
  end
  for _, chain in ipairs(rig.chains) do
    local given = own[chain.name] or {}
    local fits = #node.shoots > 0 and not own[chain.name]
    for _, name in ipairs { "stiffness", "drag", "gravity" } do
      numbers[#numbers + 1] = given[name] or options[name]
    end
    local usual = (fits and MOST_FITTED_RADIUS or HIT_RADIUS) * rig.radius / HUMAN_HEAD
    numbers[#numbers + 1] = given.radius or options.radius or usual
    numbers[#numbers + 1] = fits and 1 or 0
  end
  return numbers
end

local sprung = op.define {
  name = "springs",
  doc = "Settings for each bone.",
  input = "cards",
  hidden = true,
  role = "springs",
  version = 2,
  options = SPRINGS,
  prepare = function(node)
    at_rest(node)
    node.shoots = takes.plan(node)
  end,
  extra_key = function(node)
    return takes.key(node.shoots)
  end,
  evaluate = function(cards, options, node)
    local rig = skeleton.rig(node.inputs[1])
    if #rig.chains == 0 then
      if graph.upstream(node, "bones") then return cards end -- all the hair is too short for any
      errors.raise(node, "these cards have no bones; call cards:bones {} first")
    end
    local job = #node.shoots > 0 and takes.take(node.shoots, node) or {}
    job.springs, job.size = chain_settings(rig, options, node), rig.radius / HUMAN_HEAD
    job.centers = job.samples and options.center and takes.steps_of(node.shoots, options.center)
    return core.cards_springs(cards, job)
  end,
}

op.define {
  name = "springs",
  doc = "Turn the cards' bones into spring bones, fitted to a simulation or set by hand.",
  example = function(fixtures)
    return { fixtures.cards:bones { count = 6 }, fit = fixtures.moving, seconds = 0.2 }
  end,
  input = "cards",
  options = SPRINGS,
  expand = function(cards, options)
    if options.center then joint_at(cards, options.center) end
    return sprung.call(options.colliders and with_colliders(cards, options) or cards, options)
  end,
}

readings.define(
  "cards",
  "rig()",
  "`{ chains, capsules, joint, center, error, default_error }` at rest. A chain has any `name`, and "
    .. "lists its joints, each `{ position, stiffness, drag, gravity, radius }`; the errors are "
    .. "those of fitted springs.",
  function(_, _, value)
    return skeleton.rig(value._node)
  end
)
