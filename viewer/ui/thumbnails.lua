-- The pictures of styles: thumbnails/NAME.jpg or .png, in the folder of styles that has one.

local core = require "tousle.native"
local formats = require "tousle.io.formats"
local library = require "tousle.script.library"
local native = require "viewer.native"
local paths = require "tousle.paths"
local theme = require "viewer.theme"

local gl, ui = native.gl, native.ui

local thumbnails = {}

---A project's copy of a stock style has that style's picture.
---@param name string
---@return any texture false if it has none
local function load_texture(name)
  local own = library.files("styles")[name]
  for _, folder in ipairs { own and paths.folder(own) or ".", paths.root .. "/scripts/styles" } do
    for _, extension in ipairs { "png", "jpg" } do
      local file = { path = ("%s/thumbnails/%s.%s"):format(folder, name, extension), label = name }
      local ok, data = pcall(formats.handler(file, "read", "image"), file)
      if ok then
        local image = core.arrays(data)
        return gl.texture("rgba8", image.width, image.height, image.pixels.address, image.channels)
      end
    end
  end
  return false
end

---@param app viewer.App
---@param name string
---@param x number
---@param y number
---@param side number
---@param dimmed? boolean
function thumbnails.draw(app, name, x, y, side, dimmed)
  local textures = app:memory("thumbnails")
  if textures[name] == nil then textures[name] = load_texture(name) end
  if textures[name] then
    return ui.image(textures[name], x, y, side, side, dimmed and 0xE4E4E4FF, 0, 1, 1, 6)
  end
  ui.rect(x, y, side, side, theme.field, 6)
  ui.label(x + (side - ui.measure("no picture")) / 2, y + side / 2 - 8, "no picture", theme.faint)
end

return thumbnails
