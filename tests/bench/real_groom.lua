-- Grooming in fresh processes, with their system time, beside Tousle 1.0 and Blender 5's hair nodes.
--
--   TOUSLE_1_0   the program in a built checkout of 1.0, whose styles both sides then use
--   DEBIAN       the folder in which `make check-hosts` has set up Blender

package.path = "tests/?.lua;tests/?/init.lua;" .. package.path

local core = require "tousle.native"
local json = require "dkjson"
local support = require "support"
local timing = require "support.timing"

local OURS, RELEASE, DEBIAN =
  support.command, timing.RELEASE, os.getenv "DEBIAN" or "/var/tmp/tousle-sid"
local STYLES = RELEASE and RELEASE:gsub("[^/]*$", "../scripts/styles", 1) or "scripts/styles"

local folder

-- The least processor and wall seconds of five runs.
local function run(program, words, threads)
  if not folder then
    folder = support.folder()
    support.sphere(0.1, 64, true):save(folder .. "/dome.obj")
  end
  local cpu, wall = math.huge, math.huge
  for _ = 1, 5 do
    local own_cpu, own_wall = timing.of(
      "%s tests/bench/jobs/grooms.lua styles=%s folder=%s %s --threads %d",
      program,
      STYLES,
      folder,
      words,
      threads
    )
    cpu, wall = math.min(cpu, own_cpu), math.min(wall, own_wall)
  end
  return cpu, wall
end

local trees = {}

local function blender(flags)
  if not trees[flags] then
    local _, output = support.shell(
      "DEBIAN="
        .. support.quote(DEBIAN)
        .. ' CHECKOUT="$PWD" BUILD="$TOUSLE_BUILD" tests/hosts/bin/inside blender -b --factory-startup -t 1 '
        .. "-P tests/bench/blender_nodes_peer.py -- "
        .. flags
    )
    trees[flags] = json.decode((assert(("\n" .. output):match "\n(%b{})", output)))
  end
  return trees[flags]
end

local function row(name, words, compare)
  local function measure()
    local cpu, _, wall = run(OURS, words, 1), run(OURS, words, 2)
    return cpu, wall, compare(words, cpu)
  end
  return { name = name, measure = measure }
end

local function with_release(target)
  return function(words, cpu)
    if not RELEASE then return "set TOUSLE_1_0 to compare" end
    return timing.beside("1.0", run(RELEASE, words, 1), cpu, target)
  end
end

local function with_blender(figure)
  return function(_, cpu)
    if not core.stat(DEBIAN .. "/usr/bin/blender") then return "run make check-hosts to compare" end
    local lean, stock = blender "--by-hand --noise-on-guides", blender "--repeats 1"
    return ("%s; its stock nodes take %.0f ms: %.0fx"):format(
      timing.beside(("Blender %s's leanest tree"):format(lean.blender), lean[figure], cpu, 3),
      1000 * stock[figure],
      stock[figure] / cpu
    )
  end
end

local function tenfold()
  local peaks, times = {}, {}
  for index, count in ipairs { 100000, 1000000 } do
    local words = ("job=style count=%d --profile --threads 1"):format(count)
    local cpu, _, _, complaint = timing.of("%s tests/bench/jobs/grooms.lua %s", OURS, words)
    times[index], peaks[index] = cpu, tonumber(complaint:match "peak memory (%d+) MB")
  end
  return times[2],
    0,
    ("%.1f times the time and %.1f times the memory of 100,000; %d MB, %.1f times its positions"):format(
      times[2] / times[1],
      peaks[2] / peaks[1],
      peaks[2],
      peaks[2] / (40 * 12)
    )
end

return {
  row("real-wavy", "job=style style=wavy", with_release(3)),
  row("real-draft", "job=draft style=long", with_release(2)),
  row("real-groom", "job=groom", with_blender "cpu_seconds"),
  row("real-edit", "job=edit", with_blender "edit_cpu_seconds"),
  { name = "real-million", measure = tenfold },
}
