-- A plan's stale jobs as commands, and as Slurm job arrays. The nodes share the folder, the script
-- and the program, so a job is one command and its result is its records.

local core = require "tousle.native"
local errors = require "tousle.errors"
local plan = require "tousle.shots.plan"
local platform = require "tousle.system.platform"
local process = require "tousle.system.process"
local util = require "tousle.util"

local farm = {}

local SLURM = { label = "--slurm" }

-- Slurm's own default, for a cluster that will not say.
local USUAL_ARRAY_SIZE = 1001

-- An array names up to this many elements that it waits for, and past that their whole arrays.
local MOST_DEPENDENCIES = 64

local FIRST_PAUSE, LONGEST_PAUSE, MOST_SILENCES = 0.25, 10, 30

---The stale jobs in stages. Those of a stage can run at once, when the earlier stages have ended.
---@param bake tousle.Plan
---@return tousle.Job[][]
function farm.stages(bake)
  local stages, stage_of = {}, {}
  for _, job in ipairs(bake:stale()) do
    local stage = 1
    for _, other in ipairs(job.after) do
      stage = math.max(stage, (stage_of[other] or 0) + 1)
    end
    stage_of[job], stages[stage] = stage, stages[stage] or {}
    table.insert(stages[stage], job)
  end
  return stages
end

---The shell command that does one job.
---@param command string[] the bake's
---@param id string
---@return string
function farm.line(command, id)
  local words = { util.unpack(command) }
  words[#words + 1] = "--job=" .. id
  local enter, unsafe = platform.shell.enter(core.real_path(".")), platform.shell.unsafe
  local found = unsafe and (enter[2] .. table.concat(words)):match(unsafe)
  if found then
    errors.raise({ label = "--commands" }, "this shell cannot take %q in a path or argument", found)
  end
  return ("%s && %s"):format(process.quote(enter), process.quote(words))
end

---@param name string
---@param ... string
---@return boolean
---@return string
local function call(name, ...)
  local path = process.find(name)
  if not path then
    errors.raise(SLURM, "needs Slurm's %s on PATH; for another scheduler, use --commands", name)
  end
  return process.run { path, ... }
end

---@return integer
local function array_limit()
  local _, config = call("scontrol", "show", "config")
  local size = tonumber(config:match("MaxArraySize%s*=%s*(%d+)") or "") or USUAL_ARRAY_SIZE
  if size == 0 then
    errors.raise(SLURM, "this cluster has job arrays turned off; use --commands")
  end
  return math.min(size, tonumber(config:match("max_array_tasks=(%d+)") or "") or size)
end

---@class tousle.Farm
---@field bake tousle.Plan
---@field name string of its jobs in the queue
---@field folder string the store's, in full
---@field elements table<string, string> the element of an array, like "12_3", by job
---@field arrays string[] those just submitted
---@field adopted integer jobs that an earlier submission has queued already
local Farm = {}
Farm.__index = Farm

---The elements that are queued or running, or nil and a reason if Slurm does not answer.
---@return table<string, boolean>?
---@return string
function Farm:queued()
  local ok, output = call("squeue", "-h", "-a", "-r", "-o", "%i", "-n", self.name)
  local queued = {}
  for element in output:gmatch("[^\n]+") do
    queued[element:match("^%s*(%d+_%d+)%s*$") or ""] = true
  end
  queued[""] = nil
  return ok and queued or nil, process.summary(output)
end

---@param jobs tousle.Job[]
---@return string?
function Farm:dependency(jobs)
  local elements, arrays = {}, {}
  for _, job in ipairs(jobs) do
    for _, other in ipairs(job.after) do
      local element = self.elements[other.id]
      if element then
        elements[element], arrays[element:match("^%d+")] = true, true
      end
    end
  end
  local list = util.sorted_keys(elements)
  if #list > MOST_DEPENDENCIES then list = util.sorted_keys(arrays) end
  -- With afterok, what follows a failure would sit in the queue for good. A job checks for itself.
  return list[1] and "afterany:" .. table.concat(list, ":")
end

---Submits some jobs as one array.
---@param jobs tousle.Job[]
---@param command string[]
---@param own string[] the user's options for sbatch
function Farm:submit_array(jobs, command, own)
  local store, lines = self.bake.store, { "#!/bin/sh", 'case "$SLURM_ARRAY_TASK_ID" in' }
  for index, job in ipairs(jobs) do
    lines[#lines + 1] = ("%d) %s ;;"):format(index - 1, farm.line(command, job.id))
  end
  local text = table.concat(lines, "\n") .. "\n*) exit 2 ;;\nesac\n"
  local script = ("farm/%s.sh"):format(core.digest(text):sub(1, 12))
  store:write(script, text)
  local words = { "--output=" .. self.folder:gsub("%%", "%%%%") .. "/farm/%A_%a.log" }
  local waits, throttle = { self:dependency(jobs) }, ""
  for _, word in ipairs(own) do
    local wait, most = word:match("^%-%-dependency=(.+)"), word:match("^%-%-array=(%%%d+)$")
    waits[#waits + 1], throttle = wait, most or throttle
    words[#words + 1] = not (wait or most) and word or nil
  end
  words[#words + 1] = waits[1] and "--dependency=" .. table.concat(waits, ",")
  words[#words + 1] = ("--array=0-%d%s"):format(#jobs - 1, throttle)
  words[#words + 1] = "--job-name=" .. self.name
  words[#words + 1] = self.folder .. "/" .. script
  local ok, output = call("sbatch", "--parsable", util.unpack(words))
  local array = ok and ("\n" .. output):match("\n(%d+)[;\n]")
  if not array then
    local advice = #self.arrays > 0 and "; earlier arrays stay queued, so bake again for the rest"
    errors.raise(SLURM, "%s%s", process.summary(output), advice or "")
  end
  table.insert(self.arrays, array)
  for index, job in ipairs(jobs) do
    self.elements[job.id] = ("%s_%d"):format(array, index - 1)
  end
  store:put("farm/queued", self.elements)
end

---Submits the stale jobs that are not in the queue already, and then one that writes the review.
---@param bake tousle.Plan
---@param command string[] the bake's, which `--job` narrows to one job
---@param own string[] the user's options for sbatch
---@param detach boolean
---@return tousle.Farm
function farm.submit(bake, command, own, detach)
  local folder = assert(core.real_path(bake.store.folder))
  local self = { bake = bake, folder = folder, elements = {}, arrays = {}, adopted = 0 }
  self.name = "tousle-" .. core.digest(folder):sub(1, 8)
  setmetatable(self, Farm)
  if #bake:stale() == 0 then return self end
  if folder:find("\\") then errors.raise(SLURM, "Slurm cannot keep logs in a path with a \\") end
  bake.store:alone("farm", function()
    local queued, reason = self:queued()
    if not queued then error(errors.at(SLURM, reason), 0) end
    for id, element in pairs(bake.store:get("farm/queued") or {}) do
      self.elements[id] = queued[element] and id ~= "review" and element or nil
    end
    local limit = array_limit()
    for _, stage in ipairs(farm.stages(bake)) do
      local batch = {}
      for index, job in ipairs(stage) do
        if self.elements[job.id] then
          self.adopted = self.adopted + 1
        else
          batch[#batch + 1] = job
          bake:note(job)
        end
        if #batch == limit or (index == #stage and #batch > 0) then
          self:submit_array(batch, command, own)
          batch = {}
        end
      end
    end
    if detach and #self.arrays > 0 then
      self:submit_array({ { id = "review", after = bake:stale() } }, command, own)
    end
  end)
  return self
end

---Waits until the jobs have left the queue, and notes how each ended.
---@param progress fun(label: string, fraction: number)
function Farm:wait(progress)
  local bake, pause, silences = self.bake, FIRST_PAUSE, 0
  local jobs = bake:stale()
  while #jobs > 0 do
    local queued, reason = self:queued()
    local left = 0
    for _, job in ipairs(jobs) do
      if not queued or queued[self.elements[job.id]] then left = left + 1 end
    end
    silences = queued and 0 or silences + 1
    if silences > MOST_SILENCES then
      errors.raise(SLURM, "%s; bake again to go on waiting", reason)
    end
    if left == 0 then break end
    progress("on the farm", 1 - left / #jobs)
    process.poll({}, pause)
    pause = math.min(pause * 1.1, LONGEST_PAUSE)
  end
  for _, job in ipairs(jobs) do
    local blocked, result = bake:blocked(job), util.merge(job)
    if not blocked then bake:inspect(result, true) end
    if blocked then
      job.error = job.rig and blocked or nil
    elseif result.stale or result.error then
      local log = bake.store:path(("farm/%s.log"):format(self.elements[job.id]))
      job.error = (bake.store:get(plan.error_record(job)) or result).error
        or ("its job ended with nothing to show; see " .. log)
    end
    bake:note(job)
  end
end

return farm
