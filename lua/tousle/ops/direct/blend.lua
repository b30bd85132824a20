-- `blend`. Several inputs become a cascade of pairs, weighted so that each has its share.

local core = require "tousle.native"
local errors = require "tousle.errors"
local fix = require "tousle.motion.fix"
local op = require "tousle.graph.op"
local terms = require "tousle.field.terms"
local util = require "tousle.util"

local WEIGHT = op.number("weight", { min = 0, max = 1, field = true })
local SPACE = op.choice("space", { "world", "roots" }, {
  default = "world",
  doc = 'With "roots", the other shapes are carried onto the roots of this hair first.',
})

local pair = fix.define {
  name = "blend",
  doc = "Blends two animations.",
  input = { "hair", "hair" },
  hidden = true,
  options = { WEIGHT, fix.MODE, SPACE },
  evaluate = function(hair, other, options, node)
    options.other_name = fix.name_of(node.inputs[2])
    return core.blend(hair, other, options)
  end,
}

---Numbers and keys stay numbers, so that a weight of exactly 0 or 1 costs nothing.
---@param weights any[]
---@param formula fun(weights: any[], max: function): any
---@return any
local function derive(weights, formula)
  local timed = false
  for _, weight in ipairs(weights) do
    if terms.is_field(weight) then
      local fields = util.map(weights, function(part)
        return terms.from(part)
      end)
      return formula(fields, weight.max)
    end
    timed = timed or type(weight) == "function"
  end
  local function at(seconds)
    local now = util.map(weights, function(weight)
      return type(weight) == "function" and weight(seconds) or weight
    end)
    return formula(now, math.max)
  end
  return timed and at or at(0)
end

---The weight with which one input joins the blend of all before it.
---@param weights any[]
---@param index integer
---@return any
local function step_weight(weights, index)
  if #weights == 1 then return weights[1] end
  return derive(weights, function(shares, max)
    local so_far, left = shares[1], 1 - shares[1]
    for later = 2, #shares do
      so_far, left = later <= index and so_far + shares[later] or so_far, left - shares[later]
    end
    return shares[index] / max(max(left, 0) + so_far, 1e-9)
  end)
end

return op.define {
  name = "blend",
  doc = "Blend towards one or more other animations of the same hair, matched by strand id.",
  input = { "hair", "hair" },
  options = {
    op.list("weight", WEIGHT, {
      doc = "The weight of each other input: 0 gives this hair, and 1 the other. All inputs "
        .. "weigh the same if absent.",
    }),
    fix.MODE,
    SPACE,
    op.list("with", op.value("input", "hair", {}), {
      doc = "Further inputs, which may simply be listed after the first.",
    }),
    op.mask,
  },
  adapt = function(given)
    for _, key in ipairs(util.sorted_keys(given)) do
      if type(key) == "number" and type(given[key]) == "table" then
        given.with = given.with or {}
        table.insert(given.with, given[key])
        given[key] = nil
      end
    end
    return given
  end,
  expand = function(hair, first, options)
    local others = { first, util.unpack(options.with or {}) }
    local weights = options.weight
      or util.map(others, function()
        return 1 / (#others + 1)
      end)
    if #weights ~= #others then
      errors.raise(op.place(), "'weight' needs one value for each of the %d other inputs", #others)
    end
    for index, weight in ipairs(weights) do
      weights[index] = derive({ weight, options.mask }, function(both)
        return both[1] * both[2]
      end)
    end
    for index, other in ipairs(others) do
      local weight = step_weight(weights, index)
      hair = pair.call(hair, other, { weight = weight, mode = options.mode, space = options.space })
    end
    return hair
  end,
  example = function(fixtures)
    return { fixtures.moving, fixtures.moving:scraggle { amount = 0.01 }, weight = 0.3 }
  end,
}
