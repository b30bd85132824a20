-- The Deliver step. It runs `tousle export` and `tousle render` on the saved script, in the
-- background, so the window gives the files that the command line would.

local background = require "tousle.system.background"
local browser = require "viewer.ui.browser"
local core = require "tousle.native"
local library = require "tousle.script.library"
local paths = require "tousle.paths"
local process = require "tousle.system.process"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local vector = require "viewer.ui.vector"
local widgets = require "viewer.ui.widgets"

local SIZES = { "800x1000", "1280x720", "1920x1080", "2048x2048", "3840x2160" }
local BYTES_A_POINT = 24 -- of moving hair: a position and a velocity
local LONG_LENS = 10 -- times as far away, which stands in for an orthographic view

---@param app viewer.App
---@return table
local function memory(app)
  local own = app:memory("deliver", { recipe = "alembic", size = SIZES[1], moves = true })
  own.home = own.home or paths.folder(core.real_path(app.session.path) or ".")
  return own
end

---The words of a command on the script, with the script's arguments.
---@param session viewer.Session
---@param command string
---@param ... string
---@return string[]
local function command_for(session, command, ...)
  local words = { command, core.real_path(session.path) or session.path, ... }
  for _, name in ipairs(util.sorted_keys(session.arguments)) do
    words[#words + 1] = name .. "=" .. session.arguments[name]
  end
  return words
end

---@param words string[]
---@param timeline viewer.Timeline
---@param first integer
---@param last integer
local function add_frames(words, timeline, first, last)
  words[#words + 1] = ("--frames=%d-%d"):format(first, last)
  words[#words + 1] = timeline.fps ~= 24 and ("--fps=%.17g"):format(timeline.fps) or nil
end

---The button that starts a command, or else its progress; and then what it said.
---@param app viewer.App
---@param doing string
---@param label string
---@param words fun(): string[]
local function draw_job(app, doing, label, words)
  local job = app.jobs[doing]
  if job and not job.status then
    if widgets.progress(job.fraction) then job:stop() end
    return ui.text(widgets.fit_end(job.label, ui.room()), theme.dim)
  end
  if widgets.action(label, ui.room() - 132) then app.jobs[doing] = background.start(words()) end
  ui.same_line()
  local x, y = ui.cursor()
  ui.move_to(x, y + 5)
  if ui.button("Copy command", false, 126) then
    ui.copy("tousle " .. process.quote(words()))
    app:tell("Copied")
  end
  ui.tip("The command line that writes the same files")
  if not job then return end
  if job.stopped then return ui.text("Stopped.", theme.dim) end
  ui.text(job.status == 0 and "Done." or "It failed.", job.status == 0 and theme.good or theme.bad)
  for index = math.max(#job.lines - 11, 1), #job.lines do
    local line = job.lines[index]:gsub("^wrote .-([^/]*: )", "%1")
    if paths.is_absolute(line) then line = line:gsub("^.*/", "") end
    ui.text(line:sub(1, 600), job.status == 0 and theme.dim or theme.bad, true)
  end
end

---@param app viewer.App
---@param folder string
---@param chosen fun(folder: string)
local function draw_folder(app, folder, chosen)
  widgets.field("folder", folder)
  local shown = widgets.fit_end(folder, ui.room() - 16):gsub("#", " ")
  if ui.button(shown .. "###folder", false, ui.room()) then
    browser.open(
      app,
      { title = "Choose a folder for the files", verb = "Choose", path = folder, done = chosen }
    )
  end
  ui.tip(folder)
end

---@param app viewer.App
---@return number bytes
local function size_of_motion(app)
  local timeline, points = app.session.timeline, 0
  for _, item in ipairs(app.session.items) do
    points = points + (not item.role and item.node.animated and item.points or 0)
  end
  return points * BYTES_A_POINT * (timeline.last - timeline.first + 1)
end

---@param app viewer.App
---@param own table
local function draw_export(app, own)
  local session, timeline = app.session, app.session.timeline
  own.recipes = own.recipes or util.sorted_keys(library.files("recipes"))
  widgets.heading("Export")
  widgets.field("for", "The program or format that the files are for")
  own.recipe = widgets.menu("recipe", own.recipe, own.recipes) or own.recipe
  if own.loaded ~= own.recipe then
    local ok, recipe = pcall(library.load, "recipes", own.recipe)
    own.loaded, own.facts = own.recipe, ok and type(recipe) == "table" and recipe or {}
  end
  ui.text(own.facts.doc or "", theme.dim, true)
  local can_move = timeline.animated and own.facts.motion
  if can_move then
    widgets.field("motion", "Write every frame of the timeline, and not one pose")
    local label = ("Frames %d to %d###motion"):format(timeline.first, timeline.last)
    if ui.checkbox(label, own.moves) ~= nil then own.moves = not own.moves end
    local bytes = own.moves and size_of_motion(app) or 0
    if bytes > 5e8 then ui.text(("That is about %.1f GB."):format(bytes / 1e9), theme.warning) end
  end
  local folder = own.out or ("%s/delivery/%s"):format(own.home, own.recipe)
  draw_folder(app, folder, function(chosen)
    own.out = chosen
  end)
  draw_job(app, "Exporting", "Export", function()
    local words = command_for(session, "export", "--recipe=" .. own.recipe, "--out=" .. folder)
    if can_move and own.moves then add_frames(words, timeline, timeline.first, timeline.last) end
    return words
  end)
end

---@param orbit viewer.Orbit
---@return string
local function camera_flag(orbit)
  local factor, to = orbit.parallel and LONG_LENS or 1, orbit.target
  local from = vector.add(to, vector.sub(orbit:position(), to), factor)
  local fov = 2 * math.deg(math.atan(math.tan(math.rad(orbit.fov) / 2) / factor))
  local text = "--camera=%.4f,%.4f,%.4f,%.4f,%.4f,%.4f,%.4g"
  return text:format(from[1], from[2], from[3], to[1], to[2], to[3], fov)
end

---A path that no earlier render has.
---@param folder string
---@param series boolean
---@return string
local function picture_path(folder, series)
  local ordinal = 0
  local path
  repeat
    ordinal = ordinal + 1
    path = (series and "%s/take_%03d" or "%s/still_%03d.png"):format(folder, ordinal)
  until not core.stat(path)
  return series and path .. "/frame.####.png" or path
end

---@param app viewer.App
---@param own table
local function draw_render(app, own)
  local session, timeline = app.session, app.session.timeline
  widgets.heading("Render")
  ui.text("From where you are looking now.", theme.dim, true)
  widgets.field("size", "The picture's width and height, in pixels")
  own.size = widgets.menu("size", own.size, SIZES) or own.size
  widgets.field("draft", "Faster, with fewer strands and coarser shadows")
  if ui.checkbox("##draft", own.draft) ~= nil then own.draft = not own.draft end
  if timeline.animated then
    widgets.field("motion", "A picture for every frame of the timeline, and not only for this one")
    local label = ("Frames %d to %d###motion"):format(timeline.first, timeline.last)
    if ui.checkbox(label, own.series) ~= nil then own.series = not own.series end
  end
  local folder, series = own.pictures or own.home .. "/renders", timeline.animated and own.series
  draw_folder(app, folder, function(chosen)
    own.pictures = chosen
  end)
  draw_job(app, "Rendering", "Render", function()
    local words = command_for(session, "render", picture_path(folder, series))
    words[#words + 1], words[#words + 2] = "--size=" .. own.size, camera_flag(app.orbit)
    words[#words + 1] = own.draft and "--draft" or nil
    if timeline.animated then
      add_frames(
        words,
        timeline,
        series and timeline.first or timeline.frame,
        series and timeline.last or timeline.frame
      )
    end
    return words
  end)
end

---@type viewer.Panel
return {
  side = "right",
  step = "Deliver",
  draw = function(app)
    ui.push_id("export")
    draw_export(app, memory(app))
    ui.pop_id()
    ui.space(0, 2)
    ui.separator()
    ui.push_id("render")
    draw_render(app, memory(app))
    ui.pop_id()
  end,
}
