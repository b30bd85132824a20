-- A small sequence on disk, and ways to bake it, for the specs, the farm's checks and the bench.

local core = require "tousle.native"
local json = require "dkjson"
local support = require "support"

local shots = {}

-- A few strands on a box that nods. Every shot moves in its own way.
local PRELUDE = [[
local tousle = require "tousle"
local box = tousle.mesh {
  points = {
    { -0.1, -0.2, -0.1 }, { 0.1, -0.2, -0.1 }, { 0.1, -0.2, 0.1 }, { -0.1, -0.2, 0.1 },
    { -0.1, 0, -0.1 }, { 0.1, 0, -0.1 }, { 0.1, 0, 0.1 }, { -0.1, 0, 0.1 },
  },
  faces = { { 1, 2, 3, 4 }, { 8, 7, 6, 5 }, { 1, 5, 6, 2 }, { 2, 6, 7, 3 }, { 3, 7, 8, 4 }, { 4, 8, 5, 1 } },
}
local strands, length = {}, tousle.arg("length", 0.12)
for i = 1, 6 do
  strands[i] = {}
  for k = 0, 5 do
    strands[i][k + 1] = { 0.025 * i - 0.09, length * k / 5, 0.002 * k * k }
  end
end
local guides = tousle.hair(strands)
local function body(n)
  return box:move { rotate = function(t) return { (20 + n) * math.sin(9 * t), 0, 0 } end }
end
local function calm(amount)
  return function(sim, shot) return sim:blend { shot.goal, weight = amount } end
end
]]

-- `count` shots of `frames` frames. Arguments change one thing each.
shots.NUMBERED = [[
local list, frames = {}, tousle.arg("frames", 3)
local moved, loose, fixed = tousle.arg("moved", 0), tousle.arg("loose", 0), tousle.arg("fixed", 0)
local chained, broken = tousle.arg("chained", 0), tousle.arg("broken", 0)
for n = 1, tousle.arg("count", 4) do
  list[n] = {
    name = ("s%02d"):format(n),
    frames = { 1, frames },
    body = body(n == moved and n + 0.5 or n),
    continues = n == chained,
    presets = { Hair = n == loose and "Loose" or nil },
    fixes = { Hair = n == fixed and calm(0.5) or nil },
  }
  if n == broken then -- the solver finds only once it runs that its target has other strands
    list[n].presets.Hair = { goal = { target = tousle.hair { strands[1] } } }
  end
end
return tousle.sequence { rigs = { Hair = { guides = guides } }, shots = list, size = { 64, 48 } }
]]

-- Text that would do harm if it were ever run, or read as markup or a path.
shots.HOSTILE = {
  "two words",
  'it\'s "quoted"',
  "$(touch pwned) `touch pwned`",
  "../../escaped",
  "<b>bold</b><script>alert(1)</script>",
  "-rf\n#SBATCH --wrap=x %j",
}

-- Writes a script that starts with the prelude, in a new folder. Returns its path and that folder.
function shots.script(text)
  local folder = support.folder()
  return support.write(folder .. "/shots.lua", PRELUDE .. (text or shots.NUMBERED)), folder
end

-- A script whose shots, and whose one rig, have the hostile names.
function shots.hostile()
  local list = {}
  for index, name in ipairs(shots.HOSTILE) do
    list[index] = ("{ name = %q, frames = { 1, 2 }, body = body(%d) },"):format(name, index)
  end
  local text =
    "return tousle.sequence { rigs = { [%q] = { guides = guides } }, shots = { %s }, size = 32 }"
  return shots.script(text:format("../<i>'$(touch pwned)'", table.concat(list)))
end

-- Bakes in one process unless told otherwise. Returns the JSON result, the status and the errors.
function shots.bake(script, out, ...)
  local status, output, errors =
    support.tousle("--threads=1", "bake", script, "--out=" .. out, "--json", ...)
  return assert(json.decode(output), errors), status, errors
end

-- The shot and the reason of every cell that has one.
function shots.reasons(result)
  local reasons = {}
  for _, cell in ipairs(result.cells) do
    reasons[cell.shot] = cell.error or cell.why
  end
  return reasons
end

-- Runs what `bake --commands` printed, with this system's shell, and returns the status.
function shots.run_commands(commands, folder)
  local path = support.write(folder .. "/jobs.cmd", commands)
  local shell = support.windows and { os.getenv("COMSPEC"), "/c", (path:gsub("/", "\\")) }
  return (support.run(shell or { "sh", "-e", path }))
end

-- The checksum and name of every file of a bake, hidden ones too, but for the farm's scripts and logs.
function shots.listing(out)
  local lines = {}
  for _, name in ipairs(support.files_under(out)) do
    if not name:find("^farm/") then
      lines[#lines + 1] = ("%s %s\n"):format(core.digest(support.read(out .. "/" .. name)), name)
    end
  end
  return table.concat(lines)
end

return shots
