-- The window. It shares time between the panels, the session and the renderer, and draws only when
-- something has changed.

local camera = require "tousle.render.camera"
local core = require "tousle.native"
local errors = require "tousle.errors"
local files = require "viewer.ui.files"
local gpu = require "viewer.draw.gpu"
local layout = require "viewer.ui.layout"
local native = require "viewer.native"
local new_orbit = require "viewer.draw.orbit"
local new_plugins = require "viewer.plugins"
local new_preferences = require "viewer.session.preferences"
local new_renderer = require "viewer.draw.renderer"
local new_session = require "viewer.session"
local paths = require "tousle.paths"
local steps = require "viewer.ui.steps"
local task = require "tousle.graph.task"
local theme = require "viewer.theme"
local util = require "tousle.util"
local viewport = require "viewer.ui.viewport"

local gl, ui, window = native.gl, native.ui, native.window

---@class viewer.App
---@field session viewer.Session
---@field orbit viewer.Orbit
---@field renderer viewer.Renderer
---@field plugins viewer.Plugins
---@field preferences viewer.Preferences
---@field step viewer.Step
---@field dialog? fun() draws what is in front of everything else
---@field jobs table<string, tousle.Background> commands that run meanwhile, by what they are doing
---@field opening? { path: string, step?: string } what takes the session's place before the next turn
---@field edge? "across"|"down" the mouse is on a panel's edge
---@field follows? boolean the camera keeps the hair in view as it travels
---@field input table this frame's: the mouse's `x`, `y`, `dx`, `dy`, `wheel` and buttons; modifiers; `keys`
---@field selected? string the address of the call in the inspector
---@field tool? viewer.Tool
---@field pointer? "arrow"|"cross"|"hand" the mouse's shape, which a tool's overlay may change
---@field hidden? boolean it draws only screenshots
---@field private fault? any an error that arose while a script was running
---@field private was_down? boolean the left button, in the last frame
---@field bare boolean no panels
---@field state table<string, table> whatever panels keep, by a name of their choosing
---@field dragging? "turn"|"pan"|"zoom"|"tool"
---@field gesture? table what the tool's `press` returned
---@field moving? boolean the picture is about to change, so it is not refined
---@field drawover? string the picture that is shown over the view
local App = {}
App.__index = App

local POLL = 0.015 -- seconds between looks at the files
local SETTLING_FRAMES = 3 -- ImGui lays some things out a frame or two late

---A table that lasts until another file is opened, even when the panel that keeps it is reloaded.
---@param name string
---@param first? table
---@return table
function App:memory(name, first)
  self.state[name] = self.state[name] or first or {}
  return self.state[name]
end

---Shows a short message in the status bar.
---@param text string
function App:tell(text)
  self.message, self.message_time = text, core.clock()
end

---@return tousle.Call?
function App:selection()
  return self.session.replay.by_address[self.selected]
end

---The items to draw: the same list for as long as they are the same.
---@return viewer.Item[]
function App:drawn()
  local items = self.session.items
  if items ~= self.filtered then
    self.filtered, self.visible = items, {}
    for _, item in ipairs(items) do
      self.visible[#self.visible + 1] = item.box and not item.hidden and item or nil
    end
  end
  return self.visible
end

---@param side string
---@return viewer.Panel[]
function App:panels(side)
  local found = {}
  for _, panel in ipairs(self.plugins.panels) do
    if
      panel.side == side
      and (side == "view" or not self.bare)
      and steps.shows(self.step, panel)
    then
      found[#found + 1] = (not panel.shown or select(2, self.plugins:try(panel.shown, self)))
          and panel
        or nil
    end
  end
  return found
end

---Goes to a step, with no tool in hand.
---@param name string
function App:go(name)
  local session, before = self.session, self.step
  self.step, self.selected, self.tool, self:memory("tools").tool = steps.named[name], nil, nil, nil
  session.handles, session.at_rest, session.viewed, session.compared = nil, nil, nil, nil
  self:memory("step " .. name).entered = true
  if self.step.enter then
    self.step.enter(self)
  elseif before.enter then
    self.orbit.around, self.orbit.above = util.unpack(camera.VIEWS.quarter)
    if (session.project.setup or {}).style ~= false then session:find("hair") end
  end
  session:refresh()
end

---Takes up a tool, if it can be used.
---@param tool viewer.Tool
function App:take(tool)
  if not self.session.edits or self.dragging or tool.shown and not tool.shown(self) then return end
  if self.step.name ~= "Groom" then self:go("Groom") end
  self.tool = tool
end

---Asks for another script or file to be shown in this window.
---@param path string
---@param step? string
function App:open(path, step)
  self.opening = { path = path, step = step }
  self.session:stop()
end

---@param session viewer.Session
function App:adopt(session)
  local old = self.session
  if old ~= session then
    if old.task then old:conclude() end
    old.watch:restart()
    self.selected, self.tool, self.drawover, self.state = nil, nil, nil, {}
  end
  self.session, self.step = session, steps.named[steps.first(session)]
  self.follows = session.project.setup ~= nil
  self:memory("step " .. self.step.name).entered = true
  session.most_slots = math.min(session.most_slots, (select(2, gl.info())))
  local name = session.path and paths.base(session.path)
  if session.edits then self.preferences:remember(assert(session.path)) end
  if session.project.setup then name = paths.base(paths.folder(core.real_path(session.path))) end
  window.title((name and name .. " - " or "") .. "Tousle")
  session.on_busy = function()
    if core.interrupted() then self.closed = true end
    repeat
      if self.closed or self.hidden then break end
      -- The script would catch an error of the window's, and leave its frame half drawn.
      local ok, message = pcall(self.attend, self, 0)
      self.fault, self.closed = not ok and message or nil, self.closed or not ok
    until not self.input.more
    if self.closed then session:stop() end
  end
end

---Every key, with its help and action.
---@return table[]
function App:keys()
  local keys = { util.unpack(viewport.keys) }
  for _, list in ipairs { self.plugins.panels, self.plugins.tools } do
    for _, plugin in ipairs(list) do
      for _, key in ipairs(plugin.keys or {}) do
        keys[#keys + 1] = key
      end
    end
  end
  for _, tool in ipairs(self.plugins.tools) do
    local function take()
      self:take(tool)
    end
    keys[#keys + 1] = tool.key and { tool.key, (tool.name or tool.id) .. " tool", take } or nil
  end
  return keys
end

---Does what a key does.
---@param pressed string
function App:press(pressed)
  for _, key in ipairs(self:keys()) do
    if key[1] == pressed then self.plugins:try(key[3], self) end
  end
end

function App:take_input()
  local input = self.input
  if input.keys[1] or input.left and not self.was_down then self.plugins:dismiss() end
  self.was_down = input.left
  for _, pressed in ipairs(input.keys) do
    if self.dialog then
      self.dialog = pressed ~= "escape" and self.dialog or nil
    elseif not input.typing or pressed:find("^f%d") then
      self:press(pressed)
    end
  end
  if not input.dropped then return end
  local ok, message = pcall(files.drop, self, paths.tidy(input.dropped))
  self.dialog = nil
  if not ok then self.session.warn(tostring(message)) end
end

function App:draw_dialog()
  local width, height = self.input.width, self.input.height
  local across, down = math.min(640, width - 40), math.min(480, height - 40)
  local x, y = math.floor((width - across) / 2), math.floor((height - down) / 2)
  ui.window("dialog", 0, 0, width, height, "veil")
  ui.rect(0, 0, width, height, 0x00000090)
  ui.rect(x, y, across, down, theme.panel, 8)
  ui.move_to(x + 16, y + 14)
  ui.child("contents", across - 32, down - 26)
  if not self.plugins:try(self.dialog) then
    self.dialog = nil
    return
  end
  ui.end_child()
  ui.end_window()
end

---Draws one frame: in the window, or with the finished picture into a target.
---@param target? any
function App:frame(target)
  local now, session = core.clock(), self.session
  self.input, self.framed = window.begin_frame(now - self.framed), now
  if session.project.is_draft and self.step.name ~= "Character" then self:go("Character") end
  self:take_input()
  layout.draw(self)
  local progress = self.renderer.progress -- as the status bar has told it
  if session.subject then
    self.orbit:frame(session.subject)
    session.subject = nil
  end
  viewport.draw(self, target ~= nil)
  if self.dialog then self:draw_dialog() end
  if session.edits and not ui.held() then self.plugins:try(session.edits.commit, session.edits) end
  window.end_frame(target)
  self.shown =
    { session.items, session.failure, session.said, session.kind or session.errands[1], progress }
end

---Whether the last frame is out of date.
---@return boolean
function App:is_stale()
  local session, shown, since = self.session, self.shown, core.clock() - self.framed
  return session.items ~= shown[1]
    or session.failure ~= shown[2]
    or session.said ~= shown[3]
    or self.renderer.progress == 1 and shown[5] ~= 1
    or self.renderer:is_due(not self.moving)
    or since > (session.kind == "ahead" and 0.3 or 0.1) and (session.kind or shown[4]) ~= nil
    or since > 0.25 and core.clock() - math.max(self.touched, self.message_time - 3) < 1
    or since > 0.5 and self.input.typing and core.clock() - self.touched < 10
end

---Takes events, and draws if need be. Returns false once the user has closed the window.
---@param wait number the most seconds to wait for an event
---@return boolean
function App:attend(wait)
  if self.fault then error(self.fault, 0) end
  local events, closed = window.wait(self.settling > 0 and 0 or wait)
  self.closed = self.closed or closed
  for _, job in pairs(self.jobs) do
    if not job.status then self.touched = core.clock() end -- keeps a few frames coming
    job:attend()
  end
  if events or self.plugins:refresh() then
    self.settling, self.touched = SETTLING_FRAMES, core.clock()
  end
  if self.settling > 0 or self:is_stale() then
    self.settling = math.max(self.settling - 1, 0)
    self:frame()
  end
  return not self.closed
end

---One turn of the loop: some evaluation, then events and a frame.
---@return boolean whether the window is still open
function App:tick()
  local opening = self.opening
  if opening then
    local old = self.session
    local arguments = (old.project.is_draft or not old.path) and old.arguments or {}
    self.opening, self.settling = nil, SETTLING_FRAMES
    self:adopt(new_session(opening.path, { arguments = arguments }))
    if opening.step then self:go(opening.step) end
  end
  local session = self.session
  if not session:is_behind() and not self.renderer.stale then session.timeline:advance() end
  local busy = session:step(self.input.more and 0 or POLL)
  local idle = not busy and not self:is_stale()
  return self:attend(idle and (session.timeline.playing and 0.002 or POLL) or 0)
end

function App:run()
  while self:tick() do
    if core.interrupted() then error("interrupted", 0) end
  end
end

---Writes the window, with its picture finished, as a PNG.
---@param path string
function App:screenshot(path)
  local input = self.input
  local width, height =
    math.floor(input.width * input.scale + 0.5), math.floor(input.height * input.scale + 0.5)
  local texture = gl.texture("rgba8", width, height)
  local target = gl.target(texture)
  for _ = 1, SETTLING_FRAMES do
    self:frame(target)
    self.session:settle() -- for whatever a panel has asked
  end
  local image = core.image_from(gl.pixels(target, width, height), width, height)
  gl.free(target)
  gl.free(texture)
  task.now(core.write_png(image, { path = path }), { label = path })
end

function App:close()
  if self.session.task then self.session.task:cancel() end
  for _, job in pairs(self.jobs) do
    job:stop()
  end
  self.closed, self.session.on_busy = true, nil
  window.close()
  gpu.forget()
end

---@class viewer.Options
---@field size? number[] in points
---@field scale? number pixels in a point; the monitor's if absent
---@field view? number[] degrees around and above
---@field bare? boolean
---@field hidden? boolean for a screenshot

---@param session viewer.Session
---@param options viewer.Options
---@return viewer.App
return function(session, options)
  local size = options.size or { 1280, 800 }
  local title = not options.hidden and "Tousle" or nil
  local opened, why = window.open(title, size[1], size[2], options.scale or 0, theme.fonts())
  if not opened then
    local text = options.hidden
        and "cannot start OpenGL (%s); 'tousle render' draws pictures without it"
      or "no display can be opened (%s); use 'tousle render' for a picture, or add --screenshot"
    errors.raise({ label = "view" }, text, why)
  end
  ui.theme(theme.widgets)
  local self = setmetatable({
    session = session,
    orbit = new_orbit(options.view or camera.VIEWS.quarter, camera.FOV),
    renderer = new_renderer(),
    plugins = new_plugins(),
    input = { width = size[1], height = size[2], scale = options.scale or 1 },
    bare = options.bare or false,
    preferences = new_preferences(not options.hidden),
    hidden = options.hidden,
    jobs = {},
    state = {},
    shown = {},
    framed = core.clock(),
    touched = 0,
    message_time = -math.huge,
    settling = SETTLING_FRAMES,
  }, App)
  self.plugins:refresh()
  self:adopt(session)
  return self
end
