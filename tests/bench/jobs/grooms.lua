-- One grooming job, in a process of its own. It runs under Tousle 1.0 too.
--
--   job=style    a stock style on the mannequin, from start to finish; `styles` is their folder
--   job=draft    a draft picture of that, 1280 x 720, written in `folder`
--   job=groom    the job of blender_nodes_peer.py, on `folder`'s dome.obj, once its guides exist
--   job=edit     another curl radius on that

local tousle = require "tousle"

local job, count, mm, cm = tousle.arg "job", tousle.arg("count", 100000), tousle.mm, tousle.cm

local style, styles = tousle.arg("style", "wavy"), tousle.arg("styles", "scripts/styles")
local folder = tousle.arg("folder", ".")

-- Wall seconds are not among the public functions.
local clock = require("tousle.native").clock

local function timed(work)
  local cpu, wall = os.clock(), clock()
  work()
  print(("took %f 0 %f"):format(os.clock() - cpu, clock() - wall))
end

if job == "style" or job == "draft" then
  local head = tousle.mannequin()
  local hair = dofile(("%s/%s.lua"):format(styles, style))(head, { count = count }).hair
  assert(hair:count() == count)
  if job == "style" then return end
  return timed(function()
    tousle.render(
      { head, hair },
      folder .. "/draft.png",
      { size = { 1280, 720 }, quality = "draft" }
    )
  end)
end

local guides =
  tousle.mesh(folder .. "/dome.obj"):scalp({}):guides { count = 500, points = 8, length = 0.25 }
local function styled(radius)
  return guides
    :grow({ count = count, points = 32 })
    :clump({ amount = tousle.field.along { 0, 0.6 }, size = cm(1.1) })
    :scraggle({ amount = mm(4), size = cm(2), octaves = 3 })
    :curl { radius = radius, pitch = 0.25 / 4 }
end

guides:evaluate()
-- As in the peer, the edit that is timed is one of several.
for radius = 1, job == "edit" and 4 or 0 do
  styled(mm(radius)):evaluate()
end
local hair = styled(mm(5))
timed(function()
  hair:evaluate()
end)
assert(hair:stats().points == 32 * count and hair:stats().length.mean > 0.25)
