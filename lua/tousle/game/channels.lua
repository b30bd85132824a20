-- Turns game state into the targets of the sway's springs. State that is not given is measured from
-- the head's motion at fixed times, so it does not depend on the frame rate.

local core = require "tousle.native"
local errors = require "tousle.errors"
local expression = require "tousle.game.expression"
local takes = require "tousle.game.takes"
local graph = require "tousle.graph"
local maths = require "tousle.game.maths"
local util = require "tousle.util"

local channels = {}

---In the order that the core has them.
channels.ALL = {
  {
    "speed",
    "linear_speed * (1 - airborne) * (1 - in_seat) * 0.1",
    "Drives the travelling wave and the noise.",
  },
  { "forward", "forward_speed * (1 - in_seat) * 0.1", "Pushes the hair back." },
  { "side", "side_speed * (1 - in_seat) * 0.1", "Pushes the hair to the character's right." },
  {
    "rise",
    "vertical_speed * (1 - in_seat) * 0.1",
    "Pulls the hair down; in a fall the hair lifts and flares.",
  },
  { "turn", "turn_speed * 0.00175", "Swings the hair round the head." },
}

---The state that needs no declaring.
channels.STATE = {
  "linear_speed",
  "forward_speed",
  "side_speed",
  "vertical_speed",
  "turn_speed",
  "airborne",
  "in_seat",
}

---@class tousle.Channels
---@field node tousle.Node
---@field probes tousle.Node
---@field start number
---@field trees tousle.Expression[]
---@field given table<string, number|function>
---@field heads table<integer, table>
local Channels = {}
Channels.__index = Channels

---@param node tousle.Node of `sway`
---@param probes tousle.Node
---@param start number when the springs are at rest
---@param given table state
---@return tousle.Channels
function channels.new(node, probes, start, given)
  local known, trees = util.merge(node.options.state), {}
  for _, name in ipairs(channels.STATE) do
    known[name] = true
  end
  for index, channel in ipairs(channels.ALL) do
    local path = "channels." .. channel[1]
    local tree, names = expression.parse(node.options.channels[channel[1]], path, node)
    trees[index] = tree
    for _, name in ipairs(util.sorted_keys(names)) do
      if not known[name] then
        local hint = errors.suggest(name, util.sorted_keys(known))
        errors.raise(node, "'%s' reads '%s', which is not in 'state'; %s", path, name, hint)
      end
    end
  end
  return setmetatable(
    { node = node, probes = probes, start = start, trees = trees, given = given, heads = {} },
    Channels
  )
end

---@param step integer
---@return number[] position
---@return number[] rotation
function Channels:head(step)
  if not self.heads[step] then
    local riding = graph.data(self.probes, self.start + step / takes.RATE, false)
    self.heads[step] = { core.cards_head(graph.data(self.node.inputs[1]), riding) }
  end
  return util.unpack(self.heads[step])
end

---Speeds are in the head's own space.
---@param step integer
---@return table<string, number>
function Channels:measure(step)
  local state = { airborne = 0, in_seat = 0 }
  local velocity, spin = { 0, 0, 0 }, 0
  if self.probes.animated then
    local earlier = math.max(step - 1, 0)
    local from, before = self:head(earlier)
    local to, after = self:head(step + 1)
    local rate, turn =
      takes.RATE / (step + 1 - earlier), maths.multiply(maths.inverse(before), after)
    velocity = util.map(
      maths.unturn(select(2, self:head(step)), maths.subtract(to, from)),
      function(part)
        return part * rate
      end
    )
    spin = math.deg(2 * turn[2] * rate) * (turn[4] < 0 and -1 or 1)
  end
  state.side_speed, state.vertical_speed, state.forward_speed = util.unpack(velocity)
  state.turn_speed, state.linear_speed = spin, math.sqrt(velocity[1] ^ 2 + velocity[3] ^ 2)
  return state
end

---@param step integer
---@return number[]
function Channels:targets(step)
  local seconds, state = self.start + step / takes.RATE, self:measure(step)
  local given = graph.sample(self.node, self.given, seconds)
  state = util.merge(util.merge(state, { forward_speed = given.linear_speed }), given)
  return util.map(self.trees, function(tree, index)
    local target = expression.value(tree, state)
    if not util.is_finite(target) or math.abs(target) > 1e6 then
      errors.raise(
        self.node,
        "'channels.%s' is %s at %g s; check what it divides by",
        channels.ALL[index][1],
        errors.describe(target),
        seconds
      )
    end
    return target
  end)
end

return channels
