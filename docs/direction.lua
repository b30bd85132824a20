-- Renders the pictures of tubes.md and art-direction.md. `only=PATTERN` chooses some by name.

local runner = require "tousle.script.runner"
local tousle = require "tousle"

local only, folder = tousle.arg("only", ""), tousle.arg("out", ".")
local size = tousle.arg("size", 320)

local function camera(position, target, fov)
  return { position = position, target = target, fov = fov }
end

local PROFILE = camera({ 1.6, 0.3, -0.35 }, { 0, 0.15, -0.12 }, 19)

local RIGS = {
  { "rigged_goal", frame = 22, camera = PROFILE },
  { "stiffen", frame = 17, camera = camera({ 0, 0.3, -1.7 }, { 0, 0.1, 0 }, 19) },
  { "gusts", frame = 20, camera = camera({ 0, 0.9, 0.5 }, { 0, 0.01, 0 }, 15) },
  { "ponytail", frame = 18, camera = PROFILE },
  { "part_grass", frame = 24, camera = camera({ 0, 1.5, 1.1 }, { 0, 0.03, 0.02 }, 20) },
  { "clear_face", frame = 20, camera = camera({ 0.2, 0.2, 1.5 }, { 0, 0.12, 0 }, 17) },
  { "bangs", frame = 6, camera = camera({ 0.5, 0.25, 1.2 }, { 0, 0.17, 0 }, 14) },
}

local function draw(name, example, arguments, options)
  if not name:find(only) then return end
  options.size = size
  print(
    tousle.render(runner.run(example, arguments), ("%s/%s.png"):format(folder, name), options)[1]
  )
end

for _, rig in ipairs(RIGS) do
  for _, state in ipairs { "before", "after" } do
    local arguments = { before = tostring(state == "before") }
    local options = { frames = rig.frame, camera = rig.camera }
    draw(rig[1] .. "-" .. state, ("examples/rigs/%s.lua"):format(rig[1]), arguments, options)
  end
end

for _, level in ipairs { 2, 3, 0 } do
  local options = { camera = camera({ 0.8, 0.3, -1.4 }, { 0, 0.09, 0 }, 18) }
  draw(
    level > 0 and "tubes-level" .. level or "tubes-hair",
    "examples/tubes.lua",
    { level = tostring(level) },
    options
  )
end
