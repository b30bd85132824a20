-- Samples moving cards: the head's pose, and the hair's position relative to the head.

local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local maths = require "tousle.game.maths"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local takes = {}

---Fitting runs at the rate that engines do, since spring bones depend on it.
takes.RATE = 60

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
function takes.probes(cards, body)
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
function takes.shoot(cards, times)
  return { cards = cards._node, probes = takes.probes(cards, cards._node.body), times = times }
end

takes.FIT = op.list(
  "fit",
  op.value("hair", "hair", {}),
  { doc = "Simulated guides whose motion is to be matched: one simulation, or a list of them." }
)
takes.SECONDS = op.seconds("seconds", {
  default = 3,
  min = 0.1,
  max = 60,
  doc = "How much of each simulation in `fit` to use, from its start.",
})

---Takes the hair to fit out of a node's options, as shoots of the cards following it.
---@param node tousle.Node
---@return tousle.Shoot[]
function takes.plan(node)
  local fitted, input = node.options.fit or {}, node.inputs[1]
  node.options.fit, node.animated, node.posed, node.start =
    nil, input.animated, input.posed, input.start
  return util.map(fitted, function(hair)
    if not hair._node.animated then
      errors.raise(node, "'fit' takes hair that moves, such as a simulation")
    end
    local times = {}
    for frame = 0, math.ceil(node.options.seconds * takes.RATE) do
      times[frame + 1] = hair._node.start + frame / takes.RATE
    end
    return takes.shoot(input.value:rest():follow(hair), times)
  end)
end

---All that some shoots depend on.
---@param shoots tousle.Shoot[]
---@return string
function takes.key(shoots)
  local keys = {}
  for _, shoot in ipairs(shoots) do
    for _, seconds in ipairs(shoot.times) do
      keys[#keys + 1] = graph.key(shoot.cards, seconds)
    end
  end
  return core.digest(table.concat(keys))
end

---The options that kernels take for takes.
---@param shoots tousle.Shoot[]
---@param place tousle.Place
---@return table with `samples`, `frames` and `step`
function takes.take(shoots, place)
  local samples = {}
  for _, shoot in ipairs(shoots) do
    task.loop(place.label or "fit", #shoot.times, function(index)
      local seconds = shoot.times[index]
      local posed, riding =
        graph.data(shoot.cards, seconds, false), graph.data(shoot.probes, seconds, false)
      samples[#samples + 1] =
        task.await(core.cards_sample(graph.data(shoot.cards), posed, riding), place)
    end)
  end
  return { samples = samples, frames = #shoots[1].times, step = 1 / takes.RATE }
end

---For each sample, how a joint of the body has moved since the last: a quaternion and a shift.
---@param shoots tousle.Shoot[]
---@param name string
---@return number[]
function takes.steps_of(shoots, name)
  local numbers = {}
  for _, shoot in ipairs(shoots) do
    local joint, before = shoot.cards.body.value:joint(name), nil
    for _, seconds in ipairs(shoot.times) do
      local now = { maths.from_degrees(joint.rotate(seconds)), joint.position(seconds) }
      before = before or now
      local turn = maths.multiply(now[1], maths.inverse(before[1]))
      for _, part in ipairs { turn, maths.subtract(now[2], maths.turn(turn, before[2])) } do
        for _, number in ipairs(part) do
          numbers[#numbers + 1] = number
        end
      end
      before = now
    end
  end
  return numbers
end

return takes
