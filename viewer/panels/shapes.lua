-- Draws ball, capsule and plane colliders; and an image, if the scene holds nothing else.

local outline = require "viewer.draw.outline"
local picture = require "viewer.draw.picture"
local theme = require "viewer.theme"

---@type viewer.Panel
return {
  side = "view",
  order = 10,
  draw = function(app)
    for _, shape in ipairs(app.session.shapes) do
      outline.shape(app.orbit, shape, theme.collider)
    end
    for _, item in ipairs(#app:drawn() == 0 and app.session.items or {}) do
      if item.image then
        picture.draw(app, app:memory("image"), item.data, 0xFFFFFFFF, true)
        return
      end
    end
  end,
}
