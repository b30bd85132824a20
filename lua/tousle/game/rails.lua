-- Moving cards with operators that move hair, by way of strands through their vertices.

local core = require "tousle.native"
local op = require "tousle.graph.op"

local rails = {}

local lay = op.define {
  name = "rails",
  doc = "Strands through the cards' vertices.",
  input = "cards",
  output = "hair",
  hidden = true,
  role = "rails",
  evaluate = core.cards_rails,
}

---@param name string
---@param poses boolean
---@return tousle.Operator
local function carrier(name, poses)
  return op.define {
    name = name,
    doc = "The cards on their rails, which have moved.",
    input = { "cards", "hair", "hair" },
    hidden = true,
    options = { op.value("body", "mesh", {}) },
    poses = poses,
    prepare = function(node)
      local moved = node.inputs[3]
      node.body = moved.body
      if not poses then node.scalp = moved.scalp end
    end,
    evaluate = function(cards, before, after, options)
      return core.cards_on_rails(cards, { rails = before, moved = after, body = options.body })
    end,
  }
end

local pose, refit = carrier("ride", true), carrier("refit", false)

---The cards, posed as `move` poses hair.
---@param cards tousle.Value
---@param move fun(hair: tousle.Value): tousle.Value
---@return tousle.Value
function rails.pose(cards, move)
  local rest = cards._node.posed and cards:rest() or cards
  local hair = lay.call(rest)
  return pose.call(rest, hair, move(hair))
end

---The cards, at rest on the body that `move` takes hair to.
---@param cards tousle.Value
---@param move fun(hair: tousle.Value): tousle.Value
---@return tousle.Value
function rails.refit(cards, move)
  local rest = cards._node.posed and cards:rest() or cards
  local hair = lay.call(rest)
  local moved = move(hair)
  local body = moved._node.body.value
  return refit.call(rest, hair, moved, { body = body._node.posed and body:rest() or body })
end

return rails
