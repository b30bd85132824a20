-- Scores cards against their strands, as docs/cards.md describes: `make test-cards`.
-- Pictures of bald heads and of strands are kept in `out`, under the hash of what they show.

local core = require "tousle.native"
local tousle = require "tousle"

local out, ssim = tousle.arg("out", "build/card-score"), tousle.arg("ssim", "build/card-score/ssim")
local triangles, least = tousle.arg("triangles", 12000), tousle.arg("least", 0)
local level = tousle.arg("level", triangles) -- to decimate the cards to
local stock = tousle.arg("stock", false) and tousle.atlas {} or nil
local data = (os.getenv("TOUSLE_DATA") or "../shared/data") .. "/"

local STYLES = "long bob ponytail ringlets braid locs afro"
local HEADS = {
  mannequin = {},
  lee = { "heads/LeePerrySmith.glb", { unit = 0.047 } },
  ict = { "heads/ict_generic_neutral.obj", { unit = "cm" } },
  makehuman = { "heads/makehuman_base.obj", { unit = "dm", parts = "body" } },
}

-- Degrees round and up, metres away, and the height of the target over the middle of the skull.
local VIEWS = {
  score = { { 37, 11, 1, -0.06 }, { -112, 19, 1, -0.06 }, { 161, 5, 1, -0.06 } },
  close = { { 25, 12, 0.42, 0.03 }, { -8, 52, 0.45, 0.05 }, { 170, 45, 0.5, 0.03 } },
}
local views = tousle.arg("views", "score")

local function draw(scene, centre, view, path)
  local round, up, away = math.rad(view[1]), math.rad(view[2]), view[3]
  local target = { centre[1], centre[2] + view[4], centre[3] }
  local position = {
    target[1] + away * math.sin(round) * math.cos(up),
    target[2] + away * math.sin(up),
    target[3] + away * math.cos(round) * math.cos(up),
  }
  local camera = { position = position, target = target, fov = 24 }
  tousle.render(scene, path, { size = 512, camera = camera })
  return path
end

local function score(head, centre, hair, name)
  local cards, sum, bright = hair:cards { triangles = triangles, atlas = stock }, 0, 0
  if level < triangles then cards = cards:decimate { triangles = level } end
  for index, view in ipairs(VIEWS[views]) do
    local function kept(scene, label)
      local hash = scene[#scene]:hash():sub(1, 8)
      local path = ("%s/kept/%s-%s%d-%s.png"):format(out, label, views, index, hash)
      return core.stat(path) and path or draw(scene, centre, view, path)
    end
    local pipe = assert(
      io.popen(
        ("%s '%s' '%s' '%s'"):format(
          ssim,
          kept({ head }, "bald"),
          kept({ head, hair }, name),
          draw({ head, cards }, centre, view, ("%s/%s-%s%d.png"):format(out, name, views, index))
        )
      )
    )
    local own, ratio = pipe:read("*n", "*n")
    pipe:close()
    sum, bright = sum + own / #VIEWS[views], bright + ratio / #VIEWS[views]
  end
  print(("%-20s %.3f, %.2f times as bright"):format(name, sum, bright))
  return sum
end

local total, count = 0, 0
for name in tousle.arg("heads", "ict"):gmatch("%a+") do
  local file, options = HEADS[name][1], HEADS[name][2]
  if file and not core.stat(data .. file) then
    print("the score is left out; set TOUSLE_DATA")
    os.exit(os.getenv("CI") == "true" and 1 or 0)
  end
  local head = file and tousle.mesh(data .. file, options) or tousle.mannequin()
  local scalp = head:scalp { hairline = "round" }
  for style in tousle.arg("styles", STYLES):gmatch("[%a_]+") do
    local hair = tousle.styles[style](scalp).hair
    total = total + score(head, scalp:landmarks().center, hair, name .. "-" .. style)
    count = count + 1
  end
end
print(("%-20s %.3f"):format("mean", total / count))
os.exit(total / count >= least and 0 or 1)
