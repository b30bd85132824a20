-- The picture in the middle of the window, and the mouse on it: the camera, or the tool in hand.

local camera = require "tousle.render.camera"
local native = require "viewer.native"
local vector = require "viewer.ui.vector"

local ui = native.ui

local viewport = {}

---A tool takes the left button. With Alt, or with the other buttons, the mouse moves the camera.
---@class viewer.Tool
---@field name string
---@field doc string
---@field order? number
---@field key? string that takes it up
---@field at_rest? boolean it works on the groom at rest, which is then what is shown
---@field hint? string a line about the mouse, shown over the picture
---@field keyable? boolean it has a use for the Key switch
---@field shown? fun(app: viewer.App): any whether it is offered
---@field subject? fun(app: viewer.App): tousle.Call? the node that it works on
---@field handles? fun(app: viewer.App): table[] hair to aim at or meshes to show, as `{ name, node, thickness, color }`, with any `members` to draw in place of the scene; it may evaluate
---@field options? fun(app: viewer.App) draws its widgets
---@field overlay? fun(app: viewer.App, hovered: boolean) draws over the picture
---@field press? fun(app: viewer.App): table? starts a gesture, and returns what the next two are given
---@field drag? fun(app: viewer.App, gesture: table)
---@field release? fun(app: viewer.App, gesture: table)
---@field id? string its file's name, set when it is loaded

---@param view number[]
---@return fun(app: viewer.App)
local function look_from(view)
  return function(app)
    local exact = view[2] > 45 and 89.9 or 0 -- an orthographic view looks along an axis
    app.orbit.around, app.orbit.above = view[1], app.orbit.parallel and exact or view[2]
  end
end

---@param what "hair"|"all"
---@return fun(app: viewer.App)
local function frame(what)
  return function(app)
    app.session:find(what)
  end
end

viewport.MOUSE = {
  { "Drag, Alt+left or middle", "Orbit" },
  { "Shift+drag, right or Alt+middle", "Pan" },
  { "Wheel, Alt+right or Ctrl+middle", "Zoom" },
  { "See it; Shift only selects; Ctrl compares", "A node" },
}

viewport.keys = {
  { "f", "Frame the hair", frame("hair") },
  { "a", "Frame everything", frame("all") },
  { "1", "Front; with Ctrl, back", look_from(camera.VIEWS.front) },
  { "ctrl+1", false, look_from(camera.VIEWS.back) },
  { "3", "Left; with Ctrl, right", look_from(camera.VIEWS.left) },
  { "ctrl+3", false, look_from(camera.VIEWS.right) },
  { "7", "Top", look_from(camera.VIEWS.top) },
  {
    "5",
    "Orthographic, or perspective",
    function(app)
      app.orbit.parallel = not app.orbit.parallel
    end,
  },
}

---@param input table
---@param has_tool boolean
---@return "turn"|"pan"|"zoom"|"tool"
local function gesture_of(input, has_tool)
  if input.alt then return input.left and "turn" or input.middle and "pan" or "zoom" end
  if input.left and has_tool then return "tool" end
  return (input.right or input.shift) and "pan" or input.ctrl and "zoom" or "turn"
end

---@param app viewer.App
---@param held boolean
---@param pressed boolean
local function follow_mouse(app, held, pressed)
  local input, orbit, tool, plugins = app.input, app.orbit, app.tool or {}, app.plugins
  if pressed then
    app.dragging = gesture_of(input, app.tool ~= nil)
    app.gesture = app.dragging == "tool" and select(2, plugins:try(tool.press, app)) or nil
  elseif not held then
    if app.gesture then plugins:try(tool.release, app, app.gesture) end
    app.dragging, app.gesture = nil, nil
  elseif input.dx == 0 and input.dy == 0 then
    return
  elseif app.gesture then
    plugins:try(tool.drag, app, app.gesture)
  elseif app.dragging == "zoom" then
    orbit:zoom(math.exp((input.dx - input.dy) * 0.005))
  elseif app.dragging ~= "tool" then
    app:memory("view").turned = true
    orbit[app.dragging](orbit, input.dx, input.dy)
  end
end

---Carries the camera along once the hair has travelled by some of its own size, so that a swing
---leaves the view still and a walk does not leave it.
---@param app viewer.App
local function keep_in_view(app)
  local own, box = app:memory("following"), nil
  for _, item in ipairs(app:drawn()) do
    if item.name == "hair" and not item.role or not box and item.display then box = item.box end
  end
  local moment = not app.session.at_rest and app.session.timeline.animated and app.session.frame
  if not (box and app.follows) or app.session.framing or app.dragging == "tool" then
    own.anchor = app.dragging == "tool" and own.anchor or nil
    return
  end
  local middle = vector.scale(vector.add(box.min, box.max), 0.5)
  own.anchor = own.anchor or middle
  local gap = vector.sub(middle, own.anchor)
  local excess = vector.length(gap) - 0.1 * vector.length(vector.sub(box.max, box.min))
  if excess > 0 and (moment or own.moment) and own.items ~= app.session.items then
    local shift = vector.scale(vector.unit(gap), excess)
    own.anchor, app.orbit.target =
      vector.add(own.anchor, shift), vector.add(app.orbit.target, shift)
  elseif not (moment or own.moment) then
    own.anchor = middle
  end
  if own.items ~= app.session.items then
    own.items, own.moment = app.session.items, moment
  end
end

---@param app viewer.App
---@param finished boolean draw the whole picture now
function viewport.draw(app, finished)
  local orbit, renderer, input = app.orbit, app.renderer, app.input
  local x, y, width, height = orbit.box[1], orbit.box[2], orbit.box[3], orbit.box[4]
  local function open()
    ui.window("view", x, y, width, height, "view")
  end
  open()
  local hovered, held, pressed = ui.area("picture", width, height)
  follow_mouse(app, held, pressed)
  if hovered and input.wheel ~= 0 then orbit:zoom(1.15 ^ input.wheel) end
  keep_in_view(app)
  app.moving = app.session.timeline.playing or app.session:is_behind()
  renderer:show(app:drawn(), orbit, input.scale)
  if finished then
    renderer:complete()
  elseif not input.more or not renderer.first then
    renderer:step(not app.moving and app.settling == 0)
  end
  local inset = renderer.used[1] < 1 and 0.5 or 0 -- so that nothing unused is blended in
  local right, top =
    renderer.used[1] - inset / renderer.width, renderer.used[2] - inset / renderer.height
  ui.image(renderer.picture, x, y, width, height, false, top, right, 0)
  app.pointer = app.tool and (hovered or held) and not input.alt and "cross" or "arrow"
  for _, panel in ipairs(app:panels("view")) do
    if not app.plugins:try(panel.draw, app) then open() end
  end
  if app.tool and not app.plugins:try(app.tool.overlay, app, hovered or held) then open() end
  native.window.pointer(app.edge or app.pointer)
  ui.end_window()
end

return viewport
