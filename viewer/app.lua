-- The window: it lays out the panels round the picture, and shares time between them, the session
-- and the renderer. It draws only when something has changed.

local camera = require "tousle.render.camera"
local core = require "tousle.native"
local errors = require "tousle.errors"
local gpu = require "viewer.draw.gpu"
local native = require "viewer.native"
local new_orbit = require "viewer.draw.orbit"
local new_plugins = require "viewer.plugins"
local new_renderer = require "viewer.draw.renderer"
local paths = require "tousle.paths"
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
---@field input table this frame's: the mouse's `x`, `y`, `dx`, `dy`, `wheel` and buttons; modifiers; `keys`
---@field selected? string the address of the call in the inspector
---@field tool? viewer.Tool
---@field pointer? "arrow"|"cross"|"hand" the mouse's shape, which a tool's overlay may change
---@field bare boolean no panels
---@field state table<string, table> whatever panels keep, by a name of their choosing
---@field dragging? "turn"|"pan"|"zoom"|"tool"
---@field gesture? table what the tool's `press` returned
---@field moving? boolean the picture is about to change, so it is not refined
---@field drawover? string the picture that is shown over the view
local App = {}
App.__index = App

local TOP, STATUS, LEFT, RIGHT = 38, 28, 224, 300
local POLL = 0.015 -- seconds between looks at the files
local SETTLING_FRAMES = 3 -- ImGui lays some things out a frame or two late

---A table that lasts as long as the window, even when the panel that keeps it is reloaded.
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
    if panel.side == side and (side == "view" or not self.bare) then
      found[#found + 1] = (not panel.shown or select(2, self.plugins:try(panel.shown, self)))
          and panel
        or nil
    end
  end
  return found
end

---@param id string
---@param panels viewer.Panel[]
---@param box number[]
---@param kind string
function App:draw_window(id, panels, box, kind)
  if #panels == 0 then return end
  local function open()
    ui.window(id, box[1], box[2], box[3], box[4], kind)
  end
  open()
  for index, panel in ipairs(panels) do
    if index > 1 and kind == "panel" then
      ui.space(0, 2)
      ui.separator()
    end
    ui.push_id(panel.id)
    if self.plugins:try(panel.draw, self) then
      ui.pop_id()
    else
      open()
    end
  end
  ui.end_window()
end

function App:lay_out()
  local width, height = self.input.width, self.input.height
  local sides = {}
  for _, side in ipairs { "top", "status", "left", "right", "bottom" } do
    sides[side] = self:panels(side)
  end
  local function size(side, usual, most)
    return #sides[side] > 0 and math.floor(math.min(usual, most)) or 0
  end
  local top, status = size("top", TOP, TOP), size("status", STATUS, STATUS)
  local left, right = size("left", LEFT, 0.25 * width), size("right", RIGHT, 0.33 * width)
  local bottom = height - status
  self:draw_window("top", sides.top, { 0, 0, width, top }, "bar")
  self:draw_window("left", sides.left, { 0, top + 1, left, bottom - top - 2 }, "panel")
  self:draw_window(
    "right",
    sides.right,
    { width - right, top + 1, right, bottom - top - 2 },
    "panel"
  )
  self:draw_window("status", sides.status, { 0, bottom, width, status }, "bar")
  for _, panel in ipairs(sides.bottom) do
    local own = math.floor(math.min(panel.height or 120, 0.4 * height))
    bottom = bottom - own
    self:draw_window(
      panel.id,
      { panel },
      { left + 1, bottom, width - left - right - 2, own - 1 },
      "bar"
    )
  end
  self.orbit.box = { left, top, math.max(width - left - right, 1), math.max(bottom - top, 1) }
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
  return keys
end

function App:press_keys()
  for _, pressed in ipairs(self.input.typing and {} or self.input.keys) do
    for _, key in ipairs(self:keys()) do
      if key[1] == pressed then self.plugins:try(key[3], self) end
    end
  end
end

---Draws one frame: in the window, or with the finished picture into a target.
---@param target? any
function App:frame(target)
  local now, session = core.clock(), self.session
  self.input, self.framed = window.begin_frame(now - self.framed), now
  self:press_keys()
  self:lay_out()
  local progress = self.renderer.progress -- as the status bar has told it
  if session.subject then
    self.orbit:frame(session.subject)
    session.subject = nil
  end
  viewport.draw(self, target ~= nil)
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
    or since > 0.5 and self.input.typing
end

---Takes events, and draws if need be. Returns false once the user has closed the window.
---@param wait number the most seconds to wait for an event
---@return boolean
function App:attend(wait)
  local events, closed = window.wait(self.settling > 0 and 0 or wait)
  self.closed = self.closed or closed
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
  local title = not options.hidden
    and (session.path and paths.base(session.path) .. " - " or "") .. "Tousle"
  local opened, why = window.open(title or nil, size[1], size[2], options.scale or 0, theme.fonts())
  if not opened then
    local text = options.hidden
        and "cannot start OpenGL (%s); 'tousle render' draws pictures without it"
      or "no display can be opened (%s); use 'tousle render' for a picture, or add --screenshot"
    errors.raise({ label = "view" }, text, why)
  end
  ui.theme(theme.widgets)
  session.most_slots = math.min(session.most_slots, (select(2, gl.info())))
  local self = setmetatable({
    session = session,
    orbit = new_orbit(options.view or camera.VIEWS.quarter, camera.FOV),
    renderer = new_renderer(),
    plugins = new_plugins(),
    input = { width = size[1], height = size[2], scale = options.scale or 1 },
    bare = options.bare or false,
    state = {},
    shown = {},
    framed = core.clock(),
    touched = 0,
    message_time = -math.huge,
    settling = SETTLING_FRAMES,
  }, App)
  self.plugins:refresh()
  session.on_busy = function()
    if core.interrupted() then self.closed = true end
    repeat
      if self.closed or not options.hidden and not self:attend(0) then return session:stop() end
    until not self.input.more
  end
  return self
end
