-- Delivers dense hair for six stock styles on three characters, with all their guides and default
-- settings, and has measure.c judge every frame. Each shot leaves a sheet of consecutive frames.
--
--   only=PATTERN   chooses shots by "style character clip"; "quick" chooses those that CI runs
--   hairs=20000    in each groom
--   method=chain   of `follow`
--   every=1        measures one frame in so many
--   sheets=true    draws the sheets
--   verbose=false  prints each frame's figures, and its deepest hair
--   out=FOLDER     for the sheets
--   cache=FOLDER   keeps the simulated guides there, and uses them whatever has changed since

local cache = require "tousle.graph.cache"
local core = require "tousle.native"
local graph = require "tousle.graph"
local process = require "tousle.system.process"
local task = require "tousle.graph.task"
local tousle = require "tousle"

local only, hairs, every =
  tousle.arg("only", ""), tousle.arg("hairs", 20000), tousle.arg("every", 1)
local out, kept = tousle.arg("out", "build/dynamics"), tousle.arg("cache", "")
local measurer = tousle.arg("measure", "build/dynamics/measure")
local data = (os.getenv("TOUSLE_DATA") or "../shared/data") .. "/"

if not core.stat(data .. "people") then
  print("the shots are left out; set TOUSLE_DATA")
  os.exit(os.getenv("CI") == "true" and 1 or 0)
end

local FPS, SHEET, COLUMNS = 24, 12, 6
local LIMITS = { depth = 0.01, deep = 0.002, length = 0.05 }
local FIGURES = { "depth", "deep", "length", "kinks", "jumps", "roots", "sunk" }
local FLOOR = { point = { 0, 0, 0 }, normal = { 0, 1, 0 } }

-- A jump is a second difference over this many seconds, which lie within one step of the solver.
local INSTANT = 1 / 960

local STYLES = { "long", "wavy", "bob", "ringlets", "ponytail", "braid" }

local CHARACTERS = {
  human = { "characters/mesh2motion_human.glb", {} },
  dress = { "people/quaternius_dress.fbx", { unit = 0.0037 } },
  robot = { "people/gdquest_mannequiny.glb", {} },
}

-- `sheet` is the first frame of the sheet.
local MOTIONS = {
  { "human", "sprint", { "Sprint_Loop", loop = true }, frames = 30, sheet = 14 },
  { "human", "dance", { "Dance_Loop", loop = true }, frames = 30, sheet = 14 },
  { "human", "roll", { "Roll" }, frames = 42, sheet = 6, floor = true },
  { "human", "fall", { "Death01" }, frames = 48, sheet = 26, floor = true },
  { "dress", "fall", { "HumanArmature|Female_Death" }, frames = 48, sheet = 24, floor = true },
  { "robot", "run", { "run", loop = true }, frames = 30, sheet = 14 },
}

local QUICK =
  { ["long human sprint"] = true, ["bob human roll"] = true, ["ringlets robot run"] = true }

local function simulate(name, groom, body, motion)
  local colliders = { body, motion.floor and FLOOR or nil }
  local sim = groom.guides:attach(body):simulate { preroll = 1, colliders = colliders }
  if kept == "" then return sim end
  local path = ("%s/%s.tousle"):format(kept, (name:gsub(" ", "-")))
  if not core.stat(path) then sim:save(path, { frames = { 0, motion.frames + 1 } }) end
  return tousle.hair(path)
end

local function measure(stem, dense, body, motion)
  local function saved(value, name)
    value:save(stem .. "/" .. name)
    return stem .. "/" .. name
  end
  local rest, worst = saved(dense:rest(), "rest.hair"), {}
  for frame = every, motion.frames, every do
    local seconds = frame / FPS + (frame % 6 == 0 and 2 * INSTANT or 0)
    local words = {
      measurer,
      saved(body:at(seconds), "body.obj"),
      rest,
      saved(dense:at(seconds), "now.hair"),
      motion.floor and "0" or "none",
    }
    if frame % 6 == 0 then
      words[6] = saved(dense:at(seconds - INSTANT), "before.hair")
      words[7] = saved(dense:at(seconds + INSTANT), "after.hair")
    end
    local next_word = select(2, assert(process.run(words))):gmatch("%S+")
    for _, figure in ipairs(FIGURES) do
      local amount = assert(tonumber(next_word()), "the measure gave no " .. figure)
      if figure == "depth" and amount > (worst.depth or -1) then worst.frame = frame end
      if tousle.arg("verbose", false) then
        io.write(amount, figure == "sunk" and (" %s @%d\n"):format(next_word(), frame) or " ")
      end
      worst[figure] = math.max(worst[figure] or 0, amount)
    end
  end
  return worst
end

-- The camera keeps its distance and bearing from the middle of the guides.
local function draw_sheet(stem, scene, guides, motion)
  local pictures, numbers = {}, {}
  for frame = motion.sheet, motion.sheet + SHEET - 1 do
    local box, target = guides:at(frame / FPS):stats().bounds, {}
    for axis = 1, 3 do
      target[axis] = (box.min[axis] + box.max[axis]) / 2
    end
    local position = { target[1] + 1.1, target[2] + (motion.floor and 0.7 or 0.2), target[3] - 0.9 }
    local path = ("%s/%d.png"):format(stem, frame)
    tousle.render({ body = scene.body:at(frame / FPS), hair = scene.hair:at(frame / FPS) }, path, {
      size = { 300, 340 },
      quality = "draft",
      camera = { position = position, target = target, fov = 26 },
    })
    pictures[#pictures + 1], numbers[#numbers + 1] =
      task.finish(function()
        return graph.data(tousle.image(path)._node)
      end), frame
  end
  local place = { label = "sheet" }
  local sheet =
    task.now(core.sheet { pictures = pictures, numbers = numbers, columns = COLUMNS }, place)
  task.now(core.write_png(sheet, { path = stem .. ".png" }), place)
end

local LINE = "%-24s %9s %6s %9s %9s %8s %8s %9s %8s %6s  %s"
print(
  LINE:format(
    "shot",
    "depth mm",
    "frame",
    "3 mm, %",
    "length %",
    "kinks %",
    "jumps %",
    "roots mm",
    "sunk mm",
    "CPU s",
    ""
  )
)
local shots, failed = 0, 0
for _, motion in ipairs(MOTIONS) do
  for _, style in ipairs(STYLES) do
    local name = table.concat({ style, motion[1], motion[2] }, " ")
    if only == "quick" and QUICK[name] or name:find(only) then
      local started, file = os.clock(), CHARACTERS[motion[1]]
      local character = tousle.mesh(data .. file[1], file[2])
      local body = character:play(motion[3])
      local groom = tousle.styles[style](character:scalp { hairline = "round" }, { count = hairs })
      local guides = simulate(name, groom, body, motion)
      local dense = groom.hair:follow { guides, method = tousle.arg("method", "chain") }
      local stem = out .. "/" .. name:gsub(" ", "-")
      local found, over = measure(stem, dense, body, motion), {}
      if tousle.arg("sheets", true) then
        draw_sheet(stem, { body = body, hair = dense }, guides, motion)
      end
      process.run { assert(process.find("rm")), "-r", stem }
      for _, figure in ipairs(FIGURES) do
        over[#over + 1] = found[figure] > (LIMITS[figure] or math.huge) and figure .. "!" or nil
      end
      shots, failed = shots + 1, failed + (#over > 0 and 1 or 0)
      print(
        LINE:format(
          name,
          ("%.1f"):format(1000 * found.depth),
          found.frame,
          ("%.3f"):format(100 * found.deep),
          ("%.3f"):format(100 * found.length),
          ("%.2f"):format(100 * found.kinks),
          ("%.2f"):format(100 * found.jumps),
          ("%.1f"):format(1000 * found.roots),
          ("%.1f"):format(1000 * found.sunk),
          ("%.1f"):format(os.clock() - started),
          table.concat(over, " ")
        )
      )
      io.stdout:flush()
      cache.clear()
    end
  end
end
print(("%d of %d shots keep every limit"):format(shots - failed, shots))
os.exit(shots > 0 and failed <= 0.1 * shots and 0 or 1)
