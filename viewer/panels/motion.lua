-- The Motion step: the clip that the character plays, and how far its hair has been simulated.

local files = require "viewer.ui.files"
local paths = require "tousle.paths"
local steps = require "viewer.ui.steps"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local widgets = require "viewer.ui.widgets"

---@param app viewer.App
---@param clip string|integer|false
---@param swing? boolean
local function choose(app, clip, swing)
  local session = app.session
  session.project:change { clip = clip, swing = swing or false }
  session.timeline.fixed, session.timeline.frame, session.timeline.playing = nil, 0, false
  session:find("hair")
end

---The character's own clips, once they have been read.
---@param app viewer.App
---@return tousle.Clip[]
local function clips_of(app)
  local own, session = app:memory("motion"), app.session
  local head = steps.character(session)
  if head and own.head ~= head then
    own.head = head
    session:ask(function()
      own.clips = head:clips()
      app.settling = 1
    end)
  end
  return own.clips or {}
end

---@param app viewer.App
---@param setup tousle.Setup
local function draw_clips(app, setup)
  local listed, seen = not setup.clip, {}
  if ui.row("None", not (setup.clip or setup.swing)) then choose(app, false) end
  if ui.row("Turn from side to side", setup.swing and not setup.clip) then
    choose(app, false, true)
  end
  for index, clip in ipairs(clips_of(app)) do
    local is_named = clip.name ~= "" and not clip.name:find("%.") and not seen[clip.name]
    local key, name =
      is_named and clip.name or index, clip.name:match("[^|]+$") or ("Clip " .. index)
    local x, y = ui.cursor()
    local room = ui.room()
    seen[clip.name], listed = true, listed or key == setup.clip
    if clip.duration > 0 then
      ui.push_id(tostring(index))
      if ui.row(widgets.fit(name, room - 50), key == setup.clip) then choose(app, key) end
      ui.pop_id()
      widgets.label_before(x + room, y, ("%.1f s"):format(clip.duration), theme.dim)
    end
  end
  if not listed then ui.row(widgets.fit(paths.base(tostring(setup.clip)), ui.room()), true) end
end

---@param app viewer.App
local function draw_progress(app)
  local session, timeline = app.session, app.session.timeline
  local share, frames = timeline:cached_share(), timeline.last - timeline.first + 1
  if share == 1 then
    ui.text(("All %d frames are simulated."):format(frames), theme.good)
    if ui.button(timeline.playing and "Pause" or "Play", false, ui.room()) then
      timeline:toggle()
    end
    return
  end
  local done = ("%.0f of %d frames"):format(share * frames, frames)
  if session.halted or session.failure then
    ui.text("Stopped at " .. done, theme.dim)
    if ui.button("Simulate", false, ui.room()) then
      session:go_ahead()
      session:refresh()
    end
  else
    ui.text("Simulating: " .. done)
    if widgets.progress(share) then session:halt() end
  end
end

---@param app viewer.App
local function select_simulation(app)
  local own, session = app:memory("step Motion"), app.session
  if not own.entered and app:selection() then return end
  own.entered, app.selected = nil, nil
  for _, call in ipairs(session.replay.calls) do
    app.selected = call.value._node.run and call.address or app.selected
  end
end

---@type viewer.Panel
return {
  side = "left",
  step = "Motion",
  draw = function(app)
    local session, setup = app.session, app.session.project.setup
    if not setup then return end
    select_simulation(app)
    widgets.heading("Clip")
    ui.child("clips", 0, -140)
    draw_clips(app, setup)
    ui.end_child()
    if ui.button("From a file…", false, ui.room()) then files.choose_motion(app) end
    ui.tip("A clip in an FBX, glTF or BVH file, or a cache of this mesh")
    ui.separator()
    local x, y = ui.cursor()
    if session.timeline.simulated then
      draw_progress(app)
    else
      local need = setup.style and "Choose a clip, and the hair is simulated on it."
        or "Choose a style first."
      ui.text(need, theme.dim, true)
    end
    ui.move_to(x, y + 60)
    if widgets.action("Next: deliver") then app:go("Deliver") end
  end,
}
