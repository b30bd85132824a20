-- The jobs of a bake: which there are, what each waits for, which are stale and why; and doing one.

local against = require "tousle.shots.against"
local cache = require "tousle.graph.cache"
local cell = require "tousle.shots.cell"
local core = require "tousle.native"
local errors = require "tousle.errors"
local grid = require "tousle.shots.grid"
local names = require "tousle.shots.names"
local products = require "tousle.shots.products"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local plan = {}

---A cell's job has a `rig`. Any other draws a shot, or the takes of a wedge.
---@class tousle.Job
---@field id string safe in paths and commands
---@field shot tousle.Shot
---@field rig? tousle.Rig
---@field takes? tousle.Shot[]
---@field after tousle.Job[]
---@field stale? boolean it has something to make
---@field simulates? boolean that includes its cache
---@field why? string
---@field cache? string its cache's key
---@field error? string
---@field resumed? number the frame of the checkpoint that it went on from

---@class tousle.BakeOptions
---@field shots? tousle.Shot[] all of them if absent
---@field rigs? tousle.Rig[]
---@field wedges? table<tousle.Shot, tousle.Shot[]> takes to bake in place of a shot
---@field pictures? boolean
---@field playblast? boolean
---@field checkpoint? number

---@class tousle.Plan
---@field sequence tousle.Sequence
---@field store tousle.Store
---@field options tousle.BakeOptions
---@field jobs tousle.Job[] each after those that it waits for
---@field by_id table<string, tousle.Job>
local Plan = {}
Plan.__index = Plan

-- The inputs that a change is put down to, in the order of telling.
local SIMULATED = {
  "groom",
  "animation",
  "preset",
  "wind",
  "grabs",
  "colliders",
  "other rigs",
  "teleports",
  "preroll",
}
local AFTERWARDS = { "fixes", "hair", "limits", "camera" }

---@param rig tousle.Rig
---@param shot tousle.Shot
---@return string
local function id_of(rig, shot)
  return products.folder(shot) .. "/" .. rig.stem
end

---@param job tousle.Job
---@return tousle.Job
function Plan:add(job)
  self.jobs[#self.jobs + 1], self.by_id[job.id] = job, job
  return job
end

---The job of a cell, if the plan has it.
---@param rig tousle.Rig
---@param shot tousle.Shot
---@return tousle.Job?
function Plan:job(rig, shot)
  return self.by_id[id_of(rig, shot)]
end

---Adds a cell, after any that it continues from or keeps out of.
---@param rig tousle.Rig
---@param shot tousle.Shot
---@return tousle.Job
function Plan:add_cell(rig, shot)
  local chain, at = {}, shot ---@type tousle.Shot[], tousle.Shot?
  while at and not self:job(rig, at) do
    chain[#chain + 1], at = at, grid.source(rig, at)
  end
  local job = at and self:job(rig, at)
  for index = #chain, 1, -1 do
    local after = { job }
    for _, other in ipairs(against.rigs(rig, chain[index])) do
      after[#after + 1] = self:add_cell(other, chain[index])
    end
    job = self:add { id = id_of(rig, chain[index]), shot = chain[index], rig = rig, after = after }
  end
  return assert(job)
end

---@param sequence tousle.Sequence
---@param store tousle.Store
---@param options tousle.BakeOptions
---@return tousle.Plan
function plan.new(sequence, store, options)
  local self = { sequence = sequence, store = store, options = options, jobs = {}, by_id = {} }
  setmetatable(self, Plan)
  for _, shot in ipairs(options.shots or sequence.shots) do
    local takes, cells = options.wedges and options.wedges[shot], {}
    for _, take in ipairs(takes or { shot }) do
      for _, rig in ipairs(not takes and options.rigs or sequence.rigs) do
        if grid.is_on(rig, take) then cells[#cells + 1] = self:add_cell(rig, take) end
      end
    end
    if options.pictures and #cells > 0 then
      local id = (takes and "wedges/" or "shots/") .. shot.stem
      self:add { id = id, shot = shot, takes = takes, after = cells }
    end
  end
  return self
end

---Calls `work` with a job's products and cells, and then lets go of what they left in memory.
---@param job tousle.Job
---@param work fun(list: tousle.Product[], cells: tousle.Cell[])
---@return string? error
function Plan:with_products(job, work)
  local sequence, store, cells = self.sequence, self.store, {}
  local ok, message = pcall(task.finish, function()
    if job.rig then
      cells[1] = cell.new(sequence, job.rig, job.shot, store)
      return work(products.of_cell(cells[1], self.options.checkpoint), cells)
    end
    local takes = util.map(job.takes or { job.shot }, function(shot)
      return util.map(cell.all(sequence, shot, store), function(one)
        cells[#cells + 1] = one
        return one
      end)
    end)
    if job.takes then return work(products.of_wedge(job.shot, takes), cells) end
    work(products.of_shot(takes[1], self.options.playblast), cells)
  end)
  for _, one in ipairs(cells) do
    one:release()
  end
  if errors.status(message) == "cancelled" or (not ok and core.interrupted()) then
    error("interrupted", 0)
  end
  if ok then return nil end
  local place, text = job.shot.place, names.shown(tostring(message))
  return place.label:find("^row ") and errors.at(place, text) or text
end

---@param before table<string, string>
---@param now table<string, string>
---@param inputs string[]
---@return string[]
local function differences(before, now, inputs)
  local changed = {}
  for _, input in ipairs(inputs) do
    if before[input] ~= now[input] then changed[#changed + 1] = input end
  end
  return changed
end

---Why a cell must be simulated.
---@param one tousle.Cell
---@param verdict string of its cache
---@param last? table its last record
---@return string
local function why_simulate(one, verdict, last)
  if verdict == "damaged" then return "cache damaged" end
  if not last then return "new" end
  if last.cache == one:key() then return "cache missing" end
  local before, now = last.inputs, one:inputs()
  if before.program ~= now.program then return "Tousle changed" end
  -- Whatever varies is sampled over the frames, and what is made from the groom changes with it.
  local changed = before.frames ~= now.frames and { "frames" }
    or differences(before, now, SIMULATED)
  if before.continues ~= now.continues and changed[1] ~= "groom" then
    local source = before.continues ~= "" and grid.source(one.rig, one.shot)
    changed[#changed + 1] = source and names.shown(source.name) or "continuity"
  end
  return (#changed > 0 and table.concat(changed, ", ") or "motion between frames") .. " changed"
end

---@param product tousle.Product
---@param exact? boolean
---@return string
function Plan:verdict(product, exact)
  local verdict, record = self.store:check(product.record, product.key)
  local wanting = verdict == "fresh" and not exact and product.wanting
  return wanting and wanting(record --[[@as tousle.Record]]) and "missing" or verdict
end

---Notes on a job whether it is stale, and why.
---@param job tousle.Job
---@param exact? boolean ask for nothing but what the machine that did the job could make
function Plan:inspect(job, exact)
  job.stale, job.simulates, job.why = false, false, nil
  job.error = self:with_products(job, function(list, cells)
    job.cache = job.rig and cells[1]:key()
    for _, product in ipairs(list) do
      local verdict = self:verdict(product, exact)
      if verdict ~= "fresh" then
        local last = job.rig and self.store:get(list[2].record)
        job.stale, job.simulates = true, product.what == "cache"
        job.why = ("%s %s"):format(product.what, verdict)
        if job.simulates then
          job.why = why_simulate(cells[1], verdict, last)
        elseif product.what == "review" and last and last.cache ~= job.cache then
          job.why = "back to an earlier cache"
        elseif product.what == "review" and last then
          local changed = differences(last.inputs, products.inputs(cells[1]), AFTERWARDS)
          if #changed > 0 then job.why = table.concat(changed, ", ") .. " changed" end
        end
        return
      end
    end
  end)
end

---Whether every rig that a job draws is cached or is going to be.
---@param job tousle.Job
---@return boolean
function Plan:can_draw(job)
  for _, rig in ipairs(not job.takes and self.sequence.rigs or {}) do
    if grid.is_on(rig, job.shot) and not self:job(rig, job.shot) then
      local other = { id = "", shot = job.shot, rig = rig, after = {} }
      self:inspect(other)
      if other.simulates or other.error then return false end
    end
  end
  return true
end

---Why a job cannot run, if one that it waits for has failed. A cell needs only the other's cache.
---@param job tousle.Job
---@return string?
function Plan:blocked(job)
  for _, other in ipairs(job.after) do
    local cached = other.error and job.rig and other.cache
    local lost = other.error
      and not (cached and self.store:check("cache/" .. other.cache, other.cache) == "fresh")
    if lost and job.rig and other.rig ~= job.rig then
      return ("keeps out of %s, which failed"):format(plan.title(other))
    elseif lost and job.rig then
      return ("continues from %s, which failed"):format(names.shown(other.shot.name))
    elseif lost then
      return "not drawn"
    end
  end
end

---Inspects every job.
---@param progress? fun(fraction: number)
function Plan:survey(progress)
  for index, job in ipairs(self.jobs) do
    local blocked = self:blocked(job)
    if job.rig and blocked then
      job.error = blocked
    elseif job.rig or (not blocked and self:can_draw(job)) then
      self:inspect(job)
    end
    if progress then progress(index / #self.jobs) end
  end
end

---@param job tousle.Job
---@return string
function plan.error_record(job)
  return products.record(job.takes and job.takes[1] or job.shot, job.rig, "error")
end

---Keeps a job's error for the review page, or removes an old one.
---@param job tousle.Job
function Plan:note(job)
  local name = plan.error_record(job)
  if not job.error then return self.store:remove(name .. ".json") end
  pcall(self.store.put, self.store, name, { error = job.error }) -- the table tells of it anyway
end

---If a shot has been recut, removes what was made of the old cut and would not be made again now:
---its pictures, and the deliveries of recipes and rigs that it no longer has.
---@param one tousle.Cell
---@param list tousle.Product[]
function Plan:clear_old_cut(one, list)
  local store, shot, current = self.store, one.shot, {}
  local last = store:get(products.record(shot, one.rig, "check"))
  if not last or table.concat(last.frames, " ") == table.concat(one.frames, " ") then return end
  for _, product in ipairs(list) do
    current[product.record] = true
  end
  local folder = products.record(shot, nil, "")
  for _, entry in ipairs(core.list(store:path(folder))) do
    local name = folder .. entry:gsub("%.json$", "")
    local kept = current[name]
    for _, rig in ipairs(self.sequence.rigs) do -- which each see to their own
      local others = rig ~= one.rig and grid.is_on(rig, shot)
      kept = kept or others and name:find(products.record(shot, rig, ""), 1, true) == 1
    end
    local record = not kept and store:get(name)
    if record then
      store:retire(record)
      store:remove(name .. ".json")
    end
  end
end

---Makes what is stale of a job, and notes its `error` if it has one.
---@param job tousle.Job
---@param progress fun(fraction: number)
function Plan:perform(job, progress)
  local store = self.store
  job.error = self:with_products(job, function(list, cells)
    if job.rig then self:clear_old_cut(cells[1], list) end
    for _, product in ipairs(list) do
      -- Cells with the same inputs share a cache, and bakes may share the folder.
      store:alone(product.what == "cache" and product.record or job.id, function()
        if self:verdict(product) == "fresh" then return end
        local data, files = product.make(progress)
        job.resumed = data.resumed or job.resumed
        if files then
          store:record(product.record, util.merge(data, { key = product.key }), files)
        end
      end)
    end
  end)
  self:note(job)
  cache.next_job(#self.sequence.rigs + 1)
end

---The jobs that have something to make.
---@return tousle.Job[]
function Plan:stale()
  local stale = {}
  for _, job in ipairs(self.jobs) do
    if job.stale and not job.error then stale[#stale + 1] = job end
  end
  return stale
end

---How a job is called in messages.
---@param job tousle.Job
---@return string
function plan.title(job)
  return names.shown(job.shot.name .. " " .. (job.rig and job.rig.name or "pictures"))
end

return plan
