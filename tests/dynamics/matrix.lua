-- Runs four stock styles under three presets through every motion, and fails unless each run keeps
-- its lengths, stays out of the body and comes to rest.
--
--   only=PATTERN   chooses runs by "style preset motion"
--   guides=200     thins each style's guides
--   wait=8         seconds from the end of the motion to when the hair must be still

local cache = require "tousle.graph.cache"
local tousle = require "tousle"

local only, guides, wait = tousle.arg("only", ""), tousle.arg("guides", 0), tousle.arg("wait", 8)
local data = (os.getenv("TOUSLE_DATA") or "../shared/data") .. "/characters/"

local FPS = 24
local LIMITS = { stretch = 0.01, penetration = 0.001, speed = 0.001 }

local function exists(name)
  local file = io.open(data .. name)
  if not file then print(name .. " is left out; set TOUSLE_DATA") end
  return file and file:close()
end

local motions = {}

local function add_clips(character, scalp, names)
  for _, clip in ipairs(character:clips()) do
    if not names or names[clip.name] then
      local name, body = names and names[clip.name] or clip.name, character:play(clip.name)
      table.insert(motions, { name = name, scalp = scalp, body = body, seconds = clip.duration })
    end
  end
end

local mannequin = tousle.mannequin()
local round = mannequin:scalp { hairline = "round" }
add_clips(mannequin, round)

-- Fourteen overlapping shells, nine of them open, with arms that sink into the trunk.
if exists("kaykit_Barbarian.glb") then
  local parts = {}
  for part in ("Head Body ArmLeft ArmRight LegLeft LegRight"):gmatch("%S+") do
    table.insert(parts, "Barbarian_" .. part)
  end
  local unit = tousle.arg("unit", 0.3)
  local barbarian = tousle.mesh(data .. "kaykit_Barbarian.glb", { unit = unit, parts = parts })
  local landmarks = { bridge = -0.15, chin = -1.3 }
  add_clips(
    barbarian,
    barbarian:scalp { hairline = "round", faces = "Barbarian_Head", landmarks = landmarks },
    {
      ["2H_Melee_Attack_Spin"] = "game-spin",
      ["2H_Melee_Attack_Spinning"] = "game-whirl",
      Jump_Full_Long = "game-leap",
      Jump_Full_Short = "game-hop",
    }
  )
end

-- Its first frame is a T-pose, which the offset leaves out.
if exists("cmu_01_03.bvh") then
  local body = mannequin:play {
    data .. "cmu_01_03.bvh",
    joint = "Head",
    unit = 0.056,
    pivot = mannequin:joint("head").pivot,
    offset = 1 / 60,
  }
  table.insert(motions, { name = "climb", scalp = round, body = body, seconds = 37.6 })
end

local function measure(style, preset, motion)
  local groom = tousle.styles[style](motion.scalp).guides
  if guides > 0 then groom = groom:guides { count = guides } end
  local sim = groom:attach(motion.body):simulate { preset = preset }
  local last = math.ceil(motion.seconds * FPS)
  local found = tousle.expect(sim, { frames = { 0, last + FPS }, stretch = 1, penetration = 1 })
  local rest = last + wait * FPS
  local after = tousle.expect(sim, { frames = { rest - 5, rest }, speed = 1e3, penetration = 1 })
  found.speed, found.penetration = after.speed, math.max(found.penetration, after.penetration)
  return found
end

local LINE = "%-30s %10s %10s %12s %8s  %s"
print(LINE:format("run", "stretch %", "inside mm", "after, mm/s", "CPU s", ""))
local runs, failed = 0, 0
for _, motion in ipairs(motions) do
  for _, style in ipairs { "long", "ringlets", "ponytail", "afro" } do
    for _, preset in ipairs { "Tight", "Medium", "Loose" } do
      local name = table.concat({ style, preset, motion.name }, " ")
      if name:find(only) then
        local started = os.clock()
        local found, over = measure(style, preset, motion), {}
        for _, limit in ipairs { "stretch", "penetration", "speed" } do
          if found[limit] >= LIMITS[limit] then table.insert(over, limit .. "!") end
        end
        runs, failed = runs + 1, failed + (#over > 0 and 1 or 0)
        print(
          LINE:format(
            name,
            ("%.3f"):format(100 * found.stretch),
            ("%.2f"):format(1000 * found.penetration),
            ("%.2f"):format(1000 * found.speed),
            ("%.1f"):format(os.clock() - started),
            table.concat(over, " ")
          )
        )
        io.stdout:flush()
      end
    end
  end
  cache.clear()
end
print(("%d of %d runs keep every limit"):format(runs - failed, runs))
os.exit(failed == 0 and runs > 0 and 0 or 1)
