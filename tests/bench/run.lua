-- Times every row of the other files in this folder, beside Blender where it has the same job.
-- `only=PATTERN` chooses rows by name, and `peer=false` leaves Blender out.

package.path = "tests/?.lua;tests/?/init.lua;" .. package.path

local cache = require "tousle.graph.cache"
local core = require "tousle.native"
local json = require "dkjson"
local support = require "support"
local tousle = require "tousle"

require("tousle.errors").on_warning = function() end

local only, with_peer = tousle.arg("only", ""), tousle.arg("peer", true)

-- By name, or by what comes before a hyphen: Blender's job and figure, and the speed-up to reach.
local TARGETS = {
  groom = { "groom", "cpu_seconds", 10, dense = true },
  edit = { "groom", "edit_cpu_seconds", 80, dense = true },
  roots = { "roots", "cpu_seconds", 2 },
  ["roots-1M"] = { "roots --count 1000000 --repeats 1", "cpu_seconds", 2 },
  follow = { "deform", "cpu_seconds", 6, dense = true },
  blend = { dense = true },
  sculpt = { dense = true },
  simulate = { "simulate", "cpu_seconds", 30 },
  contact = { "simulate", "cpu_seconds", 12 },
  export = { "groom", "cpu_seconds", 0.2 },
  style = { "groom", "cpu_seconds", 1 }, -- about twice the time of `wavy` in version 1.0
  draft = { "groom", "cpu_seconds", 1 },
  final = { "groom", "cpu_seconds", 0.2 },
}

local peer = {}

local function blender(job)
  if peer[job] == nil then
    -- Blender embeds the system's Python, and must not find another first.
    local _, output = support.shell(
      'b=$(command -v blender) && PATH=/usr/bin:/bin "$b" -b --factory-startup -t 1 -P tests/bench/blender_peer.py -- '
        .. job
    )
    peer[job] = json.decode(output:match("\n(%b{})") or "false")
    peer.version = peer[job] and peer[job].blender or peer.version
  end
  return peer[job]
end

-- The least processor time and the least wall time of several runs, and the last run's check.
local function best(row, threads)
  tousle.configure { threads = threads }
  local cpu, wall, check = math.huge, math.huge, nil
  local spent, runs = 0, 0
  while runs < (row.repeats or 7) and (runs < 2 or spent < 3) do
    local run
    run, check = row.prepare()
    collectgarbage()
    local started, clock = core.clock(), os.clock()
    run()
    cpu, wall = math.min(cpu, os.clock() - clock), math.min(wall, core.clock() - started)
    spent, runs = spent + wall, runs + 1
  end
  return cpu, wall, check
end

local function copy()
  local hair = support.plane(1):scalp({}):guides({ count = 100000, points = 32 }):evaluate()
  local copied = hair:edit {}
  cache.clear()
  hair:evaluate()
  return function()
    copied:evaluate()
  end
end

local one_copy = best({ prepare = copy }, 1)
print(("%s path; copying 100,000 x 32 points takes %.1f ms\n"):format(core.simd(), 1000 * one_copy))
local LINE = "%-16s %10s %10s %7s %11s %8s %6s  %s"
print(LINE:format("job", "1 thread", "2 threads", "copies", "Blender", "ratio", "target", "check"))
print(LINE:format("", "CPU ms", "wall ms", "", "CPU ms", "", "", ""))

local files, missed = core.list("tests/bench"), 0
-- The user's own jobs come first.
table.sort(files, function(a, b)
  return a:gsub("^real_", "_") < b:gsub("^real_", "_")
end)
for _, file in ipairs(files) do
  for _, row in
    ipairs(file:find("%.lua$") and file ~= "run.lua" and dofile("tests/bench/" .. file) or {})
  do
    if row.name:find(only) then
      local target = TARGETS[row.name] or TARGETS[row.name:match("^%a+")] or {}
      local theirs = with_peer and target[1] and blender(target[1])
      theirs = theirs and theirs[target[2]]
      local cpu, wall, check
      if row.measure then -- it times processes of its own
        cpu, wall, check = row.measure()
      else
        cpu, wall, check = best(row, 1), select(2, best(row, 2))
      end
      local short = theirs and theirs / cpu < target[3]
      missed = missed + (short and 1 or 0)
      print(
        LINE:format(
          row.name,
          ("%.1f"):format(1000 * cpu),
          ("%.1f"):format(1000 * wall),
          target.dense and ("%.1f"):format(cpu / one_copy) or "",
          theirs and ("%.0f"):format(1000 * theirs) or "",
          theirs and ("%.3gx"):format(theirs / cpu) or "",
          target[3] and ("%gx%s"):format(target[3], short and "!" or "") or "",
          row.measure and check or check()
        )
      )
      io.stdout:flush()
    end
  end
end
print(
  peer.version and ("\nBlender %s; %d rows short of their target"):format(peer.version, missed)
    or "\nBlender was not run"
)
