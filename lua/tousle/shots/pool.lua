-- Doing a plan's jobs on this machine. Each worker runs the script once, then takes jobs by name
-- on its standard input and answers on its standard output.

local core = require "tousle.native"
local json = require "tousle.io.json"
local plan = require "tousle.shots.plan"
local process = require "tousle.system.process"
local store = require "tousle.shots.store"

local pool = {}

-- Sets a worker's answers apart from whatever the script prints.
local MARK = "\30tousle "

local PATIENCE = 0.1

---@class tousle.Worker
---@field child any
---@field text string output short of a whole line
---@field job? tousle.Job
---@field fraction number

---@param answer table
local function say(answer)
  io.stdout:write(MARK, store.encode(answer), "\n")
  io.stdout:flush()
end

---A worker's side.
---@param bake tousle.Plan
function pool.serve(bake)
  for id in io.stdin:lines() do
    local job, told = bake.by_id[id], core.clock()
    if job then
      bake:perform(job, function(fraction)
        if core.clock() - told < PATIENCE then return end
        told = core.clock()
        say { fraction = fraction }
      end)
    end
    job = job or { error = "the script changed during the bake; bake again" }
    say { done = true, error = job.error, resumed = job.resumed }
  end
end

---Hands out jobs in order, each once those that it waits for are done.
---@param bake tousle.Plan
---@param jobs tousle.Job[]
---@return fun(): tousle.Job? take
---@return fun(job: tousle.Job) finish
---@return fun(): integer finished
local function queue(bake, jobs)
  local waits, followers, ready, head, finished = {}, {}, {}, 1, 0
  for _, job in ipairs(jobs) do
    waits[job], followers[job] = 0, {}
    for _, other in ipairs(job.after) do
      if followers[other] then
        waits[job] = waits[job] + 1
        table.insert(followers[other], job)
      end
    end
    if waits[job] == 0 then ready[#ready + 1] = job end
  end
  local urgent = {} -- jobs that have just been let go, so that chains and shots finish early
  local function finish(job)
    finished = finished + 1
    for _, other in ipairs(followers[job]) do
      waits[other] = waits[other] - 1
      if waits[other] == 0 then table.insert(urgent, 1, other) end
    end
  end
  local function take()
    while #urgent > 0 or ready[head] do
      local job = table.remove(urgent)
      if not job then
        job, head = ready[head], head + 1
      end
      local blocked = bake:blocked(job)
      if not blocked then return job end
      job.error = job.rig and blocked or nil
      bake:note(job)
      finish(job)
    end
  end
  return take, finish, function()
    return finished
  end
end

---Reads what a worker has said. Returns whether its job has ended.
---@param bake tousle.Plan
---@param worker tousle.Worker
---@return boolean
local function listen(bake, worker)
  local job, chunk = assert(worker.job), worker.child:receive()
  if not chunk then
    local status = worker.child:close()
    local how = status < 0 and "was killed by signal %d" or "ended with status %d"
    worker.child, job.error = nil, "its process " .. how:format(math.abs(status))
    bake:note(job)
    return true
  end
  local lines, ended = worker.text .. chunk, false
  worker.text = lines:sub((lines:match("^.*\n()") or 1) --[[@as integer]])
  for text in lines:gmatch(MARK .. "([^\n]*)\n") do
    local answer = json.decode(text) --[[@as table]]
    worker.fraction = answer.fraction or 0
    if answer.done then
      ended, job.error, job.resumed = true, answer.error, answer.resumed
    end
  end
  return ended
end

---Does the stale jobs: here if `count` is 1, or else on that many workers.
---@param bake tousle.Plan
---@param count integer
---@param command string[] starts a worker
---@param progress fun(label: string, fraction: number)
function pool.run(bake, count, command, progress)
  local jobs, workers = bake:stale(), {}
  local take, finish, finished = queue(bake, jobs)
  if count == 1 then
    for job in take do
      local function report(fraction)
        progress(plan.title(job), (finished() + fraction) / #jobs)
      end
      report(0)
      bake:perform(job, report)
      finish(job)
    end
    return
  end
  local ok, message = pcall(function()
    while true do
      local busy, children, under_way = {}, {}, 0
      for index = 1, count do
        local worker = workers[index] or { text = "", fraction = 0 }
        local job = not worker.job and take()
        if job then
          worker.child, worker.job = worker.child or core.spawn(command), job
          worker.child:send(job.id .. "\n")
        end
        if worker.job then
          busy[#busy + 1], children[#busy + 1] = worker, worker.child
          under_way = under_way + worker.fraction
        end
        workers[index] = worker
      end
      if #busy == 0 then return end
      progress(plan.title(busy[1].job), (finished() + under_way) / #jobs)
      local worker = busy[process.poll(children, PATIENCE) or 0]
      if worker and listen(bake, worker) then
        finish(worker.job)
        worker.job, worker.fraction = nil, 0
      end
    end
  end)
  for _, worker in ipairs(workers) do
    if worker.child then worker.child[worker.job and "stop" or "close"](worker.child) end
  end
  if not ok then error(message, 0) end
end

return pool
