-- What water does to the guides.

local core = require "tousle.native"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local terms = require "tousle.field.terms"
local values = require "tousle.graph.values"

local wetness = {}

-- By the core's name for each field: the factor by which soaking multiplies it, and what it adds.
local SOAKED = {
  density = { times = 1.3 },
  young = { times = 0.5 },
  shear = { times = 0.25 },
  damping = { plus = 1.5 },
  drag = { times = 0.5 }, -- a rope meets less air than its hairs would apart
  goal = { times = 0.4 },
  slump = { plus = 0.85 },
  cling = { plus = 1.5 },
  friction = { plus = 0.2 },
  thickness = { times = 0.4 },
  contact_radius = { times = 0.4 },
  cohesion = { plus = 2 },
  slack = { times = 0.3 },
}

---Changes the fields of dry hair into those of hair that is this wet.
---@param fields table<string, any>
---@param amount any a number, a field, keys or a function of seconds
function wetness.soak(fields, amount)
  if amount == 0 then return end
  amount = terms.from(amount):clamp(0, 1)
  for name, change in pairs(SOAKED) do
    fields[name] = change.times and fields[name] * (1 + (change.times - 1) * amount)
      or fields[name] + change.plus * amount
  end
end

---@param node tousle.Node
---@return boolean
local function is_wet(node)
  return node.wetness ~= nil
end

local inherited = op.define {
  name = "wet",
  doc = "Hair with the wetness of its nearest guides.",
  input = { "hair", "hair" },
  hidden = true,
  -- The wetness is on the simulation's clock, which `node.source` may since have changed.
  retime = function(node, seconds)
    local guides = node.source
    while not is_wet(guides) do
      if guides.op.passes then seconds = select(2, guides.op.passes(guides, seconds)) or seconds end
      guides = guides.inputs[1]
    end
    return seconds
  end,
  evaluate = core.wetness_from,
}

---Hair with the attribute `wetness` of some moving guides, or nil if those are dry. Their source has
---it as the option of `simulate`, or from a file as hair that has the attribute.
---@param hair tousle.Node
---@param guides tousle.Node
---@return tousle.Node?
function wetness.marked(hair, guides)
  local source = graph.upstream(guides, is_wet)
  if not source or not guides.posed then return nil end
  local painted = values.is_value(source.wetness) and source.wetness
    or guides.value:rest():paint { attribute = "wetness", value = source.wetness }
  local marked = inherited.call(hair.value, painted)._node
  marked.source = guides
  return marked
end

return wetness
