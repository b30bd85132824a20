-- The Head step: the hairline, and what to do about landmarks that are wrong.

local controls = require "viewer.ui.controls"
local files = require "viewer.ui.files"
local hairlines = require "tousle.groom.hairlines"
local option_path = require "tousle.edits.option_path"
local steps = require "viewer.ui.steps"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

local EVERYWHERE = "all over, as fur"
local HAIRLINES = { util.unpack(hairlines.shapes) }
HAIRLINES[#HAIRLINES + 1] = EVERYWHERE

---@param app viewer.App
---@param call tousle.Call
---@param ... string
local function draw_options(app, call, ...)
  for _, name in ipairs { ... } do
    controls.draw(app, call, assert(option_path.declaration(call.operator.options, name)), "")
  end
end

---@param app viewer.App
local function draw_landmarks(app)
  local own = app:memory("landmarks")
  widgets.heading("Landmarks")
  ui.text(
    "Hairlines, fringes and beards are placed by these. If a dot is off its feature, drag it there.",
    theme.dim,
    true
  )
  if widgets.toggle("Front") then app:press("1") end
  if widgets.toggle("Side") then app:press("3") end
  if ui.button("Measure again") then files.forget_landmarks(app.session) end
  ui.tip("Take back every landmark that you have dragged")
  if ui.button("Point at the head", own.pointing) then own.pointing = not own.pointing end
  ui.tip("If something else was taken for the head")
  if own.pointing then ui.text("Click on the head, above the eyes.", theme.accent, true) end
end

---@type viewer.Panel
return {
  side = "right",
  step = "Head",
  draw = function(app)
    local session = app.session
    local setup, call = session.project.setup, steps.scalp(session)
    widgets.heading("Hairline")
    ui.text("Hair will grow on the blue stubble.", theme.dim, true)
    if setup then
      widgets.field("shape", "The outline of the hair on the forehead")
      local chosen = widgets.menu("hairline", setup.hairline or EVERYWHERE, HAIRLINES)
      if chosen then session.project:change { hairline = chosen ~= EVERYWHERE and chosen } end
    elseif call then
      draw_options(app, call, "hairline")
    end
    if call and call.options.hairline then
      draw_options(app, call, "forehead", "sideburns", "softness")
      ui.space(0, 2)
      ui.separator()
      draw_landmarks(app)
    end
    if not setup then return end
    ui.space(0, 2)
    ui.separator()
    if widgets.action("Next: choose a style") then app:go("Style") end
  end,
}
