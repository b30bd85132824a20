-- The steps of one simulation. Each step's key is a digest of the one before and of all that acts
-- in it, so a change leaves earlier frames cached, and seeking equals playing.

local cache = require "tousle.graph.cache"
local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local step_inputs = require "tousle.motion.step_inputs"
local task = require "tousle.graph.task"
local util = require "tousle.util"

---Step `index` is at `origin + index * step`.
---@class tousle.Clock
---@field origin number
---@field step number
---@field first integer the index of the first state
---@field opening integer the index at which the shot starts, after any pre-roll

---@class tousle.Run
---@field node tousle.Node
---@field clock tousle.Clock
---@field inputs tousle.StepInputs
---@field keys table<integer, string>
---@field known? integer the last index that has a key
---@field latest? { index: integer, state: any } where playing has come to
local Run = {}
Run.__index = Run

local MOST_STEPS = 2e6

-- Steps between cached states. The gap doubles as a run grows, so that a long one does not push
-- everything else out of the cache.
local CHECKPOINT, CHECKPOINTS_PER_DOUBLING = 120, 8

-- A call to the core holds the inputs of all its steps, up to this many steps and points of hair.
local MOST_HELD_STEPS, MOST_HELD_POINTS = 60, 4e6

-- Hair that starts deeper than this in a collider is first cleared of it, in this many steps of
-- this length.
local BURIED, CLEARING_STEPS, CLEARING_STEP = 5e-4, 120, 1 / 240

-- Per second: the damping under which continued hair keeps its shape while it is cleared.
local HOLDING_DAMPING = 300

-- Hair is cleared at a teleport if that buries it this much deeper.
local BURIED_BY_CUT = 3e-3

---A run that continues a state keeps its clock, and so its exact times.
---@param options table
---@return tousle.Clock
local function clock_of(options)
  local from = options.from and options.from._node.timing
  local origin, opening = options.start or from and from.start + from.index * from.step or 0, 0
  if
    from
    and from.step == options.step
    and math.abs(from.start + from.index * from.step - origin) < 1e-9
  then
    origin, opening = from.start, math.floor(from.index)
  end
  local first = opening - math.ceil(options.preroll / options.step - 1e-6)
  return { origin = origin, step = options.step, first = first, opening = opening }
end

---@param node tousle.Node
---@return tousle.Run
local function new(node)
  local clock = clock_of(node.options)
  return setmetatable(
    { node = node, clock = clock, inputs = step_inputs.new(node, clock), keys = {} },
    Run
  )
end

---The step that holds a time, and how far through it that is.
---@param seconds number
---@return integer index
---@return number fraction
function Run:locate(seconds)
  local clock = self.clock
  local steps = math.max((seconds - clock.origin) / clock.step, clock.opening)
  local index = math.ceil(steps - 1e-6)
  if index - clock.first > MOST_STEPS then
    errors.raise(
      self.node,
      "reaching %g s would take %s steps; set 'start' nearer, or lengthen 'step'",
      seconds,
      util.thousands(index - clock.first)
    )
  end
  return index, index - steps < 1e-6 and 1 or 1 - (index - steps)
end

---@return table sampled
---@return string text
function Run:holding()
  local node = self.node
  return graph.sample(node, { hold = self.inputs.hold, gravity = node.options.gravity }, node.start)
end

---@param index integer
---@return string
function Run:key(index)
  local node, clock, keys = self.node, self.clock, self.keys
  if not self.known then
    local from = node.options.from
    keys[clock.first] = core.digest(table.concat({
      node.op.identity,
      select(2, graph.sample(node, clock)),
      graph.key(node.inputs[1]),
      select(2, self:holding()),
      select(2, self.inputs.dry(node.start)),
      from and graph.key(from._node) or "",
      self.inputs:text(clock.first),
    }, "\n"))
    self.known = clock.first
  end
  for step = self.known + 1, index do
    keys[step], self.known = core.digest(keys[step - 1] .. self.inputs:text(step)), step
  end
  return keys[index]
end

---@return any
function Run:rods()
  local hair = self.node.inputs[1]
  return graph.shared({ "rods", graph.key(hair) }, function()
    return task.await(core.rods(graph.data(hair)), self.node)
  end)
end

---@param rods any
---@return any
function Run:rest_shape(rods)
  local node = self.node
  local holding, text = self:holding()
  local _, material = self.inputs.dry(node.start)
  return graph.shared({ "rest_shape", graph.key(node.inputs[1]), material, text }, function()
    local job = core.rest_shape(
      rods,
      self.inputs:material_at(rods, node.start, true),
      graph.realise(node, holding)
    )
    return task.await(job, node)
  end)
end

---@param index integer
---@return boolean
function Run:is_checkpoint(index)
  -- Nothing can change within a pre-roll, or be asked for there.
  local count, gap = index - self.clock.opening, CHECKPOINT
  while count > 2 * CHECKPOINTS_PER_DOUBLING * gap do
    gap = 2 * gap
  end
  return count >= 0 and count % gap == 0
end

---Eases the body into its pose at a step, outside the shot's time, and returns the state after.
---@param rods any
---@param index integer
---@param rest_shape any
---@param changes table to the inputs; with `from`, the hair and the body start as in that state
---@return any
function Run:ease(rods, index, rest_shape, changes)
  local function inputs_at(count)
    local preroll = math.max(count / CLEARING_STEPS, 1e-6)
    return self.inputs:data(rods, index, util.merge(changes, { preroll = preroll, winds = {} }))
  end
  local last, timing = inputs_at(0), { step = CLEARING_STEP, from = changes.from }
  local state = task.await(core.state_start(rods, last, timing), self.node)
  for first = 0, CLEARING_STEPS - 1, MOST_HELD_STEPS do
    local pending = { last }
    for count = first + 1, first + MOST_HELD_STEPS do
      last = inputs_at(count)
      pending[#pending + 1] = last
    end
    state = task.await(core.state_advance(rest_shape, state, { schedule = pending }), self.node)
  end
  return state
end

---The input hair at a step, as the body leaves it after easing from the groom's pose into that
---step's with no other force acting.
---@param rods any
---@param index integer
---@return any
function Run:cleared(rods, index)
  local node, seconds = self.node, self.inputs:seconds(index)
  local weightless = graph.realise(node, graph.sample(node, { hold = 0, gravity = { 0, 0, 0 } }))
  local rest_shape =
    task.await(core.rest_shape(rods, self.inputs:material_at(rods, seconds), weightless), node)
  local state = self:ease(rods, index, rest_shape, { gravity = { 0, 0, 0 }, contact = false })
  local hair = graph.data(node.inputs[1], seconds, false)
  return task.await(core.state_pose(rods, state, hair, { fraction = 1 }), node)
end

---A state at a step: the input hair, or `options.from` carried onto its roots.
---@param rods any
---@param index integer
---@param options table
---@param changes? table to the inputs
---@return any
function Run:start(rods, index, options, changes)
  options.start, options.step, options.index = self.clock.origin, self.clock.step, index
  local inputs = self.inputs:data(rods, index, changes)
  return task.await(core.state_start(rods, inputs, options), self.node)
end

---The state in which the run starts at a step, or starts again, clear of the colliders.
---@param rods any
---@param index integer
---@param from? any a state to continue
---@return any
function Run:begin(rods, index, from)
  local node, state = self.node, self:start(rods, index, { from = from })
  local burial = task.now(core.state_burial(rods, state), node)
  if index < self.clock.opening or not burial.starting or burial.depth < BURIED then
    return state
  elseif from then
    local changes = { from = from, damping = HOLDING_DAMPING }
    local eased = self:ease(rods, index, self:rest_shape(rods), changes)
    return self:start(rods, index, { from = eased, motion = state })
  end
  local goal = graph.data(self.inputs.target or node.inputs[1], self.inputs:seconds(index), false)
  return self:start(rods, index, {}, { hair = self:cleared(rods, index), target = goal })
end

---Whether carrying a state to the pose at a step would bury the hair.
---@param rods any
---@param index integer
---@param state any
---@return boolean
function Run:buries(rods, index, state)
  local before = task.now(core.state_burial(rods, state), self.node)
  local carried = self:start(rods, index, { from = state })
  return task.now(core.state_burial(rods, carried), self.node).depth > before.depth + BURIED_BY_CUT
end

---The latest state that there is at or before a step.
---@param rods any
---@param index integer
---@return integer
---@return any
function Run:resume(rods, index)
  local clock = self.clock
  for at = index, clock.first, -1 do
    if self.latest and self.latest.index == at then return at, core.share(self.latest.state) end
    local state = cache.get(self:key(at))
    if state then return at, core.share(state) end
  end
  local from = self.node.options.from
  local state = self:begin(rods, clock.first, from and graph.data(from._node))
  cache.put(self:key(clock.first), state)
  return clock.first, core.share(state)
end

---States are large, so each is released as soon as it is passed, and its memory serves the next. The
---caller may release the one that it is given.
---@param index integer
---@return any state
---@return any rods
function Run:state(index)
  local node, rods = self.node, self:rods()
  local at, state = self:resume(rods, index)
  if at == index then return state, rods end
  local rest_shape, from = self:rest_shape(rods), at
  local held = MOST_HELD_POINTS / core.hair_info(graph.data(node.inputs[1])).points
  local pending = { self.inputs:data(rods, at) }
  task.loop(node.label, index - from, function(count)
    local step, passed = from + count, state
    pending[#pending + 1] = self.inputs:data(rods, step)
    local teleport = self.inputs:teleport(step)
    if teleport and teleport.reset then
      state = self:begin(rods, step)
    elseif teleport and self:buries(rods, step, state) then
      state = self:begin(rods, step, state)
    elseif
      step == index
      or self.inputs:teleport(step + 1)
      or #pending > math.min(held, MOST_HELD_STEPS)
      or self:is_checkpoint(step)
    then
      state = task.await(core.state_advance(rest_shape, state, { schedule = pending }), node)
    else
      return
    end
    core.release(passed)
    if self.latest then core.release(self.latest.state) end
    self.latest, pending = { index = step, state = core.share(state) }, { pending[#pending] }
    if self:is_checkpoint(step) then cache.put(self:key(step), core.share(state)) end
  end)
  return state, rods
end

---The node that made a value, looking through stills and disk caches, and the time it is read at.
---@param value tousle.Value
---@return tousle.Node
---@return number
local function source(value)
  local node, seconds = value._node, nil
  while node.op.kept.data do
    seconds, node = node.options.seconds or seconds, node.inputs[1]
  end
  return node, seconds or node.start
end

return { new = new, source = source }
