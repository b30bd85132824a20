-- Prints the processor time of a clean dense frame of the real job, and its number of points. It
-- runs under Tousle 1.0 too, where that takes `overlay`. The first program to run keeps its groom in
-- `folder`, so that both move the same hair.

local tousle = require "tousle"

local folder, FPS = tousle.arg("folder", "."), 24
local human = tousle.mesh(os.getenv("TOUSLE_DATA") .. "/characters/mesh2motion_human.glb")
local kept = io.open(folder .. "/hair.tousle")
if kept then
  kept:close()
else
  local groom = tousle.styles.long(human:scalp { hairline = "round" })
  groom.guides:save(folder .. "/guides.tousle")
  groom.hair:save(folder .. "/hair.tousle")
end

local body = human:play { "Sprint_Loop", loop = true }
local sim = tousle.hair(folder .. "/guides.tousle"):attach(body):simulate { preroll = 1 }
local dense = tousle.hair(folder .. "/hair.tousle"):follow(sim)
if tousle.arg("overlay", false) then dense = dense:overlay {} end

-- One whole stride, after three frames that bind the hair.
for frame = 1, 19 do
  sim:at(frame / FPS):evaluate()
  body:at(frame / FPS):evaluate()
end
local started
for frame = 1, 19 do
  if frame == 4 then started = os.clock() end
  dense:at(frame / FPS):evaluate()
end
print(("%.4f s for %d points"):format((os.clock() - started) / 16, dense:stats().points))
