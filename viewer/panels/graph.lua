-- The script's calls as nodes, from the top down, with a wire for each input.

local cache = require "tousle.graph.cache"
local folding = require "viewer.session.folding"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local vector = require "viewer.ui.vector"
local widgets = require "viewer.ui.widgets"

local HEIGHT, PITCH, LANE, INDENT, ARROW = 22, 28, 7, 10, 20

---@param app viewer.App
---@return table
local function memory(app)
  return app:memory("graph", { folds = {}, text = "" })
end

---Gives each row that feeds more than the next a lane beside the nodes.
---@param rows viewer.Row[]
---@return table
local function arrange(rows)
  local layout, last, taken = { rows = rows, lanes = {}, width = 0 }, {}, {}
  for index, row in ipairs(rows) do
    row.index = index
    for _, input in ipairs(row.inputs) do
      if input.index and input.index < index - 1 then last[input] = index end
    end
  end
  for index, row in ipairs(rows) do
    local lane = 1
    while last[row] and (taken[lane] or 0) >= index do
      lane = lane + 1
    end
    if last[row] then
      layout.lanes[row], taken[lane], layout.width = lane, last[row], math.max(layout.width, lane)
    end
  end
  return layout
end

---@param session viewer.Session
---@param row viewer.Row
---@return integer color
---@return string text
---@return number seconds
local function state_of(session, row)
  local node, now = row.node or row.call.value._node, session.timeline:seconds()
  if row.call.bypassed then return theme.faint, "bypassed", 0 end
  for _, item in ipairs(session.items) do
    if item.node == node and item.follow then return theme.collider, "followed on the GPU", 0 end
  end
  local seconds, fresh = 0, false
  local others = row.call.steps or not row.open and row.hides or {}
  for _, call in ipairs(row.node and {} or { row.call, util.unpack(others) }) do
    local cost = session.costs[call.address] or {}
    seconds, fresh = seconds + (cost.seconds or 0), fresh or cost.fresh
  end
  if fresh then return theme.accent, "computed since the last edit", seconds end
  local known = node.memo[node.animated and now or node.posed and node.start or "rest"]
  if known and cache.has(known.key) then return theme.good, "cached", seconds end
  return theme.faint, "not computed", seconds
end

---@param layout table
---@param x number of the nodes' left edge
---@param y number of the first
---@param lane_width number
local function draw_wires(layout, x, y, lane_width)
  for index, row in ipairs(layout.rows) do
    for _, input in ipairs(row.inputs) do
      local color = (theme.types[input.call.value._node.type] or theme.dim) - 0x50
      local top, bottom =
        y + (input.index - 1) * PITCH + HEIGHT / 2, y + (index - 1) * PITCH + HEIGHT / 2
      local from, to = x + input.depth * INDENT, x + row.depth * INDENT
      if input.index == index - 1 then
        ui.line(math.max(from, to) + 11, top, math.max(from, to) + 11, bottom, color, 2)
      elseif input.index < index then
        local lane = x - 3 - lane_width * layout.lanes[input]
        ui.curve(from, top, lane, top, lane, top, lane, top + 10, color, 1.5)
        ui.line(lane - 0.5, top + 9.5, lane - 0.5, bottom - 10.5, color, 1.5)
        ui.curve(lane, bottom - 10, lane, bottom, lane, bottom, to, bottom, color, 1.5)
      end
    end
  end
end

---@param app viewer.App
---@param row viewer.Row
local function click(app, row)
  local session, address = app.session, row.address
  if app.input.ctrl then
    local shift = vector.scale(app.orbit:axes(), 0.2 * app.orbit.distance)
    local compared = (session.compared or {}).address == address
    session.compared = not compared and { address = address, shift = shift } or nil
    return session:find("hair")
  end
  app.selected = row.call.address
  if app.input.left and not app.input.shift then
    session.viewed = session.viewed ~= address and not row.call.steps and address or nil
    session:refresh()
  end
end

---@param app viewer.App
---@param row viewer.Row
---@param box number[]
---@param edited table<string, boolean>
local function draw_node(app, row, box, edited)
  local session, call, x, y, width = app.session, row.call, box[1], box[2], box[3]
  local color, state, seconds = state_of(session, row)
  local viewed, selected = session.viewed == row.address, app.selected == row.address
  local compared = (session.compared or {}).address == row.address
  local right = x + width - (row.fold and ARROW or 0)
  ui.move_to(x, y)
  local hovered, _, pressed = ui.area(row.address, right - x, HEIGHT)
  ui.tip(("%s\n%s\n%s"):format(row.address, call.where or "added in the viewer", state))
  if pressed then click(app, row) end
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
  if row.fold then
    ui.move_to(right, y)
    hovered, _, pressed = ui.area(row.address .. " fold", ARROW, HEIGHT)
    ui.tip(row.open and "Fold it" or "Show its steps")
    widgets.arrow(right + 9, y + HEIGHT / 2, row.open, hovered and theme.accent or theme.text)
    if pressed then
      memory(app).folds[row.fold], memory(app).members = not row.open, nil
    end
  end
  ui.circle(x + 11.5, y + HEIGHT / 2, 3.5, color)
  local cost = state:find("GPU") and "GPU" or seconds > 0 and widgets.duration(seconds) or ""
  local room = right - x - 32 - ui.measure(cost)
  local title = widgets.fit(row.title, room)
  local length, is_dim = ui.measure(title), call.bypassed or row.node
  ui.label(
    x + 22,
    y + 3.5,
    title,
    is_dim and theme.dim or edited[row.address] and theme.accent or theme.text
  )
  if call.bypassed then ui.line(x + 21, y + 11, x + 23 + length, y + 11, theme.dim) end
  if row.name and row.name ~= call.operator.name and room - length > 30 then
    local tint = theme.types[call.value._node.type] or theme.dim
    ui.label(x + 28 + length, y + 3.5, widgets.fit(row.name, room - length - 8), tint)
  end
  widgets.label_before(
    right - (row.fold and 0 or 6),
    y + 3.5,
    cost,
    viewed and theme.text or theme.dim
  )
end

---@param by integer
---@return fun(app: viewer.App)
local function step(by)
  return function(app)
    local rows, at = app.step.name == "Groom" and (memory(app).layout or {}).rows or {}, nil
    for index, row in ipairs(rows) do
      local is_viewed = row.node and row.address == app.session.viewed
      at = (is_viewed or row.address == app.selected) and index or at
    end
    local row = rows[at and at + by or #rows]
    if not row then return end
    app.selected, app.session.viewed = row.call.address, row.address
    app.session:refresh()
  end
end

---The search box, and the button that folds or opens everything.
---@param app viewer.App
---@param own table
local function draw_heading(app, own)
  local any_open = false
  for _, row in ipairs(own.layout and own.layout.rows or {}) do
    any_open = any_open or row.open
  end
  ui.width(ui.room() - 66)
  if own.focus then ui.focus() end
  local text, entered = ui.input("##find a node", own.text, "Find a node")
  if text ~= own.text then
    own.text, own.members = text, nil
  end
  local first = entered and text ~= "" and own.layout.rows[1]
  if first then
    app.selected, own.text, own.members = first.address, "", nil
  end
  ui.same_line()
  local label = own.text ~= "" and "Clear" or any_open and "Fold" or "Unfold"
  own.focus = nil
  if not ui.button(label .. "###fold all", false, 60) then return end
  for _, row in ipairs(own.text == "" and own.layout.rows or {}) do
    own.folds[row.fold or ""] = not any_open
  end
  own.text, own.members = "", nil
end

---Opens the folds that hide a newly selected call.
---@param app viewer.App
---@param own table
local function reveal(app, own)
  local call = own.selected ~= app.selected and app:selection()
  own.selected = app.selected
  local style = call and not call.added and call.within
  while style do
    own.folds[style.address], own.members = true, nil
    style = style.within
  end
end

---@type viewer.Panel
return {
  side = "left",
  keys = {
    { "up", "See the node before", step(-1) },
    { "down", "See the node after", step(1) },
    {
      "ctrl+f",
      "Find a node",
      function(app)
        if app.step.name ~= "Groom" and app.session.edits then app:go("Groom") end
        memory(app).focus = true
      end,
    },
  },
  draw = function(app)
    local session, own, edited = app.session, memory(app), {}
    draw_heading(app, own)
    reveal(app, own)
    if own.members ~= session.members then
      local rows = own.text ~= "" and folding.search(session, own.text)
        or folding.rows(session, own.folds)
      own.members, own.layout = session.members, arrange(rows)
    end
    for _, edit in ipairs(session.replay.edits) do
      edited[edit.node] = edited[edit.node] or not edit.add and not session.replay.faults[edit]
    end
    ui.child("nodes", 0, 0)
    local layout, left, y = own.layout, ui.cursor()
    local lane_width = math.min(LANE, 56 / math.max(layout.width, 1))
    local gutter = layout.width > 0 and 4 + layout.width * lane_width or 0
    local x, width = left + gutter, ui.room() - gutter
    draw_wires(layout, x, y, lane_width)
    for index, row in ipairs(layout.rows) do
      local indent = row.depth * INDENT
      draw_node(app, row, { x + indent, y + (index - 1) * PITCH, width - indent }, edited)
    end
    if own.text ~= "" and not layout.rows[1] then
      ui.text("No node has that name.", theme.dim, true)
    end
    ui.end_child()
  end,
}
