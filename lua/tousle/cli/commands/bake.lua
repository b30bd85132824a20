local cli = require "tousle.cli"
local core = require "tousle.native"
local errors = require "tousle.errors"
local farm = require "tousle.shots.farm"
local paths = require "tousle.paths"
local plan = require "tousle.shots.plan"
local platform = require "tousle.system.platform"
local pool = require "tousle.shots.pool"
local prune = require "tousle.shots.prune"
local report = require "tousle.shots.report"
local review = require "tousle.shots.review"
local runner = require "tousle.script.runner"
local shots = require "tousle.shots"
local store = require "tousle.shots.store"
local task = require "tousle.graph.task"
local util = require "tousle.util"
local wedge = require "tousle.shots.wedge"

local MOST_JOBS, MOST_USUAL_JOBS, USUAL_CHECKPOINT = 256, 8, 20
local GARBAGE = 1500 -- kilobytes

---@param parser any
local function declare(parser)
  parser:argument("script", "A Lua file that returns a tousle.sequence.")
  parser
    :option("--out", "The folder for caches, deliveries and the review.")
    :argname("DIR")
    :count(1)
  parser
    :option("--shots", "Bake only these shots, like a,b or a..c or 'a*'.")
    :argname("LIST")
    :count("*")
  parser:option("--rigs", "Bake only these rigs, named in the same way."):argname("LIST"):count("*")
  parser
    :option("--jobs", "The number of processes; if absent, one for each processor, up to 8.")
    :argname("N")
  parser:flag("--json", "Print one JSON object in place of the table.")
  parser:flag("--strict", "Fail if any rig breaks a limit in any shot.")
  parser:mutex(
    parser:flag("--playblast", "Draw every frame, and make movies if ffmpeg is on PATH."),
    parser:flag("--no-pictures", "Draw no contact sheets.")
  )
  parser
    :option("--wedge", "Compare settings, like stiffness=1,2,4 or air.drag=0..1:5.")
    :argname("SPEC")
  parser:option("--checkpoint", "Seconds of work between checkpoints; 20 if absent."):argname("S")
  parser:mutex(
    parser:flag("--dry-run", "Say what would run and why, and write nothing."),
    parser:flag("--slurm", "Submit the stale jobs to Slurm, and wait for them."),
    parser:flag("--commands", "Print the stale jobs' commands, for another scheduler."),
    parser:flag("--unused", "List the caches that no rig uses in any shot."),
    parser:flag("--prune", "Remove the caches that --unused lists."),
    parser:option("--job", "Do one job, as --commands names it."):argname("ID"),
    parser:flag("--worker", "Do the jobs named on standard input."):hidden(true)
  )
  parser
    :option("--sbatch", "An option for sbatch, like --sbatch=--time=30.")
    :argname("OPTION")
    :count("*")
  parser:flag("--detach", "With --slurm, return once the jobs are queued.")
end

---@param args table
local function check_usage(args)
  local jobs = args.jobs and (args.jobs:find("^%d+$") and tonumber(args.jobs) or 0)
  local checkpoint = tonumber(args.checkpoint or USUAL_CHECKPOINT)
  if jobs and (jobs < 1 or jobs > MOST_JOBS) then
    cli.wrong_usage("--jobs takes a number from 1 to %d, not '%s'", MOST_JOBS, args.jobs)
  elseif not util.is_finite(checkpoint) or checkpoint < 0 then
    cli.wrong_usage("--checkpoint takes seconds, not '%s'", args.checkpoint)
  elseif args.out == "" then
    cli.wrong_usage("--out takes a folder")
  elseif not args.slurm and (args.detach or args.sbatch[1]) then
    cli.wrong_usage("--detach and --sbatch go with --slurm")
  elseif args.wedge and not args.shots[1] then
    cli.wrong_usage("--wedge needs --shots, to say which shot")
  elseif (args.unused or args.prune) and (args.shots[1] or args.rigs[1]) then
    cli.wrong_usage("--unused and --prune look at the whole sequence; leave out --shots and --rigs")
  end
  for _, word in ipairs(args.sbatch) do
    if not word:find("^%-") then
      cli.wrong_usage("--sbatch takes one option with its value, like --sbatch=--time=30")
    elseif word:find("^%-%-dependency=.*%?") then
      cli.wrong_usage("a dependency cannot use '?', which sbatch does not mix with the bake's own")
    end
  end
end

---@param args table
---@return tousle.Plan
local function load(args)
  local sequence = runner.run(args.script, args.settings)
  if not shots.is_sequence(sequence) then
    errors.raise({ label = args.script }, "must return tousle.sequence { rigs = ..., shots = ... }")
  end
  local options = {
    shots = args.shots[1] and sequence.shot_index:select(args.shots, { label = "--shots" }),
    rigs = args.rigs[1] and sequence.rig_index:select(args.rigs, { label = "--rigs" }),
    pictures = not (args.no_pictures or args.unused or args.prune),
    playblast = args.playblast,
    checkpoint = tonumber(args.checkpoint or USUAL_CHECKPOINT),
  }
  options.wedges = args.wedge
    and wedge.takes(sequence, options.shots, options.rigs or sequence.rigs, args.wedge)
  return plan.new(sequence, store.new(args.out), options)
end

---The command that makes the same plan in another process.
---@param args table
---@param threads? integer|string
---@return string[]
local function command_of(args, threads)
  local words = { core.program() }
  words[#words + 1] = threads and "--threads=" .. threads
  words[#words + 1] = "bake"
  words[#words + 1] = args.script:find("^%-") and "./" .. args.script or args.script
  for _, word in ipairs(args.words) do
    words[#words + 1] = word
  end
  for _, name in ipairs { "out", "shots", "rigs", "wedge", "checkpoint", "playblast", "no_pictures" } do
    for _, value in ipairs(type(args[name]) == "table" and args[name] or { args[name] }) do
      words[#words + 1] = "--" .. name:gsub("_", "-") .. (value == true and "" or "=" .. value)
    end
  end
  return words
end

---@param bake tousle.Plan
---@param args table
---@return string the path of the page
local function write_review(bake, args)
  local wedges = bake.options.wedges
  if not wedges then return review.write(bake.sequence, bake.store, paths.base(args.script)) end
  return table.concat(
    util.map(bake.options.shots, function(shot)
      return review.write_wedge(bake.sequence, bake.store, shot, wedges[shot])
    end),
    "\n"
  )
end

---One job of a farm. It fails if what it builds on is not there, and never does that work itself.
---@param bake tousle.Plan
---@param args table
local function do_job(bake, args)
  if args.job == "review" then return print(write_review(bake, args)) end
  local job = bake.by_id[args.job]
  if not job then error(("there is no job '%s'; the script has changed"):format(args.job), 0) end
  for _, other in ipairs(job.after) do
    bake:inspect(other)
    if other.simulates or (other.stale and not job.rig) then other.error = "not baked" end
  end
  local blocked = bake:blocked(job)
  if blocked then
    job.error = job.rig and blocked or nil
    bake:note(job)
  else
    bake:perform(job, function() end)
  end
  if blocked or job.error then
    error(("%s: %s"):format(plan.title(job), blocked or job.error), 0)
  end
end

---@param bake tousle.Plan
---@param args table
local function print_commands(bake, args)
  local command, jobs, lines = command_of(args, args.threads), {}, {}
  local stages = farm.stages(bake)
  lines[1] = stages[1] and platform.shell.opening
  stages[#stages + 1] = stages[1] and { { id = "review", after = bake:stale() } }
  for number, stage in ipairs(stages) do
    lines[#lines + 1] = ("%s stage %d\n"):format(platform.shell.comment, number)
    for _, job in ipairs(stage) do
      local after = {}
      for _, other in ipairs(job.after) do
        after[#after + 1] = other.stale and other.id or nil
      end
      jobs[#jobs + 1] =
        { id = job.id, stage = number, after = after, command = farm.line(command, job.id) }
      lines[#lines + 1] = jobs[#jobs].command .. "\n"
    end
  end
  local made = report.of(bake, false)
  io.write(
    args.json and store.encode(util.merge(made, { jobs = jobs })) .. "\n" or table.concat(lines)
  )
  for _, job in ipairs(bake.jobs) do
    if job.error then error(("%s: %s"):format(plan.title(job), job.error), 0) end
  end
end

---@param bake tousle.Plan
---@param args table
local function do_prune(bake, args)
  local unused, bytes = prune.list(bake), 0
  if args.prune then prune.remove(bake.store, unused) end
  for _, found in ipairs(unused) do
    bytes = bytes + found.bytes
    if not args.json then
      print(
        ("%s  %s bytes"):format(bake.store:path("cache/" .. found.key), util.thousands(found.bytes))
      )
    end
  end
  if args.json then
    return print(store.encode { unused = unused, bytes = bytes, removed = args.prune == true })
  end
  print(
    ("%d unused%s, %s bytes"):format(
      #unused,
      args.prune and " and removed" or "",
      util.thousands(bytes)
    )
  )
end

---Does the stale jobs, here or on the farm.
---@param bake tousle.Plan
---@param args table
---@param progress fun(label: string, fraction: number)
---@return tousle.Farm?
local function do_jobs(bake, args, progress)
  for _, job in ipairs(bake.jobs) do
    if job.error or not job.stale then bake:note(job) end
  end
  if args.slurm then
    local submitted = farm.submit(bake, command_of(args, args.threads), args.sbatch, args.detach)
    if not args.detach then submitted:wait(progress) end
    return submitted
  end
  local threads = core.threads()
  local count = tonumber(args.jobs or math.min(threads, MOST_USUAL_JOBS))
  local widest = 1 -- workers beyond this would mostly wait, and keep their threads from the rest
  for _, stage in ipairs(farm.stages(bake)) do
    widest = math.max(widest, #stage)
  end
  count = math.min(count, widest)
  local worker = command_of(args, math.max(math.floor(threads / count), 1))
  worker[#worker + 1] = "--worker"
  pool.run(bake, count, worker, progress)
end

---@param args table
local function run(args)
  check_usage(args)
  local say = print
  if args.json or args.commands then -- what the script prints must not spoil the result
    _G.print = function(...)
      local words = { ... }
      for index = 1, select("#", ...) do
        words[index] = tostring(words[index])
      end
      io.stderr:write(table.concat(words, "\t"), "\n")
    end
  end
  local bake, draw = load(args), task.on_progress or function() end
  task.on_progress = nil -- one bar stands for the whole bake
  -- A long sequence is a large heap, and garbage need not grow with it.
  collectgarbage()
  local pause = math.max(math.floor(100 + 100 * GARBAGE / collectgarbage("count")), 120)
  ---@diagnostic disable-next-line: param-type-mismatch
  collectgarbage("setpause", pause) -- the one spelling that LuaJIT has too
  local writes = not (args.dry_run or args.commands or args.unused or args.prune)
  if writes then bake.store:enter() end
  bake.store:exists()
  if args.worker then return pool.serve(bake) end
  if args.job then return do_job(bake, args) end
  bake:survey(function(fraction)
    draw("checking", fraction)
  end)
  local submitted = writes and do_jobs(bake, args, draw) or nil
  _G.print = say
  draw()
  if args.commands then return print_commands(bake, args) end
  if args.unused or args.prune then return do_prune(bake, args) end
  local tense = not writes and "planned" or args.detach and "queued" or "done"
  local made = report.of(bake, tense == "done")
  made.review = writes and write_review(bake, args) or nil
  made.slurm = submitted and { arrays = submitted.arrays, already_queued = submitted.adopted }
  if tense == "done" then bake.store:if_idle(function()
    bake.store:sweep()
  end) end
  io.write(args.json and store.encode(made) .. "\n" or report.text(bake.sequence, made, tense))
  if submitted and submitted.arrays[1] and not args.json then
    print(("Slurm job %s, arrays %s"):format(submitted.name, table.concat(submitted.arrays, ", ")))
  end
  io.stdout:flush()
  for _, job in ipairs(bake.jobs) do
    if job.error then
      local more = made.failed + #made.errors - 1
      local rest = more > 0 and (" (and %d more failed)"):format(more) or ""
      error(("%s: %s%s"):format(plan.title(job), job.error, rest), 0)
    end
  end
  if args.strict and made.flagged > 0 then
    error(("limits are broken in %d of the cells"):format(made.flagged), 0)
  end
end

---@type tousle.Command
return {
  summary = "Simulate, deliver and review the stale shots of a sequence.",
  takes_script = true,
  declare = declare,
  run = run,
}
