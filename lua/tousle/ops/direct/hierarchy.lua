-- Making and editing a hierarchy. It is found once, at rest, and handed to each frame by id.

local choice = require "tousle.motion.choice"
local core = require "tousle.native"
local errors = require "tousle.errors"
local fix = require "tousle.motion.fix"
local op = require "tousle.graph.op"
local readings = require "tousle.graph.readings"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local adopt = op.define {
  name = "adopt",
  doc = "Takes the levels of the same strands elsewhere.",
  input = { "hair", "hair" },
  hidden = true,
  evaluate = function(hair, source, _, node)
    return core.adopt_levels(
      hair,
      source,
      { source_name = fix.name_of(node.source or node.inputs[2]) }
    )
  end,
}

---@param hair tousle.Value
---@return tousle.Value
local function at_rest(hair)
  return (hair._node.posed or hair._node.animated) and hair:rest() or hair
end

---@param hair tousle.Value
---@param edit fun(still: tousle.Value): tousle.Value
---@return tousle.Value
local function restructure(hair, edit)
  local still = at_rest(hair)
  return still == hair and edit(hair) or adopt.call(hair, edit(still))
end

---@param name string
---@param default integer
---@param doc string
---@return tousle.Option
local function count_option(name, default, doc)
  return op.integer(name, { default = default, min = 1, max = 256, doc = doc })
end

local MAP = op.value("map", "image", { doc = "A clump map: each flat colour is one group." })
local BY =
  op.text("by", { doc = "An index attribute, such as 'region', whose values are the groups." })
local AT = op.list("at", op.vector("at", { unit = "m" }), {
  doc = "Points at rest; each gathers the roots nearest to it into one group.",
})

local SHAPE = op.number("shape", {
  default = 1,
  min = 0,
  max = 10,
  doc = "How much a strand's direction counts in clustering, beside its root.",
})

local SPLITTING = {
  count_option("count", 4, "The number of children of each group."),
  AT,
  MAP,
  BY,
  SHAPE,
  choice.IDS,
}

local split = op.define {
  name = "subdivide",
  doc = "Adds a level.",
  input = "hair",
  hidden = true,
  lapses = true,
  options = { op.boolean("afresh", {}), util.unpack(SPLITTING) },
  prepare = function(node)
    local options = node.options
    if (options.at and 1 or 0) + (options.map and 1 or 0) + (options.by and 1 or 0) > 1 then
      errors.raise(node, "give only one of 'at', 'map' and 'by'")
    end
    options.at = choice.flat(options.at)
  end,
  evaluate = core.subdivide,
}

op.define {
  name = "subdivide",
  doc = "Split the finest groups or tubes into children, one level deeper. Others get one child.",
  input = "hair",
  options = SPLITTING,
  expand = function(hair, options)
    return restructure(hair, function(still)
      return split.call(still, options)
    end)
  end,
}

op.define {
  name = "hierarchy",
  doc = "Cluster the hair into levels of groups, in place of any hierarchy that it has.",
  input = "hair",
  options = {
    op.integer("levels", {
      min = 1,
      max = choice.MOST_LEVELS,
      doc = "The number of levels. If absent it is 3, or 1 when `at`, `map` or `by` defines "
        .. "the first level.",
    }),
    count_option("count", 4, "The number of groups at level 1."),
    count_option("children", 4, "The number of children that each group splits into."),
    AT,
    MAP,
    BY,
    SHAPE,
    op.value(
      "from",
      "hair",
      { doc = "Copy the hierarchy from another version of the same groom instead." }
    ),
  },
  expand = function(hair, options)
    if options.from then
      local adopted = adopt.call(hair, at_rest(options.from))
      adopted._node.source = options.from._node
      return adopted
    end
    local levels = options.levels or (options.at or options.map or options.by) and 1 or 3
    local finer = { count = options.children, shape = options.shape }
    options.afresh, options.levels, options.children = true, nil, nil
    return restructure(hair, function(tree)
      for level = 1, levels do
        tree = split.call(tree, level == 1 and options or finer)
      end
      return tree
    end)
  end,
}

local regroup = op.define {
  name = "regroup",
  doc = "Gives strands another parent.",
  input = "hair",
  hidden = true,
  lapses = true,
  options = {
    choice.LEVEL,
    op.integer("chosen_level", {}),
    op.list("chosen_id", op.integer("id", {}), {}),
    op.integer("parent", {}),
    op.boolean("insert", {}),
    op.boolean("orphan", {}),
    op.boolean("must_exist", {}),
    choice.STRANDS,
  },
  evaluate = core.regroup,
}

---@param hair tousle.Value
---@param options table
---@return tousle.Value
local function regrouped(hair, options)
  return restructure(hair, function(still)
    return regroup.call(still, options)
  end)
end

op.define {
  name = "group",
  doc = "Group the strands where `mask` is at least 0.5 under one parent in the hierarchy.",
  input = "hair",
  options = {
    choice.STRANDS,
    choice.level("The parent's level; at most one past the finest.", 1),
    choice.id("id", { doc = "The parent's id, new or not; the next unused one if absent." }),
    op.boolean("insert", { default = false, doc = "Make a new level here, above the old one." }),
  },
  expand = function(hair, o)
    return regrouped(hair, { mask = o.mask, level = o.level, parent = o.id, insert = o.insert })
  end,
}

op.define {
  name = "reparent",
  doc = "Move groups, with all that is under them, to another parent.",
  input = "hair",
  options = {
    op.integer(
      "level",
      { default = 2, min = 2, max = choice.MOST_LEVELS, doc = "The groups' level." }
    ),
    choice.IDS,
    choice.id(
      "parent",
      { required = true, doc = "The id of their new parent, one level coarser." }
    ),
  },
  expand = function(hair, o)
    return regrouped(hair, {
      chosen_level = o.level,
      chosen_id = o.id,
      level = o.level - 1,
      parent = o.parent,
      must_exist = true,
    })
  end,
  example = function(fixtures)
    return { fixtures.moving:hierarchy {}, id = 1, parent = 2 }
  end,
}

op.define {
  name = "ungroup",
  doc = "Remove strands from their groups at one level, so that edits at that level leave "
    .. "them alone.",
  input = "hair",
  options = { choice.level("The parents' level.", 1), choice.IDS, choice.STRANDS },
  expand = function(hair, o)
    return regrouped(
      hair,
      { chosen_level = o.level, chosen_id = o.id, mask = o.mask, level = o.level, orphan = true }
    )
  end,
  example = function(fixtures)
    return { fixtures.moving:hierarchy {}, id = 1 }
  end,
}

readings.define(
  "hair",
  "levels()",
  "For each level, its groups by rising id: `{ id, parent, strands, root, tip }`.",
  function(hair, place)
    local levels, attributes = {}, core.hair_info(hair).attributes
    while (attributes["level" .. #levels + 1] or {}).meaning == "index" do
      local controls = task.await(core.controls(hair, { level = #levels + 1, points = 2 }), place)
      local groups = {}
      for index = 1, core.hair_info(controls).strands do
        local control = core.hair_strand(controls, index)
        local parent = control.attributes["level" .. #levels]
        groups[index] = {
          id = control.id,
          parent = parent ~= 0 and parent or nil,
          strands = control.attributes.strands,
          root = control.points[1],
          tip = control.points[2],
        }
      end
      levels[#levels + 1] = groups
    end
    return levels
  end
)

return { AT = AT, MAP = MAP }
