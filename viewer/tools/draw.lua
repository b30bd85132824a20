-- Draws lines on the head, as strokes of a `draw` node after the scalp.

local brush = require "viewer.ui.brush"
local drawing = require "tousle.groom.drawing"
local gestures = require "viewer.ui.gestures"
local graph = require "tousle.graph"
local mirror = require "viewer.ui.mirror"
local outline = require "viewer.draw.outline"
local picking = require "viewer.ui.picking"
local skin_map = require "viewer.session.skin_map"
local theme = require "viewer.theme"
local vector = require "viewer.ui.vector"
local widgets = require "viewer.ui.widgets"

local MODES = {
  { "parting", "Draw where the hair parts. It replaces the last; with Shift it is one more." },
  { "hairline", "Draw a stretch of the hairline where you want it." },
  { "section", "Draw a line that hair never blends or clumps across." },
  { "flow", "Draw the way that the hair should lie, within the ring." },
}
local COLORS = { parting = theme.accent, hairline = theme.bad, flow = theme.collider }
local SPACING = 8 -- points between those of a path
local FEWEST = 2

---@param app viewer.App
---@return { mode: string, drawing?: tousle.Drawing }
local function memory(app)
  return app:memory("draw", { mode = "parting" })
end

---@param app viewer.App
---@return table[]
local function handles(app)
  local call, guides = picking.scalp(app), picking.rest_subject(app)
  if not call then return {} end
  local scalp, own = call.value._node, memory(app)
  own.drawing = scalp.layout.drawing
  -- The first shaping of the guides shows the flow best, before they fall.
  local node = guides and guides.value._node
  node = node
    and node.scalp
    and (
      graph.upstream(node, function(other)
        return other.options.mask == 1 and other.options.angle and other.options.sweep
      end) or node
    )
  local list = { skin_map.of_regions(scalp) }
  list[#list + 1] = node and skin_map.of_flow(node) or nil
  return list
end

---@param app viewer.App
---@param gesture table
local function drag(app, gesture)
  local settings, hit = brush.settings(app), picking.surface(app)
  local spacing = hit and SPACING / app.orbit:scale(hit.distance)
  if not (hit and gestures.extend(gesture, hit.position, spacing)) then return end
  if #gesture.path < FEWEST then return end
  local stroke = { tool = gesture.mode, path = gesture.path, mirror = mirror.is_on(app) or nil }
  stroke.radius = gesture.mode == "flow" and gestures.rounded({ settings.radius })[1] or nil
  gestures.preview_all(app, {
    { slot = gesture.slot, more = { { append = "strokes", value = stroke } } },
  }, gesture.replaces)
end

---@param app viewer.App
---@return table?
local function press(app)
  local call, mode = picking.scalp(app), memory(app).mode
  if not call then return app:tell("There is no scalp to draw on") end
  local gesture = { slot = gestures.slot(app, call, "draw"), path = {}, mode = mode }
  if mode == "parting" and not app.input.shift then
    function gesture.replaces(edit)
      local value = edit.node == gesture.slot.address and edit.append and edit.value
      return type(value) == "table" and (value.tool or "parting") == "parting" and not edit.muted
    end
  elseif drawing.MOST[mode] then -- one too many would leave the scalp with no lines at all
    local drawn = call.value._node.layout.drawing
    local count = #(drawn and drawn.lines[mode] or {}) + (mirror.is_on(app) and 2 or 1)
    local text = "A scalp takes up to %d %ss; delete one under Strokes"
    if count > drawing.MOST[mode] then return app:tell(text:format(drawing.MOST[mode], mode)) end
  end
  drag(app, gesture)
  return gesture
end

---Draws the stretches of a line that are on the near side of the head.
---@param app viewer.App
---@param line tousle.Line
---@param center number[]
local function draw_line(app, line, center)
  local forward, path = select(3, app.orbit:axes()), line.path
  for index = 2, #path do
    if vector.dot(vector.unit(vector.sub(path[index], center)), forward) < 0.1 then
      local color = COLORS[line.tool] or theme.text
      outline.path(app.orbit, { path[index - 1], path[index] }, color, 2.5)
      if line.tool == "flow" and index == #path then outline.dot(app.orbit, path[index], color) end
    end
  end
end

---@type viewer.Tool
return {
  name = "Draw",
  doc = "Draw partings, hairlines, sections and flow lines on the head.",
  hint = "Drag on the head: draw",
  order = 8,
  at_rest = true,
  subject = picking.scalp,
  handles = handles,
  options = function(app)
    local own = memory(app)
    own.mode = widgets.modes(MODES, own.mode)
    if own.mode == "flow" then brush.options(app, {}) end
  end,
  press = press,
  drag = drag,
  overlay = function(app, hovered)
    local own = memory(app)
    for _, mode in ipairs(own.drawing and MODES or {}) do
      for _, line in ipairs(own.drawing.lines[mode[1]] or {}) do
        draw_line(app, line, own.drawing.head.center)
      end
    end
    if hovered and own.mode == "flow" then brush.ring(app, picking.surface(app)) end
    if app.gesture then outline.path(app.orbit, app.gesture.path, theme.text, 2) end
  end,
}
