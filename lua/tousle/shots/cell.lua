-- One rig in one shot: its part of the graph, and the keys that say what it depends on.

local against = require "tousle.shots.against"
local archive = require "tousle.io.archive"
local bodies = require "tousle.shots.bodies"
local core = require "tousle.native"
local disk_key = require "tousle.graph.disk_key"
local errors = require "tousle.errors"
local field = require "tousle.field"
local formats = require "tousle.io.formats"
local graph = require "tousle.graph"
local grid = require "tousle.shots.grid"
local step_inputs = require "tousle.motion.step_inputs"
local op = require "tousle.graph.op"
local recordings = require "tousle.io.recordings"
local shot_camera = require "tousle.shots.camera"
local task = require "tousle.graph.task"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local cell = {}

---The kinds of value that a rig's guides may drive.
cell.DRIVEN = { "hair", "cards", "mesh", "props" }

---@class tousle.Cell
---@field sequence tousle.Sequence
---@field rig tousle.Rig
---@field shot tousle.Shot
---@field store? tousle.Store
---@field frames integer[] the first and last, with the handles
---@field times number[] at which the simulation is kept
---@field body? tousle.Value
---@field goal tousle.Value the groom, riding on the body
---@field sim tousle.Value
---@field played tousle.Value the guides as baked, before their fixes; set by `values`
---@field viewpoint? table
---@field scene table<string, tousle.Value> `guides` as baked and fixed, and all that follows them
---@field others table<tousle.Rig, tousle.Cell> of its shot, that it or those keep out of
---@field known_key? string
local Cell = {}
Cell.__index = Cell

---Where a simulation stands at the last frame of its shot.
---@class tousle.Handover
---@field step_key string the solver's key for that step
---@field key string of the cache that holds its state
---@field timing table

---Whether the cache under a key is there, whole and current.
---@param store? tousle.Store
---@param key string
---@return boolean
local function is_cached(store, key)
  return store ~= nil and store:check("cache/" .. key, key) == "fresh"
end

local handover = op.define {
  name = "continues",
  doc = "The state in which another shot left the hair.",
  output = "state",
  hidden = true,
  key = function(node)
    return node.handover.step_key
  end,
  evaluate = function(node)
    local store, key = node.cell.store, node.handover.key
    if is_cached(store, key) then
      local file = store:file(("cache/%s.state"):format(key))
      return formats.handler(file, "read", "state")(file, {})
    end
    return node.cell:earlier():final_state()
  end,
}

local baked = op.define {
  name = "baked",
  doc = "A simulation's frames, from a bake if it has them, blended linearly between.",
  input = "hair",
  hidden = true,
  poses = true,
  key = function(node, seconds)
    return ("%s %.17g"):format(node.cell:key(), seconds)
  end,
  evaluate = recordings.play,
}

---@param self tousle.Cell
---@return tousle.Value
local function play(self)
  local node, read = baked.call(self.goal)._node, nil
  local function open()
    if not is_cached(self.store, self:key()) then
      return function(index)
        return graph.data(self.sim._node, self.times[index])
      end
    end
    local manifest, get = archive.open(self.store:file(("cache/%s.tousle"):format(self:key())))
    return function(index)
      return get("hair", manifest.tracks.value.samples[index])
    end
  end
  node.cell, node.wetness = self, self.sim._node.wetness
  recordings.load(node, {
    times = self.times,
    fps = self.sequence.fps,
    sample = function(index)
      read = read or open()
      return read(index)
    end,
  })
  node.posed, node.start, node.colliders = true, self.times[1], self.sim._node.colliders
  return node.value
end

---@param sequence tousle.Sequence
---@param frames integer[]
---@return number[]
local function times_of(sequence, frames)
  local offsets, times = { [0] = true }, {}
  for _, offset in ipairs(sequence.options.shutter or {}) do
    offsets[offset] = true
  end
  local samples = {}
  for frame = frames[1], frames[2] do
    for offset in pairs(offsets) do
      samples[frame + offset] = true
    end
  end
  for index, frame in ipairs(util.sorted_keys(samples)) do
    times[index] = frame / sequence.fps
  end
  return times
end

---Each cell's handover is found once, from the start of its chain, so a long chain costs no stack.
---@param self tousle.Cell
---@param source tousle.Shot
---@return tousle.Handover
local function handover_from(self, source)
  local rig, chain = self.rig, {}
  local known = self.sequence:memo("handovers", rig)
  local shot = source ---@type tousle.Shot?
  while shot and not known[shot] do
    chain[#chain + 1], shot = shot, grid.source(rig, shot)
  end
  for index = #chain, 1, -1 do
    local earlier = cell.new(self.sequence, rig, chain[index], self.store)
    task.finish(function()
      earlier:key()
    end)
    earlier:release()
  end
  return known[source]
end

---@param self tousle.Cell
---@return table
local function solver_options(self)
  local rig, shot, fps = self.rig, self.shot, self.sequence.fps
  local preset, overrides = grid.choice(rig, shot)
  local given = util.merge(util.merge({ preset = preset }, rig.options), {
    wind = shot.wind,
    grabs = shot.grabs,
    colliders = shot.colliders,
    teleports = shot.teleports,
    preroll = shot.preroll,
    start = self.frames[1] / fps,
  })
  given = util.merge(given, overrides)
  for _, other in ipairs(against.rigs(rig, shot)) do
    local others = self.others
    others[other] = others[other] or cell.new(self.sequence, other, shot, self.store, others)
    against.add(given, others[other]:values(), self.body)
  end
  local source = grid.source(rig, shot)
  if not source then return given end
  local from = handover.call()._node
  from.cell, from.handover = self, handover_from(self, source)
  from.timing = from.handover.timing
  -- A shot that follows on without a gap keeps the clock, and so is one unbroken simulation.
  local follows = shot.frames[1] == source.frames[2] + 1
  given.from, given.preroll, given.start =
    from.value, 0, not follows and shot.frames[1] / fps or nil
  return given
end

---@param self tousle.Cell
---@param hair tousle.Value
---@param fixes? function[]
---@param complaint string
---@return tousle.Value
local function fixed(self, hair, fixes, complaint)
  local context = { goal = self.goal, body = self.body, shot = self.shot.name, rig = self.rig.name }
  context.fps, context.frames, context.camera = self.sequence.fps, self.frames, self:camera()
  for _, fix in ipairs(fixes or {}) do
    hair = fix(hair, context)
    if not values.is_value(hair) or hair._node.type ~= "hair" then
      errors.raise({}, complaint, errors.describe(hair))
    end
  end
  return hair
end

---@param sequence tousle.Sequence
---@param rig tousle.Rig
---@param shot tousle.Shot
---@param store? tousle.Store
---@param others? table<tousle.Rig, tousle.Cell> cells of the shot that are made already
---@return tousle.Cell
function cell.new(sequence, rig, shot, store, others)
  local self = setmetatable({ sequence = sequence, rig = rig, shot = shot, store = store }, Cell)
  self.frames, self.others = grid.frames(shot), others or {}
  self.times = times_of(sequence, self.frames)
  local body = bodies.of(sequence, rig, shot)
  self.goal = body and rig.guides:attach(body) or rig.guides
  self.body = self.goal._node.body and self.goal._node.body.value
  self.sim = self.goal:simulate(solver_options(self))
  return self
end

---The shot's camera, as `where` and `tousle.expect` take one; nil if the shot names none.
---@return table?
function Cell:camera()
  self.viewpoint = self.viewpoint or shot_camera.on(self.sequence, self.shot, self.goal)
  return self.viewpoint
end

---@param hair tousle.Value dense, and following
---@return tousle.Value
function Cell:finished(hair)
  return fixed(self, hair, { self.rig.finish }, "'finish' must return the hair, not %s")
end

---The guides as baked and fixed, and whatever follows them.
---@return table<string, tousle.Value>
function Cell:values()
  if self.scene then return self.scene end
  local fixes = self.shot.fixes[self.rig.name]
  self.played = play(self)
  local scene =
    { guides = fixed(self, self.played, fixes, "a fix must return the guides, and one gave %s") }
  scene.guides._node.baked = true -- they stand for the simulation when cards are fitted to it
  for _, kind in ipairs(cell.DRIVEN) do
    local still = self.rig[kind]
    scene[kind] = still
      and (kind == "props" and scene.guides:wear(still) or still:follow(scene.guides))
  end
  scene.hair = scene.hair and self:finished(scene.hair)
  self.scene = scene
  return scene
end

---About so many of the dense hairs. They follow their guides one by one, so unless something else
---is done to them, only the sample has to be moved.
---@param count number
---@return tousle.Value
function Cell:sample(count)
  local scene, groom = self:values(), self.rig.hair --[[@as tousle.Value]]
  local all = core.hair_info(graph.data(scene.hair._node)).strands
  if count >= all then return scene.hair end
  local chosen = { mask = field.random(0, 1, { seed = 1 }):below(count / all) }
  local plain = not self.rig.finish and scene.hair._node.inputs[1] == groom._node
  return plain and groom:select(chosen):follow(scene.guides) or scene.hair:select(chosen)
end

---@return tousle.Cell
function Cell:earlier()
  return cell.new(self.sequence, self.rig, self.shot.continues, self.store)
end

---The solver's step at the shot's last frame, before its handle.
---@return integer
function Cell:final_step()
  return (self.sim._node.run:locate(self.shot.frames[2] / self.sequence.fps))
end

---@return any
function Cell:final_state()
  return (self.sim._node.run:state(self:final_step()))
end

---A digest of a value's keys through the shot.
---@param value tousle.Value
---@return string
function Cell:trace(value)
  local keys = { graph.key(value._node) }
  for index, seconds in ipairs(value._node.posed and self.times or {}) do
    keys[index + 1] = ("%s%.17g"):format(graph.key(value._node, seconds), seconds)
  end
  return core.digest(table.concat(keys, " "))
end

---The name of the simulation's cache.
---@return string
function Cell:key()
  if self.known_key then return self.known_key end
  local run, step = self.sim._node.run, self:final_step()
  self.known_key = disk_key(self:trace(self.sim) .. run:key(step))
  self.sequence:memo("handovers", self.rig)[self.shot] = {
    step_key = run:key(step),
    key = self.known_key,
    timing = { start = run.clock.origin, step = run.clock.step, index = step },
  }
  return self.known_key
end

---A digest of some settings through the shot.
---@param settings any
---@return string
function Cell:digest(settings)
  local texts, node = {}, self.sim._node
  for index, seconds in ipairs(step_inputs.varies(settings) and self.times or { 0 }) do
    texts[index] = select(2, graph.sample(node, { settings or false }, seconds))
  end
  return core.digest(table.concat(texts, "\n"))
end

---A digest of each input of the simulation. They only explain a change; `key` decides on it.
---@return table<string, string>
function Cell:inputs()
  local options, source = util.merge(self.sim._node.options), grid.source(self.rig, self.shot)
  local inputs = {
    program = disk_key(""),
    groom = graph.key(self.rig.guides._node),
    animation = self:trace(self.body or self.goal),
    frames = self:digest { self.shot.frames, self.frames, self.sequence.fps, #self.times },
    continues = source and self.sequence:memo("handovers", self.rig)[source].step_key or "",
  }
  for _, name in ipairs { "wind", "grabs", "colliders", "teleports", "preroll" } do
    inputs[name], options[name] = self:digest(options[name]), nil
  end
  inputs["other rigs"] = self:digest(options.against)
  options.from, options.start, options.against = nil, nil, nil
  inputs.preset = self:digest(options)
  return inputs
end

---@param node? tousle.Node
---@param seen table<tousle.Node, boolean>
local function forget(node, seen)
  if not node or seen[node] or not node.animated then return end
  seen[node], node.memo, node.remembered = true, {}, 0
  node.recent, node.held = node.recent and {}, node.held and {}
  for _, input in ipairs(node.inputs) do
    forget(input, seen)
  end
end

---Drops the keys and poses that the shot's body remembers, which would add up over a sequence.
function Cell:release()
  local seen = {}
  forget(self.goal._node, seen)
  for _, other in pairs(self.others) do
    forget(other.goal._node, seen)
  end
  for _, collider in ipairs(self.sim._node.options.colliders or {}) do
    forget(collider.mesh and collider.mesh._node, seen)
  end
end

---What there is to see in some cells of a shot: each body once, and what each rig drives.
---@param cells tousle.Cell[]
---@param with_guides? boolean even where something follows them
---@return table
function cell.visible(cells, with_guides)
  local scene, seen = {}, {}
  for _, one in ipairs(cells) do
    local own = util.merge(one:values())
    if not with_guides and (own.hair or own.cards or own.mesh) then own.guides = nil end
    local key = one.body and task.finish(function()
      return one:trace(one.body)
    end)
    if key and not seen[key] then
      own.body, seen[key] = one.body, true
    end
    scene[one.rig.name] = own
  end
  return scene
end

---@param sequence tousle.Sequence
---@param shot tousle.Shot
---@param store? tousle.Store
---@return tousle.Cell[] those of the rigs that are on
function cell.all(sequence, shot, store)
  local cells = {}
  for _, rig in ipairs(sequence.rigs) do
    if grid.is_on(rig, shot) then cells[#cells + 1] = cell.new(sequence, rig, shot, store) end
  end
  return cells
end

return cell
