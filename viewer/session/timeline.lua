-- The current frame, playback, and which frames are cached. Frame n is at n / fps.

local cache = require "tousle.graph.cache"
local core = require "tousle.native"
local graph = require "tousle.graph"
local playback = require "tousle.characters.playback"
local items = require "viewer.session.items"

---@class viewer.Timeline
---@field fps number
---@field frame integer
---@field first integer
---@field last integer
---@field fixed? boolean the user has chosen the range
---@field animated boolean
---@field playing boolean
---@field loop boolean
---@field due number the clock at which the next frame is
---@field anchors tousle.Node[] a frame is cached when these are
---@field simulated boolean they are simulations, and worth computing ahead
---@field keys table<integer, string[]>
local Timeline = {}
Timeline.__index = Timeline

local USUAL_SECONDS, MOST_AHEAD = 4, 5000

---@return number
function Timeline:seconds()
  return self.frame / self.fps
end

---@param frame number
function Timeline:go(frame)
  self.frame = math.max(self.first, math.min(math.floor(frame + 0.5), self.last))
end

---When the recording or the clip that a node plays ends, if it does.
---@param node tousle.Node
---@return number? seconds
local function end_of(node)
  local times, options = node.recording and node.recording.times or {}, node.options
  if #times > 1 then return times[#times] end
  if node.op.role ~= "playback" or options.loop or options.speed <= 0 then return nil end
  local played = playback.of(node)
  local clip = played.motion.clips[played.clip]
  local last = (clip.start + clip.duration - options.offset) / options.speed
  return clip.duration > 0 and last > 0 and last or nil
end

---Takes the range and the anchors from a new scene. The current frame stays, if it can.
---@param members { node: tousle.Node }[]
---@param range? integer[] frames, in place of those that the members cover
function Timeline:survey(members, range)
  local moving, start, finish, seen = {}, math.huge, nil, {}
  for _, member in ipairs(members) do
    local node = member.node
    if node.animated then
      moving[#moving + 1], start =
        node.op.follows and node.inputs[2] or node, math.min(start, node.start)
      graph.upstream(node, function(other)
        local last = end_of(other)
        if last then finish = math.max(finish or -math.huge, last) end
      end, "inputs", seen)
    end
  end
  local simulations = items.simulations(members)
  self.animated, self.simulated, self.keys = #moving > 0, #simulations > 0, {}
  self.anchors = self.simulated and simulations or moving
  if self.fixed then return end
  start = self.animated and start or 0
  self.first = math.floor(start * self.fps + 0.5)
  self.last =
    math.max(math.floor((finish or start + USUAL_SECONDS) * self.fps + 0.5), self.first + 1)
  if range then
    self.first, self.last = range[1], range[2]
  end
  self:go(self.frame)
end

---@param frame integer
---@return boolean
function Timeline:is_cached(frame)
  for _, key in ipairs(self.keys[frame] or { "" }) do
    if not cache.has(key) then return false end
  end
  return true
end

---The share of the frames that are cached, counting from the first until one is not.
---@return number
function Timeline:cached_share()
  local frame = self.first
  while frame <= self.last and self:is_cached(frame) do
    frame = frame + 1
  end
  return (frame - self.first) / (self.last - self.first + 1)
end

---Finds a frame's keys. This runs inside a task.
---@param frame integer
function Timeline:identify(frame)
  local keys = {}
  for index, node in ipairs(self.anchors) do
    keys[index] = graph.key(node, frame / self.fps)
  end
  self.keys[frame] = keys
end

---What to do while nothing else is wanted: learn which frames are cached, and simulate the rest.
function Timeline:look_ahead()
  local last = math.min(self.last, self.first + MOST_AHEAD)
  for frame = self.first, last do
    if not self.keys[frame] then
      self:identify(frame)
      coroutine.yield()
    end
  end
  for frame = self.first, self.simulated and last or self.first - 1 do
    for _, node in ipairs(self.anchors) do
      graph.data(node, frame / self.fps)
    end
  end
end

function Timeline:toggle()
  self.playing, self.due = self.animated and not self.playing, core.clock()
  if self.playing and self.frame >= self.last then self.frame = self.first end
end

---Moves on if it is time. To keep up it skips frames, but only to one that costs no simulating.
function Timeline:advance()
  local now = core.clock()
  if not self.playing or now < self.due then return end
  local step = 1 + math.floor((now - self.due) * self.fps)
  if self.simulated and not self:is_cached(math.min(self.frame + step, self.last)) then
    step, self.due = 1, now
  end
  self.due = self.due + step / self.fps
  self.playing = self.animated and (self.loop or self.frame + step < self.last)
  self:go(self.frame < self.last and self.frame + step or self.first)
end

---@param options { frames?: integer[], fps?: number }
---@return viewer.Timeline
return function(options)
  local range = options.frames or { 0, 0 }
  local made = { fps = options.fps or 24, first = range[1], last = range[2], frame = range[1] }
  made.fixed, made.loop, made.keys, made.anchors = options.frames ~= nil, true, {}, {}
  return setmetatable(made, Timeline)
end
