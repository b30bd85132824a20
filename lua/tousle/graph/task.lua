-- Evaluation runs in a coroutine that yields while a kernel works on other threads. A headless
-- caller just steps it to the end; an interactive one steps it between frames, or cancels it.

local core = require "tousle.native"
local errors = require "tousle.errors"
local util = require "tousle.util"

local task = {}

---@class tousle.Task
---@field thread thread
---@field job? any the kernel it is waiting for
---@field label? string what that kernel is doing
---@field long? { label: string, fraction: number, step?: number, shown?: number } a loop of many kernels, when one is running
---@field results? table
local Task = {}
Task.__index = Task

---@type table<thread, tousle.Task>
local running = setmetatable({}, { __mode = "k" })

---Told about ten times a second how far long work has come, and with nil when it ends.
---@type fun(label?: string, fraction?: number)?
task.on_progress = nil

---Counts the times that work has been asked for. Between two, a script may change anything.
task.entries = 0

---@return tousle.Task?
local function current()
  return running[coroutine.running() or false]
end

---@param work function
---@return tousle.Task
function task.start(work)
  local made = setmetatable({ thread = coroutine.create(work) }, Task)
  running[made.thread], task.entries = made, task.entries + 1
  return made
end

---@param ok boolean
---@param ... any
function Task:resumed(ok, ...)
  core.resuming(nil)
  if not ok then error((...), 0) end
  if coroutine.status(self.thread) == "dead" then self.results = { n = select("#", ...), ... } end
end

---Works for about this long, and returns whether the task has finished. Raises its error.
---@param seconds number
---@return boolean
function Task:step(seconds)
  local deadline = core.clock() + seconds
  while not self.results do
    if self.job and not self.job:wait(math.max(deadline - core.clock(), 0)) then return false end
    core.resuming(self.thread)
    self:resumed(coroutine.resume(self.thread))
    if core.clock() > deadline then break end
  end
  return self.results ~= nil
end

---@return string? label
---@return number fraction
function Task:progress()
  local long, own = self.long, self.job and self.job:progress() or 0
  if not long then return self.label, own end
  long.shown = math.max(long.shown or 0, long.fraction + (long.step or 0) * own)
  return long.label, long.shown
end

---Calls `check` every so often while the task runs Lua of its own. It may raise, to stop the task.
---@param check function
---@param every? integer instructions; by default a prime, which no loop can keep step with
function Task:watch(check, every)
  local jit, hook = rawget(_G, "jit"), check
  if jit then -- its compiled loops never call a hook, and it has one hook for all coroutines
    jit.off()
    jit.flush()
    function hook()
      if current() == self then check() end
    end
  end
  debug.sethook(self.thread, hook, "", every or 10007)
end

---Stops the task. Nothing unfinished has been cached.
function Task:cancel()
  if self.job then self.job:cancel() end
  running[self.thread] = nil
end

---Runs `work` as a task until it is done, or just calls it from inside one.
---@param work function
---@return any ...
function task.finish(work)
  task.entries = task.entries + 1
  if current() then return work() end
  local job = task.start(work)
  local ok, message = pcall(function()
    while not job:step(0.1) do
      if core.interrupted() then error("interrupted", 0) end
      if task.on_progress then task.on_progress(job:progress()) end
    end
  end)
  job:cancel()
  if task.on_progress then task.on_progress() end
  if not ok then error(message, 0) end
  return util.unpack(job.results, 1, job.results.n)
end

---@param place tousle.Place
---@param ok boolean
---@param message string
---@param ... any
---@return any ...
local function conclude(place, ok, message, ...)
  if not ok then
    errors.fail(errors.status(message), errors.at(place, (message:gsub("%c", " "))))
  end
  for line in message:gmatch("[^\n]+") do
    errors.warn(place, line)
  end
  return ...
end

---Runs a job at once on this thread: for those that take less time than starting another.
---@param job any
---@param place tousle.Place blamed for errors and warnings
---@return any ... its data and its table of results, each if it has any
function task.now(job, place)
  return conclude(place, job:finish())
end

---Runs a job, yielding meanwhile if this is inside a task.
---@param job any
---@param place tousle.Place
---@return any ...
function task.await(job, place)
  local owner = current()
  local can_yield = rawget(coroutine, "isyieldable")
  if owner and can_yield() then
    owner.job, owner.label = job, place.label
    coroutine.yield()
    owner.job = nil
  end
  return task.now(job, place)
end

---Calls `each(1)` to `each(count)`, showing them as one piece of work.
---@param label string
---@param count integer
---@param each fun(index: integer)
function task.loop(label, count, each)
  local owner = current()
  local long = { label = label, fraction = 0 }
  local outermost = owner and not owner.long and count > 1
  if owner and outermost then owner.long = long end
  for index = 1, count do
    each(index)
    long.fraction = index / count
  end
  if owner and outermost then owner.long = nil end
end

---Runs stages in turn, showing them as one piece of work under the label of each.
---@param stages { label: string, weight: number, work: function }[] `weight` is its usual time
function task.stages(stages)
  local owner, total = current(), 0
  local long = { label = "", fraction = 0 }
  local outermost = owner and not owner.long
  for _, stage in ipairs(stages) do
    total = total + stage.weight
  end
  if owner and outermost then owner.long = long end
  for _, stage in ipairs(stages) do
    long.label, long.step = stage.label, stage.weight / total
    stage.work()
    long.fraction = long.fraction + long.step
  end
  if owner and outermost then owner.long = nil end
end

return task
