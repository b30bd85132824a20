-- Colliders that are balls, capsules or planes, and pictures in the scene.

local native = require "viewer.native"
local outline = require "viewer.outline"
local theme = require "viewer.theme"

local gl, ui = native.gl, native.ui

---Draws a picture as large as fits.
---@param app viewer.App
---@param item viewer.Item
local function draw_image(app, item)
  local own, image, box = app:memory("image"), item.image, app.orbit.box
  if own.data ~= item.data then
    if own.texture then gl.free(own.texture) end
    own.texture =
      gl.texture("rgba8", image.width, image.height, image.pixels.address, image.channels)
    own.data = item.data
  end
  local scale = math.min(box[3] / image.width, box[4] / image.height)
  local width, height = scale * image.width, scale * image.height
  local x, y = box[1] + (box[3] - width) / 2, box[2] + (box[4] - height) / 2
  ui.image(own.texture, x, y, width, height, #app:drawn() > 0 and 0xFFFFFF70 or 0xFFFFFFFF)
end

---@type viewer.Panel
return {
  side = "view",
  order = 10,
  draw = function(app)
    for _, shape in ipairs(app.session.shapes) do
      outline.shape(app.orbit, shape, theme.collider)
    end
    for _, item in ipairs(app.session.items) do
      if item.image then return draw_image(app, item) end
    end
  end,
}
