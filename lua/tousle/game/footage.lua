-- Sampling moving cards: where the head is, and where the hair is as the head sees it.

local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.op"
local task = require "tousle.task"
local util = require "tousle.util"

local footage = {}

---Fitting runs at the rate that engines do, since spring bones depend on it.
footage.RATE = 60

local probes = op.define {
  name = "probes",
  doc = "Points that measure how the body moves.",
  input = "cards",
  output = "hair",
  hidden = true,
  quick = true,
  evaluate = core.cards_probes,
}

---The probes of some cards, riding on a body if there is one that moves.
---@param cards tousle.Value
---@param body? tousle.Node
---@return tousle.Node
function footage.probes(cards, body)
  local still = probes.call(cards:rest())
  return (body and body.posed and still:attach(body.value) or still)._node
end

---@class tousle.Shoot
---@field cards tousle.Node that move
---@field probes tousle.Node
---@field times number[]

---@param cards tousle.Value moving
---@param times number[]
---@return tousle.Shoot
function footage.shoot(cards, times)
  return { cards = cards._node, probes = footage.probes(cards, cards._node.body), times = times }
end

footage.FIT = op.list(
  "fit",
  op.value("hair", "hair", {}),
  { doc = "Simulated guides to move like: one take, or several." }
)
footage.SECONDS =
  op.seconds("seconds", { default = 3, min = 0.1, max = 60, doc = "Of each take, from its start." })

---Takes the hair to fit out of a node's options, as shoots of the cards following it.
---@param node tousle.Node
---@return tousle.Shoot[]
function footage.plan(node)
  local takes, input = node.options.fit or {}, node.inputs[1]
  node.options.fit, node.animated, node.posed, node.start =
    nil, input.animated, input.posed, input.start
  return util.map(takes, function(hair)
    if not hair._node.animated then
      errors.raise(node, "'fit' takes hair that moves, such as a simulation")
    end
    local times = {}
    for frame = 0, math.ceil(node.options.seconds * footage.RATE) do
      times[frame + 1] = hair._node.start + frame / footage.RATE
    end
    return footage.shoot(input.value:rest():follow(hair), times)
  end)
end

---All that some shoots depend on.
---@param shoots tousle.Shoot[]
---@return string
function footage.key(shoots)
  local keys = {}
  for _, shoot in ipairs(shoots) do
    for _, seconds in ipairs(shoot.times) do
      keys[#keys + 1] = graph.key(shoot.cards, seconds)
    end
  end
  return core.digest(table.concat(keys))
end

---The options that kernels take for footage.
---@param shoots tousle.Shoot[]
---@param place tousle.Place
---@return table with `glimpses`, `frames` and `step`
function footage.take(shoots, place)
  local glimpses = {}
  for _, shoot in ipairs(shoots) do
    task.loop(place.label or "fit", #shoot.times, function(index)
      local seconds = shoot.times[index]
      local posed, riding =
        graph.data(shoot.cards, seconds, false), graph.data(shoot.probes, seconds, false)
      glimpses[#glimpses + 1] =
        task.await(core.cards_glimpse(graph.data(shoot.cards), posed, riding), place)
    end)
  end
  return { glimpses = glimpses, frames = #shoots[1].times, step = 1 / footage.RATE }
end

return footage
