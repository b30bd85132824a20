-- Draws an image over the view.

local core = require "tousle.native"
local native = require "viewer.native"

local gl, ui = native.gl, native.ui

local picture = {}

---It is as tall as the view, like a render through the same camera, unless it must fit in whole.
---@param app viewer.App
---@param kept table where its texture stays between frames
---@param data any
---@param color integer
---@param whole? boolean
---@return number x of the place where it is
---@return number y
---@return number width
---@return number height
function picture.draw(app, kept, data, color, whole)
  local image, box = core.arrays(data), app.orbit.box
  if kept.data ~= data then
    if kept.texture then gl.free(kept.texture) end
    kept.texture =
      gl.texture("rgba8", image.width, image.height, image.pixels.address, image.channels)
    kept.data = data
  end
  local scale = math.min(whole and box[3] / image.width or math.huge, box[4] / image.height)
  local width, height = scale * image.width, scale * image.height
  local x, y = box[1] + (box[3] - width) / 2, box[2] + (box[4] - height) / 2
  ui.image(kept.texture, x, y, width, height, color)
  return x, y, width, height
end

return picture
