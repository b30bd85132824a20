-- Guides and groups as Unreal reads them: a guide has a flag, and drives only hair of its own group.

local core = require "tousle.native"
local field = require "tousle.field"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local paths = require "tousle.paths"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local groups = {}

---Unreal builds and draws each group separately, so more than this are not offered to it.
groups.MOST = 16

---@param hair any
---@param name string
---@param place tousle.Place
---@return any? values for each strand, the whole number in an attribute, if it has one
local function labels_of(hair, name, place)
  local attribute = core.hair_info(hair).attributes[name]
  if not attribute or attribute.components ~= 1 then return nil end
  return task.await(core.hair_array(hair, { name = name, labels = "real" }), place)
end

---How many strands have each whole number in an attribute.
---@param hair any
---@param name string
---@param place tousle.Place
---@return table<number, integer>
function groups.tally(hair, name, place)
  local counts, labels = {}, labels_of(hair, name, place)
  for _, label in ipairs(labels and core.values_list(labels) or {}) do
    counts[label] = (counts[label] or 0) + 1
  end
  return counts
end

---The attribute that marks the guides in some hair, if any does. `grow` keeps the id of a hair's
---nearest guide in `guide`, so that is a flag only if it is just 0 and 1, or is a 1 that was
---painted or read from Alembic.
---@param hair any
---@param node tousle.Node
---@return string?
function groups.flag_of(hair, node)
  if next(groups.tally(hair, "is_guide", node)) then return "is_guide" end
  local values = util.sorted_keys(groups.tally(hair, "guide", node))
  if #values == 0 or values[1] < 0 or values[#values] > 1 then return nil end
  local setter = graph.upstream(node, function(other)
    local is_alembic = other.file and paths.extension(other.file.path) == "abc"
    return other.op.role == "interpolate" or other.options.attribute == "guide" or is_alembic
  end)
  return (values[1] == 0 or setter and setter.op.role ~= "interpolate") and "guide" or nil
end

local regroup = op.define {
  name = "regroup",
  doc = "Guides, each in the group of the hair that grows nearest to it.",
  input = { "hair", "hair" },
  hidden = true,
  evaluate = function(guides, hair, _, node)
    local key = { "groups", graph.key(node.inputs[1]), graph.key(node.inputs[2]) }
    local nearest = graph.shared(key, function()
      local from = { from = hair, values = labels_of(hair, "group", node), nearest = 1 }
      return task.await(core.spread(graph.data(node.inputs[1]), from), node)
    end)
    return core.paint(guides, {
      attribute = "group",
      meaning = core.hair_info(hair).attributes.group.meaning,
      values = { task.now(core.field { kind = "values", data = nearest }, node) },
      mask = 1,
    })
  end,
}

local join = op.define {
  name = "join",
  doc = "Two sets of strands as one.",
  input = { "hair", "hair" },
  hidden = true,
  evaluate = core.join_pair,
}

---@param hair tousle.Value
---@param name string
---@param value integer
---@return tousle.Value
local function labelled(hair, name, value)
  return hair:paint { attribute = name, value = value, meaning = "index" }
end

---@param hair tousle.Value
---@return table<number, integer>
local function sizes_of(hair)
  return task.finish(function()
    return groups.tally(graph.data(hair._node), "group", hair._node)
  end)
end

---Some of one group's own strands, to guide it.
---@param hair tousle.Value
---@param group number
---@param count integer
---@return tousle.Value
local function picked(hair, group, count)
  local miss = field.attribute "group" - group
  local own = hair:rest():select({ mask = (miss * miss):below(0.25) }):guides { count = count }
  return hair:select {
    ids = task.finish(function()
      return core.hair_column(graph.data(own._node))
    end),
  }
end

---Hair followed by its guides, flagged, so that every group has both. Also gives the guides' number.
---@param hair tousle.Value
---@param guides tousle.Value
---@return tousle.Value
---@return integer
function groups.with_guides(hair, guides)
  local sizes, share = sizes_of(hair), guides:count() / hair:count()
  if next(sizes) then
    guides = regroup.call(guides, hair:rest())
    local guided, all = sizes_of(guides), util.sorted_keys(sizes)
    for _, group in ipairs(#all <= groups.MOST and all or {}) do
      if not guided[group] then
        guides =
          join.call(guides, picked(hair, group, math.max(math.ceil(sizes[group] * share), 3)))
      end
    end
  elseif next(sizes_of(guides)) then
    guides = labelled(guides, "group", 0)
  end
  local function flagged(value, flag)
    return labelled(labelled(value, "is_guide", flag), "guide", flag)
  end
  return join.call(flagged(hair, 0), flagged(guides, 1)), guides:count()
end

return groups
