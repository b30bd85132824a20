-- Every stock style on one head, from the front, side and back.
--   tousle examples/gallery.lua [head=FILE unit=cm] [only=bob] [out=FOLDER]

local tousle = require "tousle"

local file, only, out =
  tousle.arg("head", ""), tousle.arg("only", ""), tousle.arg("out", "build/gallery")
local size = tousle.arg("size", 500)
local head = file == "" and tousle.mannequin() or tousle.mesh(file, { unit = tousle.arg("unit") })
local lawn = tousle.mesh {
  points = { { -0.4, 0, 0.4 }, { 0.4, 0, 0.4 }, { 0.4, 0, -0.4 }, { -0.4, 0, -0.4 } },
  faces = { { 1, 2, 3, 4 } },
}

for name, style in pairs(tousle.styles) do
  if only == "" or only == name then
    local body = name == "grass" and lawn or head
    local scene = { body, style(body, { count = name == "grass" and 25000 or nil }).hair }
    for index, view in ipairs { "quarter", "left", "back" } do
      tousle.render(scene, ("%s/%s_%d.png"):format(out, name, index), {
        view = name == "grass" and { 40 * index, 20 } or view,
        zoom = name == "grass" and 2.5 or 1,
        size = { 0.8 * size, size },
      })
    end
  end
end
