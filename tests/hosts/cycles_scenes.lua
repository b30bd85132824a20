-- Writes the scenes of cycles.sh, and Tousle's pictures of them. The shading was fitted on the
-- mannequin, with other styles and views.

local core = require "tousle.native"
local json = require "dkjson"
local tousle = require "tousle"

local out, file = tousle.arg "out" .. "/", tousle.arg("head", "")
local head = file == "" and tousle.mannequin() or tousle.mesh(file, { unit = "cm" })
local centre = head:scalp():landmarks().center
local SKIN, SIZE, FOV = { 0.4, 0.245, 0.175 }, 128, 18

local COLORS = {
  { name = "black", melanin = 0.93, redness = 0.2 },
  { name = "brown", melanin = 0.62, redness = 0.3 },
  { name = "red", melanin = 0.5, redness = 1 },
  { name = "blond", melanin = 0.22, redness = 0.25 },
  { name = "white", melanin = 0, redness = 0 },
}

head:save(out .. "head.obj")
local scenes = {}
for _, view in ipairs {
  { style = "bob", from = { -0.9, 0.35, 0.75 } },
  { style = "layered", from = { 0.5, 0.1, -1.4 } },
} do
  local hair = tousle.styles[view.style](head, { count = 50000 }).hair
  hair:save(out .. view.style .. ".hair")
  local camera = { target = { centre[1], centre[2] - 0.06, centre[3] }, position = {}, fov = FOV }
  for axis = 1, 3 do
    camera.position[axis] = camera.target[axis] + view.from[axis]
  end
  for _, color in ipairs(COLORS) do
    tousle.render(
      { head, hair:color { melanin = color.melanin, redness = color.redness, variation = 0 } },
      ("%s%s_%s_tousle.png"):format(out, view.style, color.name),
      { size = SIZE, camera = camera, skin = SKIN, holdout = true, background = false }
    )
  end
  scenes[#scenes + 1] = { name = view.style, camera = camera }
end

local list = assert(io.open(out .. "scenes.json", "w"))
list:write(
  json.encode { scenes = scenes, colors = COLORS, lamps = (core.lamps()), skin = SKIN, size = SIZE }
)
list:close()
