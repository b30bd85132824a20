-- The script's calls as nodes, from the top down, with a wire for each input.

local cache = require "tousle.graph.cache"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local values = require "tousle.graph.values"
local vector = require "viewer.ui.vector"
local widgets = require "viewer.ui.widgets"

local HEIGHT, PITCH, LANE = 22, 30, 7

---The calls to draw. A REPL's are many, so there only those behind the scene are.
---@param session viewer.Session
---@return tousle.Call[]
local function calls_of(session)
  if session.path then return session.replay.calls end
  local used, calls = {}, {}
  local function use(call)
    if not call or used[call] then return end
    used[call] = true
    util.map(call.inputs, use)
  end
  for _, member in ipairs(session.members) do
    use(session.replay:maker(member.value))
  end
  for _, call in ipairs(session.replay.calls) do
    calls[#calls + 1] = used[call] and call or nil
  end
  return calls
end

---Gives each call a row, and each that feeds more than the next row a lane beside the nodes.
---@param session viewer.Session
---@return table
local function arrange(session)
  local layout = { calls = calls_of(session), rows = {}, lanes = {}, names = {}, width = 0 }
  local last, taken = {}, {}
  for row, call in ipairs(layout.calls) do
    layout.rows[call] = row
    for _, input in ipairs(call.inputs) do
      if layout.rows[input] and layout.rows[input] < row - 1 then last[input] = row end
    end
  end
  for row, call in ipairs(layout.calls) do
    local lane = 1
    while last[call] and (taken[lane] or 0) >= row do
      lane = lane + 1
    end
    if last[call] then
      layout.lanes[call], taken[lane], layout.width = lane, last[call], math.max(layout.width, lane)
    end
  end
  local function name(value, text)
    local call = values.is_value(value) and session.replay:maker(value)
    if call then layout.names[call] = text end
  end
  for _, member in ipairs(session.members) do
    name(member.value, member.name)
  end
  for _, key in ipairs(session.path and util.sorted_keys(session.variables) or {}) do
    name(session.variables[key], key)
  end
  return layout
end

---@param session viewer.Session
---@param call tousle.Call
---@return integer color
---@return string text
local function state_of(session, call)
  local node, seconds = call.value._node, session.timeline:seconds()
  if call.bypassed then return theme.faint, "bypassed" end
  for _, item in ipairs(session.items) do
    if item.node == node and item.follow then return theme.collider, "followed on the GPU" end
  end
  if (session.costs[call.address] or {}).fresh then
    return theme.accent, "computed since the last edit"
  end
  local known = node.memo[node.animated and seconds or node.posed and node.start or "rest"]
  if known and cache.has(known.key) then return theme.good, "cached" end
  return theme.faint, "not computed"
end

---@param layout table
---@param x number of the nodes' left edge
---@param y number of the first
---@param lane_width number
local function draw_wires(layout, x, y, lane_width)
  for row, call in ipairs(layout.calls) do
    for _, input in ipairs(call.inputs) do
      local from = layout.rows[input]
      local color = (theme.types[input.value._node.type] or theme.dim) - 0x50
      local top, bottom =
        y + ((from or 0) - 1) * PITCH + HEIGHT / 2, y + (row - 1) * PITCH + HEIGHT / 2
      if from == row - 1 then
        ui.line(x + 11, top, x + 11, bottom, color, 2)
      elseif from then
        local lane = x - 3 - lane_width * layout.lanes[input]
        ui.curve(x, top, lane, top, lane, top, lane, top + 10, color, 1.5)
        ui.line(lane - 0.5, top + 9.5, lane - 0.5, bottom - 10.5, color, 1.5)
        ui.curve(lane, bottom - 10, lane, bottom, lane, bottom, x, bottom, color, 1.5)
      end
    end
  end
end

---@param app viewer.App
---@param call tousle.Call
---@param name? string
---@param box number[]
---@param edited boolean
local function draw_node(app, call, name, box, edited)
  local session, x, y, width = app.session, box[1], box[2], box[3]
  local color, state = state_of(session, call)
  local viewed, selected = session.viewed == call.address, app.selected == call.address
  local compared = session.compared and session.compared.address == call.address
  ui.move_to(x, y)
  local hovered, _, pressed = ui.area(call.address, width, HEIGHT)
  ui.tip(("%s\n%s\n%s"):format(call.address, call.where or "added in the viewer", state))
  if pressed and app.input.ctrl then
    local shift = vector.scale(app.orbit:axes(), 0.2 * app.orbit.distance)
    session.compared = not compared and { address = call.address, shift = shift } or nil
    session:find("hair")
  elseif pressed then
    app.selected = call.address
    if app.input.left and not app.input.shift then
      session.viewed = not viewed and call.address or nil
      session:refresh()
    end
  end
  ui.rect(
    x,
    y,
    width,
    HEIGHT,
    viewed and theme.accent_dark or hovered and theme.hover or theme.field,
    5
  )
  if selected or compared then
    ui.rect(x, y, width, HEIGHT, compared and theme.collider or theme.accent, 5, 1.2)
  end
  ui.circle(x + 11.5, y + HEIGHT / 2, 3.5, color)
  local seconds = (session.costs[call.address] or { seconds = 0 }).seconds
  local cost = state:find("GPU") and "GPU"
    or seconds > 0 and not call.bypassed and widgets.duration(seconds)
    or ""
  local room = width - 32 - ui.measure(cost)
  local title = widgets.fit((call.added and "+ " or "") .. call.operator.name, room)
  local length = ui.measure(title)
  ui.label(
    x + 22,
    y + 3.5,
    title,
    call.bypassed and theme.dim or edited and theme.accent or theme.text
  )
  if call.bypassed then ui.line(x + 21, y + 11, x + 23 + length, y + 11, theme.dim) end
  if name and name ~= call.operator.name and room - length > 30 then
    local tint = theme.types[call.value._node.type] or theme.dim
    ui.label(x + 28 + length, y + 3.5, widgets.fit(name, room - length - 8), tint)
  end
  widgets.label_before(x + width - 6, y + 3.5, cost, viewed and theme.text or theme.dim)
end

---@param by integer
---@return fun(app: viewer.App)
local function step(by)
  return function(app)
    local layout = app:memory("graph").layout or { calls = {}, rows = {} }
    local row = layout.rows[app:selection()]
    local call = layout.calls[row and row + by or #layout.calls]
    if not call then return end
    app.selected, app.session.viewed = call.address, call.address
    app.session:refresh()
  end
end

---@type viewer.Panel
return {
  side = "left",
  keys = {
    { "up", "See the node before", step(-1) },
    { "down", "See the node after", step(1) },
  },
  draw = function(app)
    local session, own = app.session, app:memory("graph")
    if own.members ~= session.members then
      own.members, own.layout = session.members, arrange(session)
    end
    local layout, edited = own.layout, {}
    for _, edit in ipairs(session.replay.edits) do
      edited[edit.node] = edited[edit.node] or not edit.add and not session.replay.faults[edit]
    end
    widgets.heading("Graph")
    local left, y = ui.cursor()
    local lane_width = math.min(LANE, 56 / math.max(layout.width, 1))
    local gutter = layout.width > 0 and 3 + layout.width * lane_width or 0
    local x, width = left + gutter, ui.room() - gutter
    draw_wires(layout, x, y, lane_width)
    for row, call in ipairs(layout.calls) do
      draw_node(
        app,
        call,
        layout.names[call],
        { x, y + (row - 1) * PITCH, width },
        edited[call.address]
      )
    end
  end,
}
