-- What acts on the hair at each step of a simulation: as text for keys, and as data for the core.

local colliders = require "tousle.motion.colliders"
local core = require "tousle.native"
local graph = require "tousle.graph"
local presets = require "tousle.motion.presets"
local task = require "tousle.graph.task"
local time = require "tousle.graph.time"
local util = require "tousle.util"
local values = require "tousle.graph.values"
local winds = require "tousle.motion.winds"

---@class tousle.StepInputs
---@field node tousle.Node
---@field clock tousle.Clock
---@field material fun(seconds: number): table, string
---@field dry fun(seconds: number): table, string the material without its water
---@field wetness any
---@field forces fun(seconds: number): table, string
---@field colliders fun(seconds: number): table, string
---@field grabs fun(seconds: number): table, string
---@field hold any
---@field target? tousle.Node
---@field made? { digest: string, data: any } the material last sampled
---@field still? { seconds: number, data: table<tousle.Node, any> } the poses last read
local StepInputs = {}
StepInputs.__index = StepInputs

-- "Just before" a teleport: short enough that nothing else moves, long enough for doubles.
local INSTANT = 1e-8

-- Roots have been cut if their speed changes by this many metres a second in one step, if they
-- start faster than sound, or if they turn this many radians a second.
local CUT_SPEED, FASTEST_START, CUT_SPIN = 60, 340, 120

-- However short the step, a jump of fewer metres or radians than these is not a cut.
local LEAST_CUT_DISTANCE, LEAST_CUT_ANGLE = 0.05, 1

-- Damping added during a pre-roll, per second.
local PREROLL_DAMPING = 10

-- A plane starts a pre-roll this many metres back, so that it gathers the hair and does not bury it.
local PLANE_APPROACH = 0.6

---@param value any
---@return boolean
local function varies(value)
  if values.is_value(value) then return value._node.animated end
  if time.varies(value) then return true end
  for key, part in pairs(type(value) == "table" and value or {}) do
    if key ~= "fn" and varies(part) then return true end
  end
  return false
end

---Samples options at a time, or only once if they do not vary.
---@param node tousle.Node
---@param options table
---@return fun(seconds: number): table, string
local function sampler(node, options)
  local moving, sampled, digest = varies(options), nil, ""
  return function(seconds)
    if moving or not sampled then
      local text
      sampled, text = graph.sample(node, options, moving and seconds or node.start)
      digest = core.digest(text)
    end
    return sampled, digest
  end
end

---@param options table
---@return table
local function forces_of(options)
  local goal, contact = presets.first(options, "goal") or {}, presets.first(options, "contact")
  local links, sleep, step = contact or {}, options.sleep, options.step
  return {
    gravity = options.gravity,
    goal_damping = goal.damping,
    goal_limit = goal.limit,
    contact = contact ~= false,
    contact_frequency = links.frequency,
    contact_friction = links.friction,
    break_speed = links.break_speed,
    fade_speed = links.fade_speed,
    stick_time = links.stick_time,
    lifetime = links.lifetime,
    winds = options.wind or {},
    wind_shadow = options.wind_shadow,
    sleep_start = sleep and sleep.after,
    sleep_end = sleep and sleep.after + sleep.ramp,
    cut_distance = math.max(CUT_SPEED * step, LEAST_CUT_DISTANCE),
    first_cut_distance = math.max(FASTEST_START * step, LEAST_CUT_DISTANCE),
    cut_angle = math.max(CUT_SPIN * step, LEAST_CUT_ANGLE),
  }
end

---@param node tousle.Node
---@return table[]
local function colliders_of(node)
  local options = node.options
  if not presets.first(options, "collision") or options.colliders == false then return {} end
  local shapes =
    colliders.with_rest(options.colliders or { node.body and { mesh = node.body.value } })
  -- In a pinch the later collider gives way, so hair stays on a body that sinks into the floor.
  local ordered = {}
  for _, meshes in ipairs { true, false } do
    for _, shape in ipairs(shapes) do
      ordered[#ordered + 1] = (shape.mesh ~= nil) == meshes and shape or nil
    end
  end
  for _, shape in ipairs(shapes) do
    -- A pre-roll eases the hair's own body in. Keys tell which that is, since a twin node is as good.
    shape.is_body = shape.mesh
      and node.body
      and function(seconds)
        return graph.key(shape.mesh._node, seconds) == graph.key(node.body, seconds) and 1 or 0
      end
  end
  return ordered
end

---A grab's times become its strength now, so that moving its end leaves the steps before alone.
---@param grab table
---@return table
local function timed(grab)
  local first, last, ramp = grab.during[1], grab.during[2] or math.huge, math.max(grab.ramp, 1e-9)
  local shape = util.merge(grab)
  shape.during, shape.ramp = nil, nil
  function shape.strength(seconds)
    if seconds < first or seconds >= last then return -1 end
    local t = math.min((seconds - first) / ramp, (last - seconds) / ramp, 1)
    return t * t * (3 - 2 * t)
  end
  return shape
end

---@param node tousle.Node
---@param clock tousle.Clock
---@return tousle.StepInputs
local function new(node, clock)
  local options = node.options
  local fields, goal = presets.fields(options), presets.first(options, "goal")
  local dry, hold, wetness = presets.fields(options, true), fields.hold, fields.wetness
  fields.hold, fields.wetness, dry.hold, dry.wetness = nil, nil, nil, nil
  return setmetatable({
    node = node,
    clock = clock,
    hold = hold,
    wetness = wetness,
    dry = sampler(node, dry),
    target = goal and goal.target and goal.target._node or nil,
    material = sampler(node, fields),
    forces = sampler(node, forces_of(options)),
    colliders = sampler(node, colliders_of(node)),
    grabs = sampler(node, util.map(options.grabs, timed)),
  }, StepInputs)
end

---The time at which a step reads its inputs, which stand still during a pre-roll.
---@param index integer
---@return number
function StepInputs:seconds(index)
  return self.clock.origin + math.max(index, self.clock.opening) * self.clock.step
end

---How far the pre-roll has come, or nil after it.
---@param index integer
---@return number?
function StepInputs:preroll(index)
  local clock = self.clock
  if clock.first == clock.opening or index > clock.opening then return nil end
  return math.max((index - clock.first) / (clock.opening - clock.first), 1e-6)
end

---The teleports of the step that ends at `index`, as one.
---@param index integer
---@return { before: number, after: number, reset: boolean }?
function StepInputs:teleport(index)
  local found
  for _, teleport in ipairs(self.node.options.teleports) do
    local at = teleport.at
    if self:seconds(index - 1) < at and at <= self:seconds(index) then
      found = found or { before = at - INSTANT, after = at, reset = false }
      found.before, found.after = math.min(found.before, at - INSTANT), math.max(found.after, at)
      found.reset = found.reset or teleport.reset
    end
  end
  return found
end

---@param index integer
---@return string
function StepInputs:text(index)
  local hair, seconds, teleport = self.node.inputs[1], self:seconds(index), self:teleport(index)
  local others = util.map(self.node.options.against, function(other)
    return graph.key(other._node) .. graph.key(other._node, seconds)
  end)
  return table.concat {
    graph.key(hair, seconds),
    table.concat(others, " "),
    self.target and graph.key(self.target, seconds) or "-",
    select(2, self.material(seconds)),
    select(2, self.forces(seconds)),
    select(2, self.colliders(seconds)),
    (select(2, self.grabs(seconds))),
  } .. (teleport and graph.key(hair, teleport.before) .. graph.key(hair, teleport.after) .. tostring(
    teleport.reset
  ) or "")
end

---@param rods any
---@param seconds number
---@param dry? boolean
---@return any
function StepInputs:material_at(rods, seconds, dry)
  local sampled, digest = (dry and self.dry or self.material)(seconds)
  if not self.made or self.made.digest ~= digest then
    local fields = graph.realise(self.node, sampled)
    self.made = { digest = digest, data = task.now(core.material(rods, fields), self.node) }
  end
  return self.made.data
end

---A node's data at a time. All the steps of a pre-roll share theirs.
---@param node tousle.Node
---@param seconds number
---@return any
function StepInputs:pose(node, seconds)
  if not self.still or self.still.seconds ~= seconds then
    self.still = { seconds = seconds, data = {} }
  end
  local data = self.still.data
  data[node] = data[node] or graph.data(node, seconds, false)
  return data[node]
end

---A collider or grab, as far as any pre-roll has brought it. The hair's own body is noted in `inputs`.
---@param rods any
---@param shape table sampled
---@param seconds number
---@param inputs table
---@return any
function StepInputs:shape(rods, shape, seconds, inputs)
  local made, preroll = util.merge(shape), inputs.preroll
  if shape.mesh then
    made.rest = graph.data(shape.mesh._node)
    made.shells = colliders.shells(shape.mesh._node, self.node.inputs[1], self.node)
    made.mesh = self:pose(shape.mesh._node, seconds)
  end
  if preroll and shape.is_body == 1 then
    local options = { hair = inputs.hair, rest = made.rest, from = inputs.from, preroll = preroll }
    made.mesh = task.now(core.body_ease(rods, made.mesh, options), self.node)
  elseif preroll and shape.normal then
    local back = PLANE_APPROACH * math.max(1 - 2 * preroll, 0) ^ 2
    made.point = util.map(shape.point, function(coordinate, axis)
      return coordinate - back * shape.normal[axis]
    end)
  end
  if shape.is_body == 1 then inputs.body = made.mesh end
  made.closed = (shape.strength or -1) >= 0
  return colliders.build(made, self.node, made)
end

---@param rods any
---@param index integer
---@param changes? table inputs to replace
---@return any
function StepInputs:data(rods, index, changes)
  local node, seconds, teleport = self.node, self:seconds(index), self:teleport(index)
  local hair, inputs = node.inputs[1], util.merge((self.forces(seconds)))
  inputs.seconds, inputs.preroll = self.clock.origin + index * self.clock.step, self:preroll(index)
  inputs.hair, inputs.material = self:pose(hair, seconds), self:material_at(rods, seconds)
  inputs.target = self.target and self:pose(self.target, seconds)
  inputs.from = inputs.preroll and node.options.from and graph.data(node.options.from._node)
  inputs.against, inputs.against_rest = {}, {}
  for i, other in ipairs(node.options.against) do
    inputs.against[i] = self:pose(other._node, seconds)
    inputs.against_rest[i] = graph.data(other._node)
  end
  for name, value in pairs(changes or {}) do
    inputs[name] = value
  end
  inputs.winds = winds.numbers(inputs.winds)
  inputs.damping = inputs.damping or inputs.preroll and PREROLL_DAMPING
  for _, list in ipairs { "colliders", "grabs" } do
    inputs[list] = util.map(self[list](seconds), function(shape)
      return self:shape(rods, shape, seconds, inputs)
    end)
  end
  if teleport and not changes then
    inputs.before = graph.data(hair, teleport.before, false)
    inputs.after = graph.data(hair, teleport.after, false)
  end
  return task.now(core.step_inputs(inputs), node)
end

return { new = new, varies = varies }
