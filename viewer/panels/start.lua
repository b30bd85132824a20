-- What an empty window shows: the ways to begin.

local files = require "viewer.ui.files"
local paths = require "tousle.paths"
local project = require "tousle.cli.project"
local theme = require "viewer.theme"
local thumbnails = require "viewer.ui.thumbnails"
local ui = require("viewer.native").ui
local widgets = require "viewer.ui.widgets"

local WIDTH, MOST_RECENT = 560, 5
local SHOWN = { "layered", "twist_out", "bob", "box_braids", "ringlets" }

---@param app viewer.App
local function draw_recent(app)
  local recent = app.preferences.recent
  if not recent[1] then return end
  ui.space(0, 8)
  widgets.heading("Recent")
  for index = 1, math.min(#recent, MOST_RECENT) do
    local script, x, y = recent[index], ui.cursor()
    local named = paths.base(script) == project.SCRIPT and paths.folder(script) or script
    local room = ui.room()
    ui.push_id(script)
    if ui.row(widgets.fit(paths.base(named), room / 2)) then app:open(script) end
    ui.pop_id()
    widgets.label_before(
      x + room,
      y,
      widgets.fit_end(paths.folder(named), room / 2 - 10),
      theme.dim
    )
  end
end

---@type viewer.Panel
return {
  side = "view",
  step = "Start",
  order = 5,
  draw = function(app)
    local box, own = app.orbit.box, app:memory("start")
    local width = math.min(WIDTH, box[3] - 24)
    local x, y = box[1] + (box[3] - width) / 2, box[2] + math.max((box[4] - 440) / 2, 12)
    ui.rect(box[1], box[2], box[3], box[4], theme.bar)
    ui.move_to(x, y)
    ui.child("start", width, box[2] + box[4] - y)
    ui.font("large")
    ui.text("Tousle")
    ui.font()
    ui.text("Groom, simulate and export hair for your own character.", theme.dim, true)
    ui.space(0, 6)
    local side, left, top = (width - 8 * (#SHOWN - 1)) / #SHOWN, ui.cursor()
    for index, name in ipairs(SHOWN) do
      thumbnails.draw(app, name, left + (index - 1) * (side + 8), top, side)
    end
    ui.space(0, side + 8)
    if widgets.action("Open a character…") then files.choose(app) end
    ui.text("Or drop one on this window: glTF, VRM, FBX, OBJ, PLY or Alembic.", theme.dim, true)
    ui.space(0, 6)
    own.folder = own.folder or app.session.project.folder_for(false)
    if widgets.toggle("Try the mannequin") then app:open(project.create(own.folder, {})) end
    ui.text(widgets.fit_end("as a project in " .. own.folder, ui.room()), theme.dim)
    draw_recent(app)
    ui.end_child()
  end,
}
