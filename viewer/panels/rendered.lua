-- Shows a render from the Deliver step in place of the view, until it is clicked.

local formats = require "tousle.io.formats"
local graph = require "tousle.graph"
local picture = require "viewer.draw.picture"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local widgets = require "viewer.ui.widgets"

---@type viewer.Panel
return {
  side = "view",
  step = "Deliver",
  order = 92,
  draw = function(app)
    local own, job, box = app:memory("rendered"), app.jobs.Rendering, app.orbit.box
    if job and job.status == 0 and own.job ~= job then
      own.job, own.path = job, job.lines[#job.lines]
      app.session:ask(function()
        own.image, app.settling = graph.data(formats.image(own.path)._node), 1
      end)
    end
    if not own.image then return end
    ui.rect(box[1], box[2], box[3], box[4], theme.bar)
    picture.draw(app, own, own.image, 0xFFFFFFFF, true)
    local note = "Click to go back to the view    " .. widgets.fit_end(own.path, box[3] - 280)
    widgets.chip(box[1] + 12, box[2] + box[4] - 37, note)
    ui.move_to(box[1], box[2])
    if select(3, ui.area("rendered", box[3], box[4])) then own.image = nil end
  end,
}
