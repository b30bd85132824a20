-- Play, scrub and loop. Cached frames are underlined in green, and keys are diamonds that can
-- be dragged.

local keying = require "viewer.session.keying"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

local HEIGHT = 30

---@param by number frames
---@return fun(app: viewer.App)
local function move(by)
  return function(app)
    local timeline = app.session.timeline
    timeline.playing = false
    timeline:go(timeline.frame + by)
  end
end

---@param app viewer.App
local function play(app)
  app.session.timeline:toggle()
end

---@param app viewer.App
---@param playing boolean
local function play_button(app, playing)
  local x, y = ui.cursor()
  local hovered, _, pressed = ui.area("play", 36, HEIGHT)
  ui.tip("Play or pause (Space)")
  ui.rect(
    x,
    y,
    36,
    HEIGHT,
    playing and theme.accent_dark or hovered and theme.hover or theme.field,
    4
  )
  if playing then
    ui.rect(x + 12, y + 9, 4, 12, theme.text)
    ui.rect(x + 20, y + 9, 4, 12, theme.text)
  else
    ui.triangle(x + 13, y + 8, x + 25, y + 15, x + 13, y + 22, theme.text)
  end
  if pressed then play(app) end
end

---Takes hold of the keys under the mouse: those of the node in hand if it has one there, or else all.
---@param app viewer.App
---@param place fun(frame: integer): number
---@return { frame: integer, owners: table<string, boolean> }?
local function keys_under(app, place)
  local edits, address = app.session.edits, app:memory("tools").touched or app.selected
  local found, least = nil, 6
  for frame, owners in pairs(edits and edits:keyed(app.session.timeline.fps) or {}) do
    local gap = math.abs(place(frame) - app.input.x)
    if gap < least then
      found, least =
        { frame = frame, owners = owners[address] and { [address] = true } or owners }, gap
    end
  end
  return found
end

---@param app viewer.App
---@param held { frame: integer, owners: table<string, boolean>, now?: integer }
local function move_keys(app, held)
  local edits, timeline = assert(app.session.edits), app.session.timeline
  if timeline.frame == (held.now or held.frame) then return end
  held.now = timeline.frame
  if held.now == held.frame then return edits:preview(edits.saved) end
  edits:preview(util.map(edits.saved, function(edit)
    if not held.owners[edit.node] or edit.value == nil then return edit end
    local made = util.merge(edit)
    made.value = keying.moved(edit.value, held.frame, held.now, timeline.fps)
    return made
  end))
end

---@param app viewer.App
---@param width number
local function ruler(app, width)
  local timeline, x, y = app.session.timeline, ui.cursor()
  local first, count = timeline.first, timeline.last - timeline.first + 1
  local each = width / count
  local own, hovered, held, pressed = app:memory("timeline"), ui.area("ruler", width, HEIGHT)
  local under = hovered
    and app.input.y > y + HEIGHT - 13
    and keys_under(app, function(frame)
      return x + (frame - first + 0.5) * each
    end)
  if pressed or not held then own.keys = pressed and under end
  app.edge = (under or own.keys) and "across" or app.edge
  if pressed and under then
    timeline.playing, own.offset = false, under.frame - (app.input.x - x) / each
    timeline:go(under.frame)
  elseif held then
    timeline.playing = false
    timeline:go((own.keys and own.offset or first - 0.5) + (app.input.x - x) / each)
    if own.keys then move_keys(app, own.keys) end
  end
  ui.rect(x, y, width, HEIGHT, theme.bar, 4)
  local stride = math.ceil(1 / each)
  for frame = first, timeline.last, stride do
    if timeline:is_cached(frame) then
      ui.rect(x + (frame - first) * each, y + HEIGHT - 3, each * stride, 3, theme.good)
    end
  end
  local gap = 1
  while gap * each < 44 do
    gap = gap < 6 and gap + 1 or 2 * gap
  end
  for frame = math.ceil(first / gap) * gap, timeline.last, gap do
    local at = x + (frame - first + 0.5) * each
    ui.line(at, y + 5, at, y + HEIGHT - 7, theme.hover)
    if at < x + width - 26 then ui.label(at + 4, y + 5, ("%d"):format(frame), theme.faint) end
  end
  local address = app:memory("tools").touched or app.selected
  for frame, owners in pairs(app.session.edits and app.session.edits:keyed(timeline.fps) or {}) do
    local at, middle = x + (frame - first + 0.5) * each, y + HEIGHT - 8
    for side = -5, frame >= first and frame <= timeline.last and 5 or -6, 10 do
      ui.triangle(
        at - 4.5,
        middle,
        at + 4.5,
        middle,
        at,
        middle + side,
        owners[address] and theme.warning or theme.dim
      )
    end
  end
  local at, text = x + (timeline.frame - first + 0.5) * each, ("%d"):format(timeline.frame)
  local half = ui.measure(text) / 2 + 5
  local middle = math.max(x + half, math.min(at, x + width - half))
  ui.line(at, y, at, y + HEIGHT, theme.accent, 2)
  ui.rect(middle - half, y + 2, 2 * half, 18, theme.accent, 4)
  ui.label(middle - half + 5, y + 3.5, text, theme.bar)
end

---@type viewer.Panel
return {
  side = "bottom",
  order = 10,
  height = 47,
  shown = function(app)
    return app.session.timeline.animated or app:memory("tools").keying
  end,
  keys = {
    { "space", "Play or pause", play },
    { "left", "Back a frame", move(-1) },
    { "right", "On a frame", move(1) },
    { "home", "First frame", move(-1e9) },
    { "end", "Last frame", move(1e9) },
  },
  draw = function(app)
    local timeline = app.session.timeline
    play_button(app, timeline.playing)
    ui.same_line()
    ruler(app, math.max(ui.room() - 118, 20))
    ui.same_line()
    local x, y = ui.cursor()
    ui.move_to(x, y + 4)
    ui.width(54)
    local last = ui.drag("##last", timeline.last, 0.5, 0)
    ui.tip("The last frame: drag it, or double-click to type")
    if last then
      timeline.last, timeline.fixed =
        math.floor(math.max(timeline.first + 1, math.min(last, 1e6))), true
      timeline:go(timeline.frame)
      app.session:go_ahead()
    end
    ui.same_line()
    if widgets.toggle("Loop", timeline.loop) then timeline.loop = not timeline.loop end
  end,
}
