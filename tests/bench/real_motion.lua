-- Motion in fresh processes, with their system time: the real job beside Tousle 1.0, and plain rods
-- beside Jolt Physics.
--
--   TOUSLE_1_0   the program in a built checkout of 1.0, whose style and presets both sides then use
--   JOLT         the prefix in which conda-forge's jolt-physics=5.5.0 is installed

package.path = "tests/?.lua;tests/?/init.lua;" .. package.path

local support = require "support"
local timing = require "support.timing"

local OURS, RELEASE, JOLT = support.command, timing.RELEASE, os.getenv "JOLT"

-- Jolt's steps a second for a stretch of under 1% and of about 0.02%, and the compliance at which
-- its tips end as low as ours.
local JOLT_RATES, JOLT_COMPLIANCE = { 960, 9600 }, 0.005

local JOLT_FLAGS = "-std=c++17 -O2 -mavx2 -mbmi -mpopcnt -mlzcnt -mf16c -pthread -DNDEBUG "
  .. "-DJPH_SHARED_LIBRARY -DJPH_CROSS_PLATFORM_DETERMINISTIC -DJPH_OBJECT_STREAM"

local timed, beside = timing.of, timing.beside

local folder

-- The least processor and wall seconds of three runs.
local function sprint(program, words, threads)
  if not folder then
    folder = support.folder()
    timed("cp tests/bench/jobs/sprint.lua %s", folder)
    if RELEASE then timed("cp -r $(dirname %s)/../scripts/presets %s", RELEASE, folder) end
    timed("%s run %s/sprint.lua job=groom folder=%s", RELEASE or OURS, folder, folder)
  end
  local command, more = words:match("(%S+) (.*)")
  local out = command == "bake" and ("--out %s/baked"):format(folder) or ""
  local cpu, wall = math.huge, math.huge
  for _ = 1, 3 do
    local own_cpu, own_wall = timed(
      "%s %s %s/sprint.lua folder=%s %s %s --threads %d",
      program,
      command,
      folder,
      folder,
      more,
      out,
      threads
    )
    cpu, wall = math.min(cpu, own_cpu), math.min(wall, own_wall)
    timed("rm -rf %s/baked", folder)
  end
  return cpu, wall
end

local function real(name, words, target)
  local function measure()
    local cpu, _, wall = sprint(OURS, words, 1), sprint(OURS, words, 2)
    if not RELEASE then return cpu, wall, "set TOUSLE_1_0 to compare" end
    return cpu, wall, beside("1.0", sprint(RELEASE, words .. " overlay=true", 1), cpu, target)
  end
  return { name = name, measure = measure }
end

local function rods()
  local job = OURS .. " tests/bench/jobs/rods.lua"
  local cpu, _, wall = timed("%s --threads 1", job), timed("%s --threads 2", job)
  local found = select(3, timed("%s check=true", job))
  if not JOLT then return cpu, wall, found .. "; set JOLT to compare" end
  local peer = support.folder() .. "/jolt_rods"
  local libraries = ("-I%s/include -L%s/lib -Wl,-rpath,%s/lib -lJolt"):format(JOLT, JOLT, JOLT)
  timed("c++ %s tests/bench/jobs/jolt_rods.cpp -o %s %s", JOLT_FLAGS, peer, libraries)
  for _, rate in ipairs(JOLT_RATES) do
    local theirs, _, printed = timed("%s %d %g", peer, rate, JOLT_COMPLIANCE)
    found = ("%s\n%17sat %s, %s"):format(found, "", printed, beside("Jolt", theirs, cpu, 6))
  end
  return cpu, wall, found
end

local rows = { { name = "rods", measure = rods } }
if require("tousle.native").stat((os.getenv("TOUSLE_DATA") or "") .. "/characters") then
  table.insert(rows, real("real-simulate", "run job=simulate", 3))
  table.insert(rows, real("real-dense", "run job=frame", 4))
  table.insert(rows, real("real-shot", "bake job=shot", 3))
end
return rows
