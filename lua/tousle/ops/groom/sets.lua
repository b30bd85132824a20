-- Operators that change which strands there are, and named layers. A layer is the attribute
-- `layer_NAME`, 1 on its strands, so it travels through every operator and file.

local core = require "tousle.native"
local errors = require "tousle.errors"
local field = require "tousle.field"
local op = require "tousle.graph.op"
local readings = require "tousle.graph.readings"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local layer_name = op.type("string", function(option, value, path, place)
  if
    not op.check_one(op.text(option.name, {}), value, path, place):find("^[%w_]+$") or #value > 50
  then
    errors.raise(
      place,
      "a layer cannot be named %s; use up to 50 letters, digits and underscores",
      errors.describe(value)
    )
  end
  return value
end)

local MASK = op.number(
  "mask",
  { default = 1, field = "strand", doc = "Chooses the strands where it is at least 0.5." }
)

---@param hair any
---@return string[]
local function layers_of(hair)
  local names = {}
  for _, name in ipairs(util.sorted_keys(core.hair_info(hair).attributes)) do
    names[#names + 1] = name:match("^layer_(.+)")
  end
  return names
end

readings.define("hair", "layers()", "The names of its layers.", layers_of)

op.define {
  name = "layer",
  doc = 'Put strands in a named layer, as in `hair:layer "fringe"`, for `select` and `field.layer`.',
  input = "hair",
  options = { layer_name("layer", { required = true, doc = "The layer's name." }), MASK },
  adapt = function(given)
    given.layer, given[1] = given.layer or given[1], nil
    return given
  end,
  example = function(fixtures)
    return { fixtures.hair, layer = "top" }
  end,
  expand = function(hair, options)
    local inside = 1 - (field.layer(options.layer, 0):max(options.mask)):below(0.5)
    return hair:paint { attribute = "layer_" .. options.layer, value = inside, meaning = "index" }
  end,
}

op.define {
  name = "select",
  doc = "Keep some strands: by a field, by layer or by id.",
  input = "hair",
  options = {
    MASK,
    op.list("layer", layer_name("layer", {}), { doc = "A layer's name, or several." }),
    op.list(
      "ids",
      op.integer("id", { min = 0, max = 2 ^ 31 - 1 }),
      { doc = "The ids of the strands that it is limited to." }
    ),
    op.boolean("invert", { default = false, doc = "Keep the others instead." }),
    op.seed,
  },
  prepare = function(node)
    local options = node.options
    local inside
    for _, name in ipairs(options.layer or {}) do
      inside = field.layer(name, 0):max(inside or 0)
    end
    if inside then options.mask = inside * options.mask end
  end,
  evaluate = function(hair, options, node)
    for _, name in ipairs(options.layer or {}) do
      if not core.hair_info(hair).attributes["layer_" .. name] then
        errors.raise(node, "no layer '%s'; %s", name, errors.suggest(name, layers_of(hair)))
      end
    end
    return core.select(hair, options)
  end,
}

local join = op.define {
  name = "join",
  doc = "Two sets of strands as one.",
  input = { "hair", "hair" },
  hidden = true,
  evaluate = core.merge,
}

op.define {
  name = "merge",
  doc = "Add other hair, as in `hair:merge { brows, beard }`. Ids that would clash are renumbered.",
  input = "hair",
  options = {
    op.list("with", op.value("hair", "hair", {}), {
      required = true,
      doc = "The other hair. It may also be listed directly in the call's table.",
    }),
  },
  adapt = function(given)
    local others = {}
    for _, key in ipairs(util.sorted_keys(given)) do
      if type(key) == "number" and values.is_value(given[key]) then
        others[#others + 1], given[key] = given[key], nil
      end
    end
    given.with = given.with or others[1] and others
    return given
  end,
  example = function(fixtures)
    return { fixtures.hair, with = fixtures.guides }
  end,
  expand = function(hair, options)
    for _, other in ipairs(options.with) do
      hair = join.call(hair, other)
    end
    return hair
  end,
}

local MIRROR = {
  op.choice(
    "keep",
    { "left", "right", "both" },
    { default = "left", doc = "The character's side that is kept and copied." }
  ),
  op.length("x", {
    doc = "The X of the mirror plane. If absent it is the middle of the scalp, or 0 without "
      .. "a scalp.",
  }),
}

local reflect = op.define {
  name = "reflect",
  doc = "Strands and their reflections.",
  input = "hair",
  hidden = true,
  options = MIRROR,
  evaluate = function(hair, options)
    return core.mirror(hair, util.merge(options, { centred = not options.x }))
  end,
}

op.define {
  name = "mirror",
  doc = "Copy one side of the groom onto the other.",
  input = "hair",
  options = MIRROR,
  expand = function(hair, options)
    if hair._node.posed then
      errors.raise(op.place(), "works on hair at rest; mirror it before it is attached")
    end
    local both = reflect.call(hair, options)
    return hair._node.scalp and both:bind(hair._node.scalp.value) or both
  end,
}

return op.define {
  name = "duplicate",
  doc = "Turn each strand into a bundle of copies. Each bundle is a clump.",
  input = "hair",
  options = {
    op.integer("count", { default = 10, min = 1, max = 1e6, doc = "Strands in each bundle." }),
    op.length("radius", { default = 0.003, min = 0, field = true, doc = "Radius of a bundle." }),
    op.seed,
  },
  evaluate = core.duplicate,
}
