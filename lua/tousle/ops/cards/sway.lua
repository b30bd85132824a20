-- `sway`: the vertex animation that the shipped shaders do, on the processor.

local channels = require "tousle.game.channels"
local core = require "tousle.native"
local errors = require "tousle.errors"
local takes = require "tousle.game.takes"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local readings = require "tousle.graph.readings"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local MOST_SECONDS = 3600

---@param name string
---@param default number
---@param doc string
---@return tousle.Option
local function gain(name, default, doc)
  return op.number(name, { default = default, min = 0, max = 100, doc = doc })
end

-- In the order that the core has them. Fitting finds the first six.
local SETTINGS = {
  op.number("strength", {
    default = 25,
    min = 0.01,
    max = 1e4,
    doc = "The spring's strength. A stronger spring responds sooner.",
  }),
  op.number("damping", {
    default = 8,
    min = 0,
    max = 1e3,
    doc = "The spring's damping. More damping gives less bounce.",
  }),
  gain("trail", 0.16, "Metres that hair streams out, for each unit of a channel."),
  gain("lift", 0.12, "Metres that hair rises in a fall, for each unit of the `rise` channel."),
  gain("swing", 0.06, "Metres that hair lags behind while a channel grows by one unit a second."),
  gain(
    "whirl",
    0.1,
    "Radians that hair lags behind while the `turn` channel grows by one unit a second."
  ),
  op.length("limit", {
    default = 0.15,
    min = 1e-4,
    max = 100,
    doc = "The soft limit on the combined push of `trail`, `lift`, `swing` and `whirl`.",
  }),
  gain("wave", 0.035, "The size of the travelling wave in metres, for each unit of speed."),
  gain("frequency", 1.8, "The frequency of the travelling wave, in cycles a second."),
  gain(
    "bend",
    0.9,
    "How many cycles the tips lag behind the roots, which makes straight hair ripple."
  ),
  gain("noise", 0.014, "Metres of noise, for each unit of speed."),
  gain(
    "idle",
    0.08,
    "A speed that is added for the noise, so that hair moves a little at a standstill."
  ),
}

local state_option = op.type("table of numbers", function(_, value, path, place)
  if not util.is_plain(value) or #value > 0 then
    errors.raise(
      place,
      "'%s' must be like { linear_speed = 4 }, not %s",
      path,
      errors.describe(value)
    )
  end
  local number, state = op.number(path, { animated = true }), {}
  for _, name in ipairs(util.sorted_keys(value)) do
    local given = value[name]
    if type(given) == "boolean" then given = given and 1 or 0 end
    state[name] = op.check_one(number, given, path .. "." .. tostring(name), place)
  end
  return state
end)

local CHANNELS = util.map(channels.ALL, function(channel)
  return op.text(channel[1], { default = channel[2], doc = channel[3] })
end)

---The settings as a list, with the errors of their fit if they were fitted.
---@param node tousle.Node
---@return { settings: number[], error?: number, still_error?: number }
local function settle(node)
  if node.settled then return node.settled end
  local found = {
    settings = util.map(SETTINGS, function(option)
      return node.options[option.name]
    end),
  }
  if #node.shoots > 0 then
    local _, text = graph.sample(node, { found, node.options.channels })
    found = graph.shared({ "sway fit", text, takes.key(node.shoots) }, function()
      local job =
        util.merge(takes.take(node.shoots, node), { settings = found.settings, targets = {} })
      for _, shoot in ipairs(node.shoots) do
        local source = channels.new(node, shoot.probes, shoot.times[1], node.options.state)
        for step = 0, #shoot.times - 1 do
          for _, target in ipairs(source:targets(step)) do
            table.insert(job.targets, target)
          end
        end
      end
      return task.await(core.fit_sway(graph.data(node.inputs[1]), job), node)
    end)
  end
  node.settled = found
  return found
end

---@param node tousle.Node
---@param seconds number
---@return number[] uniforms
---@return number[] channels their values and then their rates
local function advance(node, seconds)
  local settings, steps = settle(node).settings, node.steps
  local since = math.max(seconds - node.start, 0)
  if since > MOST_SECONDS then
    errors.raise(node, "runs for up to an hour, and this is %g s", since)
  end
  local whole = math.floor(since * takes.RATE)
  for step = #steps, whole + 1 do
    local before, targets = steps[step], node.channels:targets(step)
    local now = before
      and core.sway_step(settings, before.now, before.targets, targets, 1 / takes.RATE, 0)
    steps[step + 1] = { targets = targets, now = now or { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 } }
  end
  local from, share = steps[whole + 1], since * takes.RATE - whole
  local to = util.map(steps[whole + 2].targets, function(target, index)
    return from.targets[index] + (target - from.targets[index]) * share
  end)
  local now, uniforms =
    core.sway_step(settings, from.now, from.targets, to, share / takes.RATE, seconds)
  return uniforms, now
end

local sway = op.define {
  name = "sway",
  doc = "Sway cards as the shipped vertex shaders do: game state, such as the character's "
    .. "speed, drives a damped spring.",
  input = "cards",
  role = "sway",
  options = {
    state_option("state", {
      default = {},
      doc = "The game state: named numbers, keys or functions. Speeds that are left out are "
        .. "measured from the body.",
    }),
    op.group(
      "channels",
      CHANNELS,
      { default = true, doc = "Expressions that turn the game state into the forces on the hair." }
    ),
    takes.FIT,
    takes.SECONDS,
    util.unpack(SETTINGS),
  },
  poses = true,
  prepare = function(node)
    local input = node.inputs[1]
    node.shoots, node.steps = takes.plan(node), {}
    node.animated, node.posed = true, true
    node.probes = takes.probes(input.value, input.posed and input.body or nil)
    node.channels = channels.new(node, node.probes, node.start, node.options.state)
  end,
  key = function(node, seconds)
    local _, text = graph.sample(node, (advance(node, seconds)))
    return text .. graph.key(node.inputs[1]) .. graph.key(node.inputs[1], seconds)
  end,
  evaluate = function(node, seconds, keep)
    return core.cards_sway(graph.data(node.inputs[1], seconds, keep), {
      uniforms = advance(node, seconds),
      rest = graph.data(node.inputs[1]),
      probes = graph.data(node.probes, seconds, keep),
    })
  end,
}

readings.define(
  "cards",
  "swaying()",
  "`{ settings, channels, error, still_error }` of the last `sway`, with the "
    .. "springs' `values` and the shader's `push`, `wave` and `pivot` at the cards' "
    .. "time. Returns nil if the cards do not sway.",
  function(_, _, value)
    local node = graph.upstream(value._node, "sway")
    if not node then return nil end
    local fit, uniforms, now = settle(node), advance(node, value._node.start)
    local found = {
      settings = {},
      values = {},
      channels = util.merge(node.options.channels),
      error = fit.error,
      still_error = fit.still_error,
      push = { util.unpack(uniforms, 1, 4) },
      wave = { util.unpack(uniforms, 5, 8) },
      pivot = core.cards_rig(graph.data(node)).pivot,
    }
    for index, option in ipairs(SETTINGS) do
      found.settings[option.name] = fit.settings[index]
    end
    for index, channel in ipairs(channels.ALL) do
      found.values[channel[1]] = now[index]
    end
    return found
  end
)

return sway
