-- The real job: the long style on a sprinting game character, after a second of pre-roll. It runs
-- under Tousle 1.0 too. Copy it into a folder of its own, with any `presets` that it is to use.
--
--   job=groom      saves the hair and the guides in `folder`, for the other jobs
--   job=simulate   simulates 48 frames
--   job=frame      prints the processor time and the wall time of one dense frame
--   job=shot       is the sequence to bake
--   overlay=true   cleans the dense hair as 1.0 has to

local clock = require("tousle.native").clock
local tousle = require "tousle"

local job, folder, FPS = tousle.arg("job", "shot"), tousle.arg("folder", "."), 24
local overlay = tousle.arg("overlay", false)
local human = tousle.mesh(os.getenv("TOUSLE_DATA") .. "/characters/mesh2motion_human.glb")

if job == "groom" then
  local groom = tousle.styles.long(human:scalp { hairline = "round" })
  groom.guides:save(folder .. "/guides.tousle")
  groom.hair:save(folder .. "/hair.tousle")
  return
end

local function clean(hair)
  return overlay and hair:overlay {} or hair
end

local guides = tousle.hair(folder .. "/guides.tousle")
local body = human:play { "Sprint_Loop", loop = true }
if job == "shot" then
  return tousle.sequence {
    rigs = {
      Hair = {
        guides = guides,
        hair = tousle.hair(folder .. "/hair.tousle"),
        finish = overlay and clean or nil,
      },
    },
    shots = { { name = "sprint", frames = { 1, 48 }, body = body, preroll = 1 } },
    deliver = { as = "hair" },
  }
end

local sim = guides:attach(body):simulate { preroll = 1 }
for frame = 1, job == "simulate" and 48 or 19 do
  sim:at(frame / FPS):evaluate()
end
if job == "simulate" then return end

-- One whole stride, after three frames that bind the hair.
local dense = clean(tousle.hair(folder .. "/hair.tousle"):follow(sim))
local cpu, wall
for frame = 1, 19 do
  if frame == 4 then
    cpu, wall = os.clock(), clock()
  end
  dense:at(frame / FPS):evaluate()
end
print(("took %.5f 0 %.5f"):format((os.clock() - cpu) / 16, (clock() - wall) / 16))
