-- The main job: 100,000 styled hairs on a head, moved by simulated guides, as pictures and files.
--   tousle examples/demo.lua [head=FILE unit=cm] [style=long] [out=FOLDER]

local tousle = require "tousle"

local file, unit, out =
  tousle.arg("head", ""), tousle.arg("unit", ""), tousle.arg("out", "build/demo")
local size = tousle.arg("size", 1000)

local head = file == "" and tousle.mannequin()
  or tousle.mesh(file, { unit = unit ~= "" and unit or nil })
local scalp = head:scalp { hairline = "round" }
local groom =
  tousle.styles[tousle.arg("style", "long")](scalp, { count = tousle.arg("count", 100000) })

-- Turn from side to side about the middle of the head, starting gently.
local skull = scalp:stats().center
local body = head:move {
  pivot = skull,
  rotate = function(seconds)
    local swing = math.sin(6 * seconds) * math.min(2 * seconds, 1)
    return { 0, 50 * swing, 8 * swing }
  end,
}
local guides = groom.guides:attach(body):simulate { preset = "Medium" }
local moving = { body = body, hair = groom.hair:follow(guides) }

for _, view in ipairs { "quarter", "back" } do
  tousle.render(
    { head, groom.hair },
    ("%s/%s.png"):format(out, view),
    { view = view, size = { 0.8 * size, size } }
  )
end
-- Every sixth frame of the first second and a half.
tousle.render(
  moving,
  out .. "/swing_##.png",
  { frames = { 1, 6 }, fps = 4, size = 0.7 * size, quality = "draft" }
)

groom.hair:save(out .. "/hair.hair")
groom.guides:save(out .. "/guides.obj")
groom.guides:save(out .. "/guides.usda")
guides:save(out .. "/guides.abc", { frames = { 1, 36 } })
moving.hair:save(out .. "/shot.tousle", { frames = { 1, 36 } })

print(("The pictures and hair files are in %s"):format(out))
return moving
