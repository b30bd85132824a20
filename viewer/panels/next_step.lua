-- Under a style's options: the way on to grooming.

local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local widgets = require "viewer.ui.widgets"

---@type viewer.Panel
return {
  side = "right",
  step = "Style",
  order = 90,
  draw = function(app)
    if not (app.session.project.setup or {}).style then
      widgets.heading("Choose a style")
      return ui.text("Click a picture on the left. Its options will be here.", theme.dim, true)
    end
    if widgets.action("Next: groom it") then app:go("Groom") end
  end,
}
