-- A live script. It runs again when its files or edits change, and its results are evaluated a
-- little at a time. One task runs at once, and a newer request cancels it. This needs no OpenGL.

local cache = require "tousle.graph.cache"
local camera = require "tousle.render.camera"
local core = require "tousle.native"
local errors = require "tousle.errors"
local folding = require "viewer.session.folding"
local items = require "viewer.session.items"
local new_edits = require "viewer.session.edits"
local new_timeline = require "viewer.session.timeline"
local new_project = require "viewer.session.project"
local op = require "tousle.graph.op"
local paths = require "tousle.paths"
local profile = require "tousle.graph.profile"
local replay = require "tousle.edits.replay"
local script = require "tousle.script"
local shots = require "tousle.shots"
local source = require "viewer.session.source"
local task = require "tousle.graph.task"
local util = require "tousle.util"
local watch = require "viewer.session.watch"

---@class viewer.Session
---@field path? string the script or file; the REPL has none
---@field edits? viewer.Edits a script's
---@field project viewer.Project
---@field replay tousle.Replay the calls of the last run that worked
---@field variables table
---@field shot? integer[] the first and last frames of the shot that a sequence shows
---@field halted? boolean the user has stopped the simulating ahead
---@field members { name: string, node: tousle.Node, value: tousle.Value }[]
---@field hidden table<string, boolean> by member
---@field isolated? string
---@field viewed? string the address of the call that is shown in place of the scene
---@field compared? { address: string, shift: number[] } a call that is shown beside that
---@field at_rest? boolean show the groom before anything moves it
---@field handles? fun(session: viewer.Session): table a tool's; it may evaluate
---@field timeline viewer.Timeline
---@field items viewer.Item[] the last that were evaluated whole
---@field failure? string
---@field script_failure? string
---@field costs table<string, { seconds: number, fresh: boolean }> by address
---@field log { text: string, kind: string }[]
---@field on_busy? function called while Lua of the user's keeps the task from pausing
---@field arguments table<string, string> for the script
---@field scope? table the REPL's variables
---@field watch viewer.Watch
---@field wants table what has been asked for and not yet done
---@field errands function[] work to do inside the task
---@field lines table<string, boolean> this and the next five are as in viewer.Request
---@field overlays table<string, boolean> the request's `show`
---@field plot? string|tousle.Field
---@field most_slots number
---@field tier? integer
---@field layers { hidden: table<string, boolean>, isolated?: string, wire?: boolean }
---@field warning? string the last, for the status line
---@field warn fun(text: string)
local Session = {}
Session.__index = Session

local EDITIONS_KEPT, MOST_LOGGED = 8, 500
local PATIENCE = 0.12 -- seconds for which a drag lets outdated work go on, so that some of it shows
local STOPPED = "stopped"

---@param text string
---@param kind? "input"|"error"|"warning"
function Session:say(text, kind)
  table.insert(self.log, { text = text:sub(1, 20000), kind = kind or "output" })
  if #self.log > MOST_LOGGED then table.remove(self.log, 1) end
  self.said = self.said + 1
end

---Asks for the script to be run again.
---@param at_once? boolean false while a drag goes on
function Session:reload(at_once)
  self.wants.script = self.path ~= nil or nil
  self:refresh(at_once)
end

---Asks for the scene to be evaluated again, after a change to what is shown.
---@param at_once? boolean
function Session:refresh(at_once)
  self.wants.items, self.wants.ahead = true, true
  self.outdated = at_once == false and core.clock() + PATIENCE or 0
end

---Queues work, such as a line of the console's, that may evaluate values.
---@param work function
function Session:ask(work)
  table.insert(self.errands, work)
end

---Shows a scene that did not come from the script.
---@param scene any
---@param calls? tousle.Replay
function Session:show(scene, calls)
  self.members = util.map(script.members(scene, { label = self.path or "show" }), function(member)
    return { name = member.name, value = member.value, node = member.value._node }
  end)
  self.sequence = shots.is_sequence(scene) and scene or nil
  self.timeline.fps = self.sequence and self.sequence.fps or self.timeline.fps
  self.shot = self.sequence and self.sequence.shot_index:find(self.sequence.shown, {}).frames
  self.replay, self.script_failure = calls or self.replay, nil
  for _, call in ipairs(self.replay.calls) do
    call.value._node.inner = nil -- any of a style's steps may be tuned next, so all are cached
  end
  if not folding.node_at(self.replay, self.viewed) then self.viewed = nil end
  self.surveyed, self.wants.items = nil, true
  self:go_ahead()
end

function Session:run_script()
  local edits, side = self.edits, self.edits and self.edits.path
  self.watch:restart()
  self.watch:note(self.path)
  self.watch:note(side)
  if edits then edits:read() end
  if edits and edits.refused then error(edits.refused, 0) end
  local draft = self.project:read()
  cache.next_edition(EDITIONS_KEPT)
  profile.reset()
  local calls = replay.new(side or "", edits and edits:to_run() or {})
  calls.quiet = true
  local scene, variables = source.run(self.path, self.arguments, calls, draft)
  self:show(scene, calls)
  if edits then edits:follow(calls) end
  self.variables, self.runs = variables, self.runs + 1
end

---The members that are drawn: the scene's, or one call's result with the body that it is on.
---@return { name: string, node: tousle.Node }[]
function Session:visible()
  local list = {}
  local function add(address, prefix, shift)
    local node = folding.node_at(self.replay, address)
    if not node then return false end
    local body = node.type ~= "mesh" and node.body
    list[#list + 1] = body and { name = prefix .. "body", node = body, shift = shift } or nil
    list[#list + 1] = { name = prefix .. node.type, node = node, shift = shift }
    return true
  end
  if self.compared and not add(self.compared.address, "other ", self.compared.shift) then
    self.compared = nil
  end
  for _, member in ipairs(add(self.viewed, "") and {} or self.members) do
    local shown = member.name == self.isolated or not (self.isolated or self.hidden[member.name])
    list[#list + 1] = shown and member or nil
  end
  return list
end

---The call of the style with a name, or else of the first style.
---@param name? string|false
---@return tousle.Call?
function Session:style_call(name)
  for _, call in ipairs(self.replay.styles) do
    if not name or call.operator.name == name then return call end
  end
end

function Session:note_costs()
  local costs = {}
  for _, call in ipairs(self.replay.calls) do
    local known, cost = self.costs[call.address], { seconds = 0, fresh = false }
    for _, node in ipairs(call.nodes) do
      local own = profile.of(node)
      cost.seconds, cost.fresh =
        cost.seconds + own.seconds / math.max(own.runs, 1), cost.fresh or own.runs > 0
    end
    if known and not cost.fresh then cost.seconds = known.seconds end
    costs[call.address] = cost
  end
  self.costs = costs
end

function Session:evaluate()
  local handles = self.handles and self.handles(self) or {}
  local members, timeline = handles.members or self:visible(), self.timeline
  local names = table.concat(util.map(members, function(member)
    return tostring(member.node)
  end))
  if self.surveyed ~= names then timeline:survey(members, self.shot) end
  local frame, framing = timeline.frame, self.framing -- a later wish waits for newer hair
  self.surveyed, self.frame_begun = names, frame
  local made, shapes = items.evaluate({
    members = members,
    seconds = not self.at_rest and timeline:seconds() or nil,
    handles = handles,
    show = self.overlays,
    lines = self.lines,
    plot = self.plot,
    most_slots = self.most_slots,
    tier = self.tier,
    layers = self.layers,
  }, self.items)
  if timeline.animated and not self.at_rest then timeline:identify(frame) end
  if framing and #made > 0 then self.subject = self:survey(made, frame) end
  self:note_costs()
  self.replay:note_lapses()
  self.items, self.shapes, self.frame = made, shapes, frame
end

---The box that the camera should frame.
---@param made viewer.Item[]
---@param frame integer
---@return tousle.Box
function Session:survey(made, frame)
  local nodes = {}
  for _, item in ipairs(made) do
    nodes[#nodes + 1] = item.box and not item.role and not item.hidden and item.node or nil
  end
  local box = camera.survey(
    nodes,
    { frame / self.timeline.fps },
    { framing = self.framing },
    { label = "view" }
  )
  for axis, shift in ipairs(self.compared and self.compared.shift or {}) do
    box.min[axis], box.max[axis] =
      box.min[axis] + math.min(shift, 0), box.max[axis] + math.max(shift, 0)
  end
  self.framing = nil
  return box
end

---Asks for `subject` to be set to the box round the hair, or round everything.
---@param what "hair"|"all"
function Session:find(what)
  self.framing, self.wants.items = what, true
end

---Starts the most urgent work, if there is any.
function Session:begin()
  local wants = self.wants
  local kind, work
  if wants.script then
    kind, work = "script", self.run_script
  elseif self.errands[1] then
    kind, work = "errand", table.remove(self.errands, 1)
  elseif wants.items then
    kind, work = "items", self.evaluate
  elseif
    wants.ahead
    and self.timeline.animated
    and not (self.failure or self.at_rest or self.halted)
    and not self.timeline.playing
  then
    kind, work = "ahead", function()
      self.timeline:look_ahead()
    end
  else
    return
  end
  wants[kind], self.outdated = nil, nil
  self.kind, self.stopping, self.began = kind, false, core.clock()
  self.task = task.start(function()
    work(self)
  end)
  self.task:watch(function()
    self:check()
  end)
end

---@return boolean whether the task in hand is no longer worth finishing
function Session:is_outdated()
  if self.stopping then return true end
  if self.kind == "ahead" then
    return self.wants.items or self.errands[1] ~= nil or self.timeline.playing
  end
  if self.kind == "errand" or self.kind == "script" and not self.wants.script then return false end
  return self.outdated ~= nil and core.clock() >= self.outdated
end

---Keeps the window alive while Lua runs on, and is how an endless loop ends.
function Session:check()
  if not self.unwinding and core.clock() - self.resumed > 0.1 then
    script.watcher = nil
    self:poll()
    -- On a thread of its own, the task's hook cannot start a frame inside a frame.
    if self.on_busy then coroutine.wrap(self.on_busy)() end
    script.watcher, self.resumed, self.unwinding = self.watch, core.clock(), self:is_outdated()
    -- From here every instruction raises, so that no pcall of the user's can go on.
    if self.unwinding then
      debug.sethook(debug.gethook() --[[@as function]], "", 1)
    end
  end
  if self.unwinding then error(STOPPED, 0) end
end

---Stops the work in hand, at the user's wish.
function Session:stop()
  self.stopping, self.timeline.playing = self.task ~= nil, false
end

---Stops simulating ahead, and leaves other work alone.
function Session:halt()
  self.halted, self.timeline.playing = true, false
  if self.kind == "ahead" then self:stop() end
end

---Simulates the rest of the timeline while there is nothing else to do, even after a stop.
function Session:go_ahead()
  self.wants.ahead, self.halted = true, nil
end

---@param message? string
function Session:conclude(message)
  local kind, dropped = self.kind, message == STOPPED
  self.task:cancel()
  self.task, self.kind, self.unwinding, script.diverted = nil, nil, false, nil
  op.abandon()
  if dropped and not self.stopping then
    self.wants.ahead = true
    return
  elseif dropped then
    self.wants.ahead, self.halted = nil, kind == "ahead"
    message = kind ~= "ahead" and "Stopped. Save the script, or press R, to go on." or nil
  end
  if kind == "errand" then
    if message then self:say(message, "error") end
  elseif kind == "script" then
    self.script_failure = message
    self.failure = message or self.failure
    self.wants.items = self.wants.items and not message or self.wants.script
  elseif kind == "items" or message then
    self.failure, self.took = self.script_failure or message, core.clock() - self.began
    if message then self.timeline.playing = false end
  end
end

---Notices changed files and a changed frame.
function Session:poll()
  if self.watch:changed() and not self.wants.script then self:reload() end
  if self.timeline.frame ~= self.frame_begun and self.frame_begun then
    self.frame_begun = nil
    self:refresh(false)
  end
end

---Works for up to about this long. Returns whether there is more to do.
---@param seconds number
---@return boolean
function Session:step(seconds)
  local deadline = core.clock() + seconds
  self:poll()
  repeat
    if self.task and self:is_outdated() then self:conclude(STOPPED) end
    if not self.task then self:begin() end
    if not self.task then return false end
    local warn = errors.on_warning
    errors.on_warning, script.watcher, self.resumed = self.warn, self.watch, core.clock()
    local ok, done = pcall(self.task.step, self.task, math.max(deadline - core.clock(), 0))
    errors.on_warning, script.watcher = warn, nil
    if not ok or done then
      self:conclude(self.unwinding and STOPPED or not ok and errors.explain(done) or nil)
    end
  until core.clock() >= deadline
  return true
end

---Whether what is shown is still to be brought up to date.
---@return boolean
function Session:is_behind()
  return (self.wants.script or self.wants.items or self.kind == "script" or self.kind == "items")
    == true
end

---Works until what is shown is up to date, or has failed.
function Session:settle()
  repeat
    self:step(0.002)
    if core.interrupted() then error("interrupted", 0) end
  until not self:is_behind() and not self.errands[1] and self.kind ~= "errand"
end

---@param path? string
---@param options { arguments?: table<string, string>, frames?: integer[], fps?: number }
---@return viewer.Session
return function(path, options)
  path = path and paths.tidy(path)
  local self = setmetatable({
    path = path,
    arguments = options.arguments or {},
    timeline = new_timeline(options),
    watch = watch.new(),
    replay = replay.new("", {}),
    variables = _G,
    members = {},
    hidden = {},
    lines = {},
    layers = { hidden = {} },
    overlays = {},
    items = {},
    shapes = {},
    costs = {},
    errands = {},
    log = {},
    wants = {},
    said = 0,
    runs = 0,
    framing = "hair",
    most_slots = 2 ^ 25,
  }, Session)
  function self.warn(text)
    local folder = path and path:match("^.*/") or "" -- which could fill the status line
    self.warning = text:sub(1, #folder) == folder and text:sub(#folder + 1) or text
    self:say(text, "warning")
  end
  if path and paths.extension(path) == "lua" then
    self.edits = new_edits(path, function()
      self:reload(false)
    end, function()
      self.watch:accept(self.edits.path)
    end)
  end
  self.project = new_project(self)
  self:reload()
  return self
end
